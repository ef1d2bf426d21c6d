"""The review queue, and analysts' verdicts."""

import re
from dataclasses import dataclass, replace

from sentinel.errors import InputError
from sentinel.model.findings import Finding, State, Verdict
from sentinel.model.record import utc_now
from sentinel.store import Store, Where

IN_STATE: dict[State, Where] = {
    "open": {"verdict": None, "flagged": True},
    "filtered": {"verdict": None, "flagged": False},
    "confirmed": {"verdict": "confirmed"},
    "rejected": {"verdict": "rejected"},
}
RANK = ["-score", "campaign"]
STRIDE = 500
SHORT_ID = re.compile(r"([fc])-?([0-9a-f]{4,10})")
LONGEST_NOTE = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    """The part of the queue that an analyst is looking at."""

    state: State = "open"
    site: str | None = None
    topic: str | None = None

    @property
    def where(self) -> Where:
        given = {"site": self.site, "topic": self.topic}
        return {**IN_STATE[self.state], **{name: value for name, value in given.items() if value}}

    def within(self, campaign: str) -> Where:
        return {"campaign": campaign, **self.where}


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueRow:
    """A campaign in the queue, as far as its findings are in the view."""

    campaign: str
    best: Finding
    size: int
    sites: list[str]
    # How all of its findings have been judged so far, in the view or not.
    verdicts: dict[Verdict, int]


def queue(store: Store, view: View, *, limit: int = 50, skip: int = 0) -> list[QueueRow]:
    """A page of campaigns, ranked by the score of their best finding."""
    entries = []
    for campaign in _ranked_campaigns(store, view, skip + limit)[skip:]:
        # Not `count_by`: to save a sort, SQLite would read the whole index by site.
        sites = [site for (site,) in store.values(Finding, ["site"], view.within(campaign))]
        # Somebody may have reviewed it meanwhile, which leaves no best finding.
        entries += [
            QueueRow(
                campaign=campaign,
                best=best,
                size=len(sites),
                sites=sorted(set(sites)),
                verdicts=count_verdicts(store, campaign),
            )
            for best in members(store, campaign, view, limit=1)
        ]
    return entries


def count_findings(store: Store, view: View) -> int:
    return store.count(Finding, view.where)


def count_states(store: Store, view: View) -> dict[State, int]:
    """The findings in each state, for the view's site and topic."""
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
    store: Store, target: Where, verdict: Verdict, view: View, note: str | None = None
) -> int:
    """Judge one finding, or those of a campaign that are in the view. Says how many."""
    where = view.within(target["campaign"]) if "campaign" in target else target
    with store.batch():
        if note and note.strip():
            set_note(store, where, note)
        return store.update(Finding, where, {"verdict": verdict, "reviewed_at": utc_now()})


def undo(store: Store, target: Where) -> int:
    """Take back a finding's verdict, or the latest one that was given within a campaign."""
    times = store.values(Finding, ["reviewed_at"], target, order=["-reviewed_at"], limit=1)
    if not times or times[0][0] is None:
        return 0
    latest = {**target, "reviewed_at": times[0][0]}
    return store.update(Finding, latest, {"verdict": None, "reviewed_at": None})


def set_note(store: Store, target: Where, note: str) -> int:
    """Replace a finding's note; in a campaign, give it to those with none. Empty removes it."""
    if len(note) > LONGEST_NOTE:
        raise InputError(f"A note has at most {LONGEST_NOTE} characters")
    where = {**target, "note": None} if "campaign" in target and note.strip() else target
    return store.update(Finding, where, {"note": note.strip() or None})


def replace_note(store: Store, target: Where, old: str, new: str) -> int:
    """Change the note that an analyst was shown. A campaign's other notes stay."""
    if new.strip() == old:
        return 0
    written = set_note(store, target, new) if new.strip() else 0
    return written + store.update(Finding, {**target, "note": old}, {"note": new.strip() or None})


def _ranked_campaigns(store: Store, view: View, wanted: int) -> list[str]:
    """Read down the index by score, leaping over a campaign's copies that score the same."""
    ranked: dict[str, None] = {}
    position: Where = {}
    while len(ranked) < wanted:
        where = {**view.where, **position}
        rows = store.values(Finding, ["score", "campaign"], where, order=RANK, limit=STRIDE)
        if rows:
            ranked |= dict.fromkeys(campaign for _, campaign in rows)
            position = {"score": rows[-1][0], "campaign": {"$gt": rows[-1][1]}}
        elif "campaign" in position:
            position = {"score": {"$lt": position["score"]}}
        else:
            break
    return list(ranked)[:wanted]
