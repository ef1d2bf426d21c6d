"""Applying a retention period."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.posts import Link, Post, Revision
from sentinel.model.works import Copy
from sentinel.services.findings import findings_of, remove_findings
from sentinel.services.search import unindex_posts
from sentinel.services.selection import scan_by
from sentinel.store import Store

# Removing this many posts keeps other writers waiting for a second or two.
LARGE_BATCH = 30_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Pruned:
    posts: int
    findings: int
    # Old posts that a confirmed finding keeps.
    spared: int


def prune(
    store: Store, cutoff: datetime, *, site: str | None = None, dry_run: bool = False
) -> Iterator[Pruned]:
    """Remove the posts last new or changed before `cutoff`, yielding the counts of each batch.

    A post with a confirmed finding stays, with all that belongs to it.
    """
    where = {"first_seen": {"$lt": cutoff}, **({"site": site} if site else {})}
    for batch in _growing(scan_by(store, Post, "first_seen", where)):
        with store.batch():
            changed = {"id": {"$in": batch}, "changed_at": {"$gte": cutoff}}
            old = set(batch) - {key for (key,) in store.values(Post, ["id"], changed)}
            findings = findings_of(store, old)
            spared = {found.post for found in findings if found.verdict == "confirmed"}
            findings = [found for found in findings if found.post not in spared]
            if not dry_run:
                _remove(store, sorted(old - spared), findings)
        yield Pruned(posts=len(old - spared), findings=len(findings), spared=len(spared))
    if not dry_run:
        store.delete(Message, {"sent_at": {"$lt": cutoff}})


def _growing(batches: Iterable[list[Post]]) -> Iterator[list[str]]:
    """The IDs in batches that double, since even a small one rewrites much of each index."""
    keys: list[str] = []
    done = 0
    for posts in batches:
        keys += [post.id for post in posts]
        if len(keys) >= min(done, LARGE_BATCH):
            yield keys
            keys, done = [], done + len(keys)
    if keys:
        yield keys


def _remove(store: Store, post_ids: Sequence[str], findings: Sequence[Finding]) -> None:
    remove_findings(store, findings)
    for kind in (Revision, Link, Copy):
        store.delete(kind, {"post": {"$in": post_ids}})
    unindex_posts(store, post_ids)
    # Last, so that a run that was interrupted finds the rest again.
    store.delete(Post, {"id": {"$in": post_ids}})
