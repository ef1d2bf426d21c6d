"""Brings findings from before the history was kept into it. A repeated run changes nothing."""

from collections import defaultdict
from dataclasses import fields
from datetime import datetime
from itertools import batched

from sentinel.model.findings import Finding
from sentinel.model.history import Event
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.services.contacts.index import recorded_contacts
from sentinel.services.findings.history import matched_text
from sentinel.services.findings.precedent import describe
from sentinel.services.posts.batches import BATCH
from sentinel.services.review.notes import NOTED
from sentinel.store import Store

DESCRIBING = {"id", "language", "author", "offer"}


def adopt_earlier_findings(store: Store) -> None:
    _describe(store)
    _adopt_verdicts(store)
    _adopt_notes(store)


def _describe(store: Store) -> None:
    others = {field.name for field in fields(Finding)} - DESCRIBING
    lacking = [key for (key,) in store.values(Finding, ["id"], {"offer": None})]
    for ids in batched(lacking, BATCH, strict=False):
        findings = store.get_many(Finding, ids).values()
        posts = store.get_many(Post, {found.post for found in findings})
        contacts = recorded_contacts(store, {one.post for one in findings if one.contacts is None})
        complete = [found for found in findings if found.post in posts]
        for found in complete:
            found.text = matched_text(store, found, posts[found.post])
            found.contacts = found.contacts or contacts.get(found.post)
            describe(found, posts[found.post])
        store.put(complete, keep=others)


def _adopt_verdicts(store: Store) -> None:
    """Findings of one campaign that were judged at one moment were one decision."""
    decided = defaultdict(list)
    unrecorded = {"verdict": {"$gt": ""}, "decision": None}
    names = ["id", "campaign", "verdict", "reviewed_at", "found_at"]
    for key, campaign, verdict, at, found_at in store.values(Finding, names, unrecorded):
        decided[campaign, verdict, at or found_at].append(key)
    with store.batch():
        for (_, verdict, at), ids in decided.items():
            event = _event(ids, verdict, at)
            event.decision = event.id
            store.add([event])
            adopted = {"decision": event.id, "carried": False}
            store.update(Finding, {"id": {"$in": ids}, "reviewed_by": None}, adopted)


def _adopt_notes(store: Store) -> None:
    names = ["id", "campaign", "note", "reviewed_at", "found_at"]
    noted = store.values(Finding, names, {"campaign": {"$gt": ""}, "note": {"$gt": ""}})
    known = store.values(Event, ["text"], {"area": "review", "action": NOTED}) if noted else []
    recorded = {text for (text,) in known}
    written, times = defaultdict(list), {}
    for key, campaign, text, at, found_at in noted:
        if text not in recorded:
            written[campaign, text].append(key)
            times[campaign, text] = at or found_at
    store.add([_event(ids, NOTED, times[note], note[1]) for note, ids in written.items()])


def _event(findings: list[str], action: str, at: datetime, text: str = "") -> Event:
    subject = min(findings)
    return Event(
        id=f"{int(at.timestamp()) * 10**9:016x}{digest(subject, action, text)[:6]}",
        at=at,
        who=None,
        area="review",
        subject=subject,
        action=action,
        text=text,
        count=len(findings),
    )
