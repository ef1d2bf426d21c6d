"""Notes, and the thread that they form with a campaign's verdicts."""

from collections.abc import Collection
from dataclasses import replace

from sentinel.errors import InputError, Stale
from sentinel.model.findings import Finding
from sentinel.model.history import Event, Judgement
from sentinel.services.history.log import new_event
from sentinel.services.review.shown import Shown
from sentinel.store import Store

NOTED = "noted"
LONGEST_NOTE = 10_000
# The history's own page has earlier verdicts. Notes are all shown.
MOST_DECISIONS = 20
REACH = 1000


def check_note(text: str) -> None:
    if len(text) > LONGEST_NOTE:
        raise InputError(f"A note has at most {LONGEST_NOTE:,} characters")


def add_note(store: Store, shown: Shown, text: str) -> int:
    """Append a note about these findings, whose own `note` is the latest. Says how many."""
    check_note(text)
    if not (text := text.strip()):
        return 0
    where = {"key": {"$in": list(shown.revisions)}}
    with store.batch():
        if not (ids := store.values(Finding, ["id"], where)):
            raise Stale("This finding has been removed since you saw it.")
        store.add([replace(new_event("review", ids[0][0], NOTED, text), count=len(ids))])
        return store.update(Finding, where, {"note": text})


def campaign_thread(store: Store, campaign: str) -> list[Event]:
    """The notes and latest decisions on any of its findings, oldest first."""
    ids = [key for (key,) in store.values(Finding, ["id"], {"campaign": campaign}, limit=REACH)]
    if len(ids) < REACH:
        return _trimmed(store.find(Event, {"subject": {"$in": ids}}))
    # For a very large campaign, it is quicker to start from the latest events.
    latest = store.find(Event, {"area": "review"}, order=["-id"], limit=REACH)
    subjects = {"id": {"$in": [event.subject for event in latest]}}
    campaigns = dict(store.values(Finding, ["id", "campaign"], subjects))
    own = [one for one in latest if one.action != NOTED and campaigns.get(one.subject) == campaign]
    return _trimmed(own + notes_of(store, [campaign]).get(campaign, []))


def finding_thread(store: Store, finding: Finding) -> list[Event]:
    """Its campaign's notes, and the decisions on the finding itself."""
    decisions = [key for (key,) in store.values(Judgement, ["decision"], {"finding": finding.id})]
    made = store.find(Event, {"decision": {"$in": [*decisions, finding.decision or ""]}})
    # A decision on several campaigns has an event for each.
    distinct = {(event.decision, event.action): event for event in made}
    notes = notes_of(store, [finding.campaign or ""]).get(finding.campaign or "", [])
    return _trimmed([*notes, *distinct.values()])


def notes_of(store: Store, campaigns: Collection[str]) -> dict[str, list[Event]]:
    """The notes of those campaigns that have any, oldest first."""
    noted = {"campaign": {"$in": list(campaigns)}, "note": {"$gt": ""}}
    campaign_of = dict(store.values(Finding, ["id", "campaign"], noted))
    found = store.find(Event, {"subject": {"$in": list(campaign_of)}}) if campaign_of else []
    notes: dict[str, list[Event]] = {}
    for event in _trimmed([event for event in found if event.action == NOTED]):
        notes.setdefault(campaign_of[event.subject], []).append(event)
    return notes


def _trimmed(events: list[Event]) -> list[Event]:
    ordered = sorted(events, key=lambda event: event.id)
    older = {event.id for event in [e for e in ordered if e.action != NOTED][:-MOST_DECISIONS]}
    return [event for event in ordered if event.id not in older]
