"""From a post that left its page to a recorded deletion."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.visit import Visit
from sentinel.services.crawl.frontier import CONFIRM, Frontier
from sentinel.services.parsing.outcomes import MERGED, STILL_LISTED
from sentinel.services.posts.changes import revise

SETTLED_AT_ONCE = 5000
# New replies and votes can move a post by many pages; it is sought this far to either side.
SEARCHED_PAGES = 25


def note_vanished(frontier: Frontier, visit: Visit) -> None:
    """The posts may only have moved, so the thread's other pages are read before judging; and
    a thread that a listing still names is not gone.
    """
    page = visit.page
    where = {"id": {"$in": visit.changes.vanished}, "page": page.id}
    frontier.store.update(Post, where, {"missing_since": visit.at})
    if page.kind != "thread":
        return
    reach = {"$gte": page.number - SEARCHED_PAGES, "$lte": page.number + SEARCHED_PAGES}
    others = frontier.of_series(page, {"number": reach}, 2 * SEARCHED_PAGES + 1)
    frontier.requeue(
        (other for other in others if _may_hold_them(frontier, other, page)), CONFIRM, recheck=True
    )
    if visit.status == "missing" and page.listed_on and visit.detail != MERGED:
        listings = frontier.store.get_many(Page, [page.listed_on])
        frontier.requeue(listings.values(), CONFIRM, recheck=True)


def _may_hold_them(frontier: Frontier, other: Page, page: Page) -> bool:
    # A fold leaves a post to the page that has it, until that page has lost it.
    if other.id == page.id or other.is_fold or not frontier.is_fresh(other):
        return other.id != page.id
    # A neighbour that has just lost posts of its own was read a moment ago.
    is_neighbour = abs(other.number - page.number) == 1 and other.status == "present"
    return is_neighbour and other.changed_at != other.fetched_at


def keep_listed(frontier: Frontier, thread: Page) -> None:
    """Call it when a listing names a thread whose first page has answered as missing."""
    store, site = frontier.store, frontier.site.id
    where = {"site": site, "thread_id": thread.series, "missing_since": {"$ne": None}}
    if thread.detail != MERGED and store.update(Post, where, {"missing_since": None}):
        pages = {"site": site, "series": thread.series, "status": "missing"}
        store.update(Page, pages, {"status": "failed", "detail": STILL_LISTED, "doubts": {}})


def unsettled(frontier: Frontier) -> list[Post]:
    where = {"site": frontier.site.id, "missing_since": {"$gt": frontier.site.added_at}}
    return frontier.store.find(Post, where, limit=SETTLED_AT_ONCE)


def stripped_since(frontier: Frontier, posts: Sequence[Post]) -> list[datetime]:
    """For each thread that is left with its opening post alone, when it lost its replies."""
    lost = {post.page: post.missing_since for post in posts if post.reply and post.page}
    pages = frontier.store.get_many(Page, lost).values()
    bare = (page for page in pages if page.status == "present" and page.posts == 1 == page.number)
    return [since for page in bare if (since := lost[page.id])]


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
        if not _is_unsure(frontier, page):
            deleted += [revise(post, "deleted", now) for post in by_page[page.id]]
    with store.batch():
        store.add([revision for _, revision in deleted])
        store.put([post for post, _ in deleted], fence="fence")
    return len(deleted)


def _is_unsure(frontier: Frontier, page: Page) -> bool:
    """Whether a page of its thread, or the listing of a missing thread, has yet to be read."""
    pages = frontier.of_series(page, {}, limit=frontier.site.options.max_pages)
    if listed_on := [p.listed_on for p in pages if p.listed_on and p.status == "missing"]:
        pages += frontier.store.get_many(Page, listed_on).values()
    # New replies push posts onto the next page, which a wall may so far have hidden.
    if page.newest_first and any(p.number > page.number and not p.changed_at for p in pages):
        return True
    return any(other.priority is not None or other.status == "failed" for other in pages)


def withdraw(frontier: Frontier) -> None:
    """A site in trouble proves nothing about its posts. Their pages are to be compared again."""
    store = frontier.store
    where = {"site": frontier.site.id, "missing_since": {"$gt": frontier.site.added_at}}
    pages = {page for (page,) in store.values(Post, ["page"], where)}
    store.update(Page, {"id": {"$in": list(pages)}}, {"status": "failed", "content_hash": None})
    store.update(Post, where, {"missing_since": None})
