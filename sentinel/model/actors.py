"""What is known of each account, contact and campaign, summed up from their posts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

ActorKind = Literal["account", "contact", "campaign"]


@dataclass(slots=True, kw_only=True)
class Stale(Record):
    """A summary that must be made again. Its `id` is the actor's kind and key."""

    collection = "stale"

    # Changes each time that it is marked, so that a mark made meanwhile is not cleared.
    token: str


@dataclass(slots=True, kw_only=True)
class Bookmark(Record):
    """How far a long or repeated task has come."""

    collection = "bookmarks"

    after: str = ""
    at: datetime | None = None
    done: bool = False


@dataclass(slots=True, kw_only=True)
class Bond:
    """Something that several posts of a campaign have in common."""

    kind: Literal["account", "contact", "text", "picture", "analyst"]
    value: str
    posts: int
    # The IDs of a few of them.
    examples: list[str]
    # Why it ties nothing, if strangers use it too.
    ignored: str | None = None


@dataclass(slots=True, kw_only=True)
class Actor:
    """Each count by name holds the most frequent names only."""

    posts: int = 0
    # The posts with an open or confirmed finding.
    flagged: int = 0
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    sites: list[tuple[str, int]] = field(default_factory=list)
    accounts: list[tuple[str, int]] = field(default_factory=list)
    contacts: list[tuple[str, int]] = field(default_factory=list)
    campaigns: list[tuple[str, int]] = field(default_factory=list)
    topics: list[tuple[str, int]] = field(default_factory=list)
    pictures: list[tuple[str, int]] = field(default_factory=list)
    addresses: list[tuple[str, int]] = field(default_factory=list)
    # Posts by week, under the date of its Monday.
    timeline: list[tuple[str, int]] = field(default_factory=list)
    # The IDs of its latest posts.
    latest: list[str] = field(default_factory=list)
    bonds: list[Bond] = field(default_factory=list)
