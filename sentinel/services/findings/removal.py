"""Removing posts with all that belongs to them."""

from collections.abc import Sequence

from sentinel.model.campaigns import Pin
from sentinel.model.media import Embed
from sentinel.model.posts import Link, Post, Revision
from sentinel.model.works import Copy
from sentinel.services.contacts.index import forget_contacts
from sentinel.services.findings.evidence import exhibits_of, forget_evidence
from sentinel.services.findings.recording import findings_of, remove_findings
from sentinel.services.search import unindex_posts
from sentinel.services.semantic.vectors import forget_vectors
from sentinel.store import Store


def discard_posts(store: Store, posts: Sequence[Post]) -> None:
    """Remove what was taken for posts and is none, unless an analyst has worked on it."""
    if not posts:
        return
    findings = findings_of(store, [post.id for post in posts])
    reviewed = {found.post for found in findings if found.verdict or found.note}
    ids = [post.id for post in posts if post.id not in reviewed]
    remove_posts(store, ids)


def remove_posts(store: Store, post_ids: Sequence[str]) -> None:
    """Remove posts with all that is theirs."""
    remove_belongings(store, post_ids)
    # Last, so that a run that was interrupted finds the rest again.
    store.delete(Post, {"id": {"$in": post_ids}})
    # A rescoring that has written meanwhile still saw the posts.
    if late := {found.post for found in findings_of(store, post_ids)}:
        remove_belongings(store, sorted(late))


def remove_belongings(store: Store, post_ids: Sequence[str]) -> None:
    forget_evidence(store, exhibits_of(store, post_ids))
    remove_findings(store, findings_of(store, post_ids))
    forget_contacts(store, post_ids)
    forget_vectors(store, post_ids)
    store.delete(Pin, {"id": {"$in": post_ids}})
    for kind in (Revision, Link, Copy, Embed):
        store.delete(kind, {"post": {"$in": post_ids}})
    unindex_posts(store, post_ids)
