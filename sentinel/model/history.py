"""What people have done. These records are only ever added."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sentinel.model.findings import Verdict
from sentinel.model.record import Record

Area = Literal["review", "campaign", "topic", "site", "work", "watchlist", "account"]


@dataclass(slots=True, kw_only=True)
class Event(Record):
    """One thing that somebody did. IDs sort by time."""

    collection = "events"
    indexes = (("subject", "-id"), ("who", "area", "-id"), ("area", "-id"), ("decision",))

    at: datetime
    # None for a verdict or note from before the history was kept.
    who: str | None
    area: Area
    # A name. In review, the ID of a finding, by which the event follows its campaign's merges.
    subject: str
    action: str
    # A note, or what was changed.
    text: str = ""
    # In review: how many findings it was about, and the decision that it made or undid.
    count: int = 1
    decision: str | None = None


@dataclass(slots=True, kw_only=True)
class Judgement(Record):
    """A finding's part in a decision, with the state that the decision replaced."""

    collection = "judgements"
    indexes = (("finding",), ("decision",))

    decision: str
    finding: str
    earlier_verdict: Verdict | None = None
    earlier_by: str | None = None
    earlier_at: datetime | None = None
    earlier_decision: str | None = None
    earlier_carried: bool = False
