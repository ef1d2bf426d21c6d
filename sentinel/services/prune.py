"""Applying a retention period."""

from collections.abc import Iterator, Sequence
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
    for batch in scan_by(store, Post, "first_seen", where):
        old = {post.id for post in batch if (post.changed_at or post.first_seen) < cutoff}
        with store.batch():
            findings = findings_of(store, old)
            spared = {found.post for found in findings if found.verdict == "confirmed"}
            findings = [found for found in findings if found.post not in spared]
            if not dry_run:
                _remove(store, sorted(old - spared), findings)
        yield Pruned(posts=len(old - spared), findings=len(findings), spared=len(spared))
    if not dry_run:
        store.delete(Message, {"sent_at": {"$lt": cutoff}})


def _remove(store: Store, post_ids: Sequence[str], findings: Sequence[Finding]) -> None:
    remove_findings(store, findings)
    for kind in (Revision, Link, Copy):
        store.delete(kind, {"post": {"$in": post_ids}})
    unindex_posts(store, post_ids)
    # Last, so that a run that was interrupted finds the rest again.
    store.delete(Post, {"id": {"$in": post_ids}})
