"""Giving verdicts and taking them back. Each is appended to the history, with what it replaced."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from sentinel.errors import Stale
from sentinel.model.findings import Finding, Verdict
from sentinel.model.history import Event, Judgement
from sentinel.model.record import utc_now
from sentinel.services.history.log import actor, new_event, timed_id
from sentinel.services.review.notes import add_note, check_note
from sentinel.services.review.shown import Shown
from sentinel.store import Store, Where

UNDONE = "undone"
DECIDING = ("confirmed", "rejected", "reopened")
UNDO_DEPTH = 2000


class Standing(NamedTuple):
    """The fields of a finding that a decision sets."""

    verdict: Verdict | None = None
    reviewed_by: str | None = None
    reviewed_at: datetime | None = None
    decision: str | None = None
    carried: bool = False


class Judged(NamedTuple):
    """As much of a finding as judging it needs."""

    id: str
    key: str
    post: str
    kind: str
    revision: int
    flagged: bool
    standing: Standing

    @property
    def state(self) -> str:
        return self.standing.verdict or ("open" if self.flagged else "filtered")


@dataclass(slots=True)
class Outcome:
    changed: int = 0
    # Findings of the same posts under other topics.
    carried: int = 0
    # Why parts were left as they are.
    refusals: list[str] = field(default_factory=list)
    campaigns: list[str] = field(default_factory=list)


def decide(
    store: Store, selection: Sequence[Shown], verdict: Verdict | None, note: str = ""
) -> Outcome:
    """Give a verdict or, with None, reopen. A part that has changed since it was shown is left
    alone, and if all have, that is an error.
    """
    check_note(note)
    outcome, standing = Outcome(), Standing(verdict, actor(), utc_now(), timed_id())
    with store.batch():
        for shown in selection:
            try:
                _decide_part(store, shown, standing, outcome)
            except Stale as error:
                outcome.refusals.append(str(error))
            else:
                add_note(store, shown, note)
    if outcome.refusals and not outcome.changed:
        raise Stale(outcome.refusals[0])
    return outcome


def undo_last(store: Store) -> Outcome:
    """Restore the state before one's own last decision that has not been undone."""
    if (decision := _last_decision(store)) is None:
        return Outcome()
    with store.batch():
        outcome = _restore(store, {"decision": decision})
        made = store.find(Event, {"decision": decision, "action": {"$in": DECIDING}})
        # Also when nothing is left of it, so that the next undo goes further back.
        action = UNDONE if outcome.changed else f"not {UNDONE}"
        store.add([_event(one.subject, action, one.count, decision) for one in made])
    if not outcome.changed:
        raise Stale("Your last verdict has been replaced since, so it was not undone.")
    return outcome


def undo_within(store: Store, target: Where) -> Outcome:
    """The same for one's own last decision on a finding or campaign, and only there."""
    own = store.values(Finding, ["decision", "id"], {**target, "reviewed_by": actor()})
    if not own:
        return Outcome()
    decision, subject = max(own)
    with store.batch():
        outcome = _restore(store, {**target, "decision": decision})
        remaining = store.values(Finding, ["id"], {"decision": decision}, limit=1)
        action = f"partly {UNDONE}" if remaining else UNDONE
        store.add([_event(subject, action, outcome.changed, decision)])
    return outcome


def _decide_part(store: Store, shown: Shown, standing: Standing, outcome: Outcome) -> None:
    findings = _read(store, {"key": {"$in": list(shown.revisions)}})
    _refuse_if_changed(findings, shown)
    if not (changed := _replace(store, findings, standing)):
        raise Stale("Somebody else judged this at the same moment.")
    carried = 0
    if standing.verdict:
        carried = _replace(store, _siblings(store, findings), standing._replace(carried=True))
    action = standing.verdict or "reopened"
    store.add([_event(findings[0].id, action, changed + carried, standing.decision)])
    outcome.changed += changed
    outcome.carried += carried


