"""Any number of stored records, in batches of bounded size."""

from collections.abc import Collection, Iterator
from typing import Any

from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, State
from sentinel.model.posts import Post
from sentinel.model.record import Record
from sentinel.store import Store, Where

BATCH = 1000

Match = tuple[Finding, Post]


def select_posts(store: Store, filters: Filters) -> Iterator[Post]:
    if filters.topic:
        yield from (post for _, post in select_findings(store, filters))
        return
    site = {"site": filters.site}
    for posts in scan_by(store, Post, "first_seen", site) if filters.site else store.scan(Post):
        yield from filter(filters.admits, posts)


def select_findings(
    store: Store, filters: Filters, states: Collection[State] = (), targets: Collection[Where] = ()
) -> Iterator[Match]:
    """Findings with their posts. `targets` are resolved IDs; none, or no states, means any."""
    if targets:
        keys = {key for target in targets for (key,) in store.values(Finding, ["id"], target)}
        batches = _batches(store, Finding, keys)
    elif filters.site:
        batches = scan_by(store, Finding, "found_at", {"site": filters.site})
    else:
        batches = store.scan(Finding)
    for batch in batches:
        wanted = [
            found
            for found in batch
            if filters.topic in (None, found.topic) and (not states or found.state in states)
        ]
        posts = store.get_many(Post, {found.post for found in wanted})
        for found in wanted:
            if (post := posts.get(found.post)) and filters.admits(post):
                yield found, post


def scan_by[R: Record](store: Store, kind: type[R], field: str, where: Where) -> Iterator[list[R]]:
    """Like `Store.scan`, along an indexed field whose values may repeat."""
    bounds: dict[str, Any] = dict(where.get(field, {}))

    def within(limits: dict[str, Any]) -> Where:
        return {**where, field: limits} if limits else where

    while ahead := store.values(kind, [field], within(bounds), order=[field], limit=BATCH):
        last = ahead[-1][0]
        window = within({"$gte": ahead[0][0], "$lte": last})
        yield from _batches(store, kind, [key for (key,) in store.values(kind, ["id"], window)])
        bounds["$gt"] = last


def _batches[R: Record](store: Store, kind: type[R], keys: Collection[str]) -> Iterator[list[R]]:
    ordered = sorted(keys)
    for start in range(0, len(ordered), BATCH):
        yield store.find(kind, {"id": {"$in": ordered[start : start + BATCH]}}, order=["id"])
