"""Parts of the review queue, and verdicts on what an ID names."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import batched
from typing import Self

from sentinel.errors import InputError, Stale
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, State, Verdict
from sentinel.services.history.log import actor
from sentinel.services.review.decisions import decide
from sentinel.services.review.notes import add_note
from sentinel.services.review.shown import MOST_AT_ONCE, Shown
from sentinel.store import Store, Where

IN_STATE: dict[State, Where] = {
    "open": {"verdict": None, "flagged": True},
    "filtered": {"verdict": None, "flagged": False},
    "confirmed": {"verdict": "confirmed"},
    "rejected": {"verdict": "rejected"},
}
SHORT_ID = re.compile(r"([fc])-?([0-9a-f]{4,10})")


@dataclass(frozen=True, slots=True, kw_only=True)
class View(Filters):
    """The part of the queue that an analyst is looking at."""

    state: State = "open"
    found_after: datetime | None = None

    @classmethod
    def of(cls, filters: Filters, state: State, found_after: datetime | None = None) -> Self:
        return cls(**asdict(filters), state=state, found_after=found_after)

    @property
    def where(self) -> Where:
        period = {"$gte": self.since, "$lt": self.until}
        given = {
            "site": self.site,
            "topic": self.topic,
            "language": self.language,
            "author": self.author and self.author.casefold(),
            "posted_at": {test: moment for test, moment in period.items() if moment},
            "found_at": self.found_after and {"$gt": self.found_after},
        }
        return {**IN_STATE[self.state], **{name: value for name, value in given.items() if value}}

    def within(self, campaign: str) -> Where:
        return {"campaign": campaign, **self.where}


def count_findings(store: Store, view: View) -> int:
    return store.count(Finding, view.where)


def count_states(store: Store, view: View) -> dict[State, int]:
    """The findings in each state, under the view's filters."""
    return {state: count_findings(store, replace(view, state=state)) for state in IN_STATE}


def count_verdicts(store: Store, campaign: str) -> dict[Verdict, int]:
    return store.count_by(Finding, "verdict", {"campaign": campaign, "verdict": {"$gt": ""}})


def members(
    store: Store, campaign: str, view: View | None = None, *, limit: int = 50, skip: int = 0
) -> list[Finding]:
    """A page of a campaign's findings, best first; without a view, those with no verdict lead."""
    where = view.within(campaign) if view else {"campaign": campaign}
    order = ["-score"] if view else ["verdict", "-score"]
    return store.find(Finding, where, order=order, limit=limit, skip=skip)


def shown_in(store: Store, view: View, campaign: str) -> Shown:
    where = view.within(campaign)
    return Shown.of(
        view.state, store.values(Finding, ["key", "revision"], where, limit=MOST_AT_ONCE)
    )


def resolve(store: Store, typed: str) -> Where:
    """What selects the finding or campaign with this short ID, its start, or a finding's `id`."""
    short = SHORT_ID.fullmatch(typed.strip().lower())
    if not short:
        if store.get(Finding, typed):
            return {"id": typed}
        raise InputError(f"{typed!r} is not an ID such as f-3a9c01d27e or c-3a9c01d27e")
    start = f"{short[1]}-{short[2]}"
    field, noun = ("key", "finding") if short[1] == "f" else ("campaign", "campaign")
    # "g" follows every hexadecimal digit.
    starting = {field: {"$gte": start, "$lt": f"{start}g"}}
    fields = ["id" if noun == "finding" else field]
    ends = [store.values(Finding, fields, starting, order=[field], limit=2)]
    ends.append(store.values(Finding, fields, starting, order=[f"-{field}"], limit=1))
    matches = sorted({value for end in ends for (value,) in end})
    if not matches:
        raise InputError(f"No {noun} has the ID {start}. `sentinel review` lists the current ones")
    if len(matches) > 1:
        raise InputError(f"{start} is ambiguous: it may be {' or '.join(matches)}")
    return {fields[0]: matches[0]}


def give_verdict(
    store: Store, target: Where, verdict: Verdict | None, view: View, note: str | None = None
) -> int:
    """Judge or reopen one finding, or those of a campaign that are in the view. Says how many.

    Somebody else's verdict is replaced only from the view that shows it.
    """
    if "campaign" in target:
        selection = _selection(store, view.within(target["campaign"]))
    else:
        judged = store.values(Finding, ["verdict", "reviewed_by"], target)
        for earlier, who in judged:
            if verdict and earlier not in {None, view.state} and who not in {None, actor()}:
                raise Stale(f"{who} has {earlier} it. To replace that, give the state {earlier}.")
        selection = _selection(store, target)
    return decide(store, selection, verdict, note or "").changed


def set_note(store: Store, target: Where, note: str) -> int:
    """Add to the thread of a finding or a campaign."""
    if not note.strip():
        raise InputError("The note is empty. Notes are a thread, from which none is removed.")
    findings = store.values(Finding, ["key", "revision"], target)
    return add_note(store, Shown.of("open", findings), note)


def _selection(store: Store, where: Where) -> list[Shown]:
    by_state: dict[State, list[tuple[str, int]]] = {}
    for key, revision, verdict, flagged in store.values(
        Finding, ["key", "revision", "verdict", "flagged"], where
    ):
        state: State = verdict or ("open" if flagged else "filtered")
        by_state.setdefault(state, []).append((key, revision))
    return [
        Shown.of(state, part)
        for state, findings in by_state.items()
        for part in batched(findings, MOST_AT_ONCE, strict=False)
    ]