def _refuse_if_changed(findings: Sequence[Judged], shown: Shown) -> None:
    if not findings:
        raise Stale("This finding has been removed since you saw it.")
    for found in findings:
        if found.state != shown.state:
            who, when = found.standing.reviewed_by, found.standing.reviewed_at
            by = f", by {who} at {when:%Y-%m-%d %H:%M} UTC" if who and when else ""
            raise Stale(f"Nothing was changed: this is {found.state} now{by}.")
        if found.revision != shown.revisions[found.key]:
            raise Stale("Nothing was changed: the post has been edited since you saw it.")


def _siblings(store: Store, findings: Sequence[Judged]) -> list[Judged]:
    """The open findings that the same revisions of these posts have under other topics."""
    judged = {(one.post, one.revision) for one in findings if one.kind == "topic" and one.flagged}
    own = {one.id for one in findings}
    posts = {"post": {"$in": [post for post, _ in judged]}}
    others = [key for (key,) in store.values(Finding, ["id"], posts) if key not in own]
    return [
        other
        for other in _read(store, {"id": {"$in": others}})
        if (other.post, other.revision) in judged and (other.kind, other.state) == ("topic", "open")
    ]


def _replace(store: Store, findings: Sequence[Judged], standing: Standing) -> int:
    """Each only if it still stands as it was read: MongoDB's batch is no transaction."""
    by_standing = defaultdict(list)
    for found in findings:
        by_standing[found.standing].append(found.id)
    changed, decision = 0, str(standing.decision)
    for earlier, ids in by_standing.items():
        store.add([_judgement(decision, key, earlier) for key in ids])
        # Not by `decision`: SQLite would take that index, and read every open finding.
        unchanged: dict[str, Any] = {"id": {"$in": ids}, "reviewed_at": earlier.reviewed_at}
        unchanged["reviewed_by"] = earlier.reviewed_by
        changed += store.update(Finding, unchanged, standing._asdict())
    return changed


def _restore(store: Store, where: Where) -> Outcome:
    """A finding that the verdict was carried to later has no judgement, and had no verdict."""
    campaigns = dict(store.values(Finding, ["id", "campaign"], where))
    fields = ["finding", *(f"earlier_{name}" for name in ("verdict", "by", "at", "decision"))]
    rows = store.values(Judgement, [*fields, "earlier_carried"], {"decision": where["decision"]})
    earlier = {key: Standing(*rest) for key, *rest in rows}
    by_standing = defaultdict(list)
    for key in campaigns:
        by_standing[earlier.get(key, Standing())].append(key)
    changed = sum(
        store.update(Finding, {**where, "id": {"$in": ids}}, standing._asdict())
        for standing, ids in by_standing.items()
    )
    return Outcome(changed, campaigns=list(dict.fromkeys(campaigns.values())))


def _last_decision(store: Store) -> str | None:
    own = {"who": actor(), "area": "review"}
    undone = set()
    for action, decision in store.values(
        Event, ["action", "decision"], own, order=["-id"], limit=UNDO_DEPTH
    ):
        if action in {UNDONE, f"not {UNDONE}"}:
            undone.add(decision)
        elif action in DECIDING and decision not in undone:
            return str(decision)
    return None


def _read(store: Store, where: Where) -> list[Judged]:
    own = Judged._fields[:-1]
    rows: list[Any] = store.values(Finding, [*own, *Standing._fields], where)
    return [Judged._make([*row[: len(own)], Standing._make(row[len(own) :])]) for row in rows]


def _judgement(decision: str, finding: str, earlier: Standing) -> Judgement:
    return Judgement(
        id=f"{decision}|{finding}",
        decision=decision,
        finding=finding,
        earlier_verdict=earlier.verdict,
        earlier_by=earlier.reviewed_by,
        earlier_at=earlier.reviewed_at,
        earlier_decision=earlier.decision,
        earlier_carried=bool(earlier.carried),
    )


def _event(subject: str, action: str, count: int, decision: str | None) -> Event:
    return replace(new_event("review", subject, action), count=count, decision=decision)
