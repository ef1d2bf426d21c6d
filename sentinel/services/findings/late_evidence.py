"""Evidence for a finding in a stored post, by fetching its page again."""

from collections.abc import Iterator, Sequence

from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.findings.evidence import keep_evidence
from sentinel.services.findings.history import is_edited_since
from sentinel.store import Store

# A priority in the frontier: before any backlog, and after the pages that have news.
WANTED = 2**60


def request_evidence(store: Store, posts: Sequence[Post]) -> None:
    shown = [post for post in posts if post.page and not post.deleted_at]
    if not shown:
        return
    pages = {"id": {"$in": list({post.page for post in shown})}}
    # Without its hash, a page is requested in full and read, even if it has not changed.
    store.update(Page, pages, {"content_hash": None})
    for waiting in (None, {"$lt": WANTED}):
        store.update(Page, {**pages, "priority": waiting}, {"priority": WANTED})
    now = utc_now()
    sites = {"id": {"$in": list({post.site for post in shown})}, "next_visit": {"$gt": now}}
    store.update(Site, sites, {"next_visit": now})


def complete_evidence(store: Store, visit: Visit) -> None:
    """Keep the response for the findings that have none, if it shows their posts as they matched.

    Call it before the page's hash is updated.
    """
    page = visit.page
    if not (visit.fetched and visit.posts and page.fetched_at) or page.content_hash:
        return
    seen = {post.id: post.content_hash for post in visit.posts}
    lacking = store.find(Finding, {"post": {"$in": list(seen)}, "evidence": None})
    posts = store.get_many(Post, {found.post for found in lacking})
    shown = {key: post for key, post in posts.items() if post.content_hash == seen[key]}
    proven = [
        one for one in lacking if one.post in shown and not is_edited_since(one, shown[one.post])
    ]
    if proven:
        evidence = keep_evidence(store, [shown[found.post] for found in proven], visit.fetched)
        for found in proven:
            store.update(Finding, {"id": found.id}, {"evidence": evidence[found.post]})


def pages_wanted(store: Store) -> Iterator[tuple[Site, int]]:
    for site in store.find(Site, order=["id"]):
        if pages := store.count(Page, {"site": site.id, "priority": WANTED}):
            yield site, pages
