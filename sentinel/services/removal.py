"""Removing posts with all that belongs to them."""

from collections.abc import Sequence

from sentinel.model.findings import Finding
from sentinel.model.posts import Link, Post, Revision
from sentinel.model.works import Copy
from sentinel.services.findings import findings_of, remove_findings
from sentinel.services.search import unindex_posts
from sentinel.store import Store


def discard_posts(store: Store, posts: Sequence[Post]) -> None:
    """Remove what was taken for posts and is none, unless an analyst has worked on it."""
    if not posts:
        return
    findings = findings_of(store, [post.id for post in posts])
    reviewed = {found.post for found in findings if found.verdict or found.note}
    ids = [post.id for post in posts if post.id not in reviewed]
    remove_posts(store, ids, [found for found in findings if found.post not in reviewed])


def remove_posts(store: Store, post_ids: Sequence[str], findings: Sequence[Finding]) -> None:
    remove_findings(store, findings)
    for kind in (Revision, Link, Copy):
        store.delete(kind, {"post": {"$in": post_ids}})
    unindex_posts(store, post_ids)
    # Last, so that a run that was interrupted finds the rest again.
    store.delete(Post, {"id": {"$in": post_ids}})
