"""Applying a retention period."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.findings.recording import findings_of
from sentinel.services.findings.removal import remove_belongings, remove_posts
from sentinel.services.posts.batches import scan_by
from sentinel.store import Store

# Removing this many posts keeps other writers waiting for a second or two.
LARGE_BATCH = 30_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Pruned:
    posts: int
    findings: int
    # Old posts that a confirmed or noted finding keeps.
    spared: int


def prune(
    store: Store, cutoff: datetime, *, site: str | None = None, dry_run: bool = False
) -> Iterator[Pruned]:
    """Remove the posts last new or changed before `cutoff`, yielding the counts of each batch.

    A post with a confirmed or noted finding stays, with all that belongs to it.
    """
    where = {"first_seen": {"$lt": cutoff}, **({"site": site} if site else {})}
    for batch in _growing(scan_by(store, Post, "first_seen", where)):
        with store.batch():
            changed = {"id": {"$in": batch}, "changed_at": {"$gte": cutoff}}
            old = set(batch) - {key for (key,) in store.values(Post, ["id"], changed)}
            findings = findings_of(store, old)
            spared = {found.post for found in findings if _is_spared(found)}
            findings = [found for found in findings if found.post not in spared]
            if not dry_run:
                remove_posts(store, sorted(old - spared))
        yield Pruned(posts=len(old - spared), findings=len(findings), spared=len(spared))
    yield from _prune_orphans(store, cutoff, site, dry_run=dry_run)
    if not dry_run:
        store.delete(Message, {"sent_at": {"$lt": cutoff}})


def _prune_orphans(
    store: Store, cutoff: datetime, site: str | None, *, dry_run: bool
) -> Iterator[Pruned]:
    """Findings without a post, as a rescoring that was killed beside a pruning may leave."""
    after = ""
    while rows := store.values(
        Finding, ["post"], {"post": {"$gt": after}}, order=["post"], limit=LARGE_BATCH
    ):
        after, keys = rows[-1][0], {key for (key,) in rows}
        keys -= {key for (key,) in store.values(Post, ["id"], {"id": {"$in": list(keys)}})}
        findings = findings_of(store, keys)
        # A crawl stores a post just after its finding.
        keys -= {found.post for found in findings if found.found_at >= cutoff or _is_spared(found)}
        if orphans := [one for one in findings if one.post in keys and site in {None, one.site}]:
            if not dry_run:
                with store.batch():
                    remove_belongings(store, sorted({found.post for found in orphans}))
            yield Pruned(posts=0, findings=len(orphans), spared=0)


def _is_spared(finding: Finding) -> bool:
    return finding.verdict == "confirmed" or bool(finding.note)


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
