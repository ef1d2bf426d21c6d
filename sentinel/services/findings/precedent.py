"""Verdicts that carry over: to later copies of a text, and to its post under another topic."""

from collections.abc import Sequence

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.store import Store
from sentinel.text.normalise import normalise


def describe(finding: Finding, post: Post) -> None:
    """Fill in what the queue filters by, and what tells one offer from another."""
    finding.language, finding.author = post.language or "", (post.author or "").casefold()
    # One title can stand above any number of offers, and one caption beside any picture.
    text = f"{finding.text or finding.excerpt} {post.text if finding.part == 'title' else ''}"
    words = " ".join(normalise(text).split())
    marks = [*sorted(finding.contacts or ()), *finding.pictures]
    finding.offer = digest(finding.kind, finding.topic, words, *marks)


def carry_verdicts(store: Store, new: Sequence[Finding], earlier: Sequence[Finding]) -> None:
    """Give findings that are about to be stored the latest verdict on the same thing.

    `earlier` are the stored findings of their posts. Copies of a work are left out: where one
    stands decides whether it is allowed.
    """
    waiting = [found for found in new if found.kind == "topic" and found.state == "open"]
    if not waiting:
        return
    by_offer = {offer: _latest(store, offer) for offer in {found.offer for found in waiting}}
    by_post = {
        (old.post, old.revision, *sorted(old.contacts or ())): old
        for old in earlier
        if old.kind == "topic" and old.verdict and old.flagged and old.part in {"text", "title"}
    }
    for found in waiting:
        sibling = by_post.get((found.post, found.revision, *sorted(found.contacts or ())))
        is_same = sibling and sibling.topic != found.topic and found.part in {"text", "title"}
        if (source := sibling if is_same else by_offer.get(found.offer)) and source.verdict:
            found.verdict, found.note, found.carried = source.verdict, source.note, True
            found.reviewed_by, found.reviewed_at = source.reviewed_by, source.reviewed_at
            found.decision = source.decision


def _latest(store: Store, offer: str | None) -> Finding | None:
    reviewed = {"offer": offer, "reviewed_at": {"$ne": None}}
    return next(iter(store.find(Finding, reviewed, order=["-reviewed_at"], limit=1)), None)
