"""From a post that left its page to a recorded deletion."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.visit import Visit
from sentinel.services.changes import revise
from sentinel.services.crawling.frontier import CONFIRM, Frontier

SETTLED_AT_ONCE = 5000


def note_vanished(frontier: Frontier, visit: Visit) -> None:
    """The posts may only have shifted, so the pages on both sides are read before judging."""
    page = visit.page
    where = {"id": {"$in": visit.changes.vanished}, "page": page.id}
    frontier.store.update(Post, where, {"missing_since": visit.at})
    if page.kind == "thread":
        sides = frontier.of_series(page, {"number": {"$in": [page.number - 1, page.number + 1]}}, 2)
        # A side that has just lost posts of its own was read a moment ago.
        stale = (side for side in sides if not _read_for_this(frontier, side, page))
        frontier.requeue(stale, CONFIRM, recheck=True)


def _read_for_this(frontier: Frontier, side: Page, page: Page) -> bool:
    return frontier.is_fresh(side) and side.changed_at == side.fetched_at


def unsettled(frontier: Frontier) -> list[Post]:
    where = {"site": frontier.site.id, "missing_since": {"$gt": frontier.site.added_at}}
    return frontier.store.find(Post, where, limit=SETTLED_AT_ONCE)


def settle(frontier: Frontier, posts: Sequence[Post], last_read: datetime, now: datetime) -> int:
    """Record as deleted the posts that no page of their thread has shown since, provided that
    the site has shown some other content since. Returns how many.
    """
    store = frontier.store
    by_page: dict[str, list[Post]] = defaultdict(list)
    for post in posts:
        if post.page and post.missing_since and post.missing_since <= last_read:
            by_page[post.page].append(post)
    deleted = []
    for page in store.get_many(Page, by_page).values():
        open_pages = frontier.of_series(page, {"priority": {"$ne": None}})
        if not open_pages and not frontier.of_series(page, {"status": "failed"}):
            deleted += [revise(post, "deleted", now) for post in by_page[page.id]]
    with store.batch():
        store.add([revision for _, revision in deleted])
        store.put([post for post, _ in deleted], fence="fence")
    return len(deleted)


def withdraw(frontier: Frontier) -> None:
    """A site in trouble proves nothing about its posts."""
    where = {"site": frontier.site.id, "missing_since": {"$gt": frontier.site.added_at}}
    frontier.store.update(Post, where, {"missing_since": None})
