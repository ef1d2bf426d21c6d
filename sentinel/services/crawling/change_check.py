"""The change check of one visit. An edit or absence counts only once a second fetch agrees."""

import re
from datetime import timedelta

from sentinel.errors import SiteTrouble
from sentinel.model.pages import Doubt, Page, holds_posts
from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.changes import compare
from sentinel.services.visits.outcomes import LONGEST_NOTICE
from sentinel.services.visits.posts import recognise
from sentinel.store import Store

ABSENT = "absent"
MAX_EVIDENCE = 50
# A return to an earlier text is a cache's doing, unless it lasts this long.
FLIP_TIME = timedelta(days=1)
RECHECK_TIME = timedelta(minutes=10)
CLOSED = re.compile(r"maintenance|unavailable|wartung|维护|維護|メンテナンス", re.IGNORECASE)


def check_changes(store: Store, site: Site, visit: Visit) -> None:
    """Set `visit.changes`, and reduce a visit that repeats another page to an empty one."""
    page = visit.page
    if visit.status == "present" and _is_stand_in(store, site, visit):
        visit.status, visit.detail = "failed", "a notice without links stands in for the page"
        visit.trouble, visit.posts = SiteTrouble("outage", visit.detail), []
    if visit.status == "present" and (original := _original(store, site, visit)):
        visit.status, visit.detail = "missing", f"it repeats {original}"
        visit.posts, visit.next_url, visit.content_hash = [], None, None
    if visit.status == "present" and _is_too_old(site, visit):
        visit.status, visit.detail = "skipped", "it is older than max_age"
        visit.posts, visit.content_hash = [], None
    unchanged = visit.status == "present" and visit.content_hash == page.content_hash
    never_there = visit.status == "missing" and not page.changed_at
    if not holds_posts(page) or visit.status not in {"present", "missing"} or never_there:
        visit.changes.doubts = page.doubts
    elif not unchanged or page.doubts:
        _compare(store, site, visit)


def _is_stand_in(store: Store, site: Site, visit: Visit) -> bool:
    """A site that is closed may answer 200 with one notice for every address."""
    page = visit.page
    changed = page.content_hash != visit.content_hash
    if page.kind != "page" or not (page.changed_at and changed) or visit.entries:
        return False
    text = " ".join([visit.title or "", *(post.text for post in visit.posts)])
    if len(text) > LONGEST_NOTICE:
        return False
    # A start page that led to others has lost its links, or is failing already.
    sign = {"status": "failed", "depth": 0} if page.depth else {"status": "present", "depth": 1}
    where = {"site": site.id, "kind": "page", **sign}
    return bool(CLOSED.search(text) or store.values(Page, ["id"], where, limit=1))


def _original(store: Store, site: Site, visit: Visit) -> str | None:
    """The page whose content this one repeats: an earlier page of its series, or an alias."""
    page = visit.page
    is_alias = page.kind == "page" and page.depth and visit.posts and not page.changed_at
    if page.number == 1 and not is_alias:
        return None
    where = {"site": site.id, "content_hash": visit.content_hash}
    alike = store.values(Page, ["url", "series", "number"], where, limit=10)
    earlier = (
        url for url, series, n in alike if is_alias or (series == page.series and n < page.number)
    )
    return next(earlier, None)


def _is_too_old(site: Site, visit: Visit) -> bool:
    max_age = site.options.max_age
    if not max_age or visit.page.changed_at or visit.next_url or visit.page.number > 1:
        return False
    times = [post.posted_at or visit.at for post in visit.posts]
    return bool(times) and max(times) < visit.at - max_age


def _compare(store: Store, site: Site, visit: Visit) -> None:
    page, now = visit.page, visit.at
    stored = recognise(store, site, page, visit.posts)
    seen = {post.id for post in visit.posts}
    doubts: dict[str, Doubt] = {}
    confirm = False

    def is_confirmed(key: str, evidence: list[str], wait: timedelta) -> bool:
        nonlocal confirm
        earlier = page.doubts.get(key)
        if earlier and not set(evidence).isdisjoint(earlier.evidence):
            if now - earlier.since >= wait:
                return True
            doubts[key] = earlier
        else:
            doubts[key] = Doubt(evidence, now)
            # Text that differs on every fetch must not be fetched for ever.
            confirm = confirm or not (wait or (earlier and now - earlier.since < RECHECK_TIME))
        return False

    accepted = []
    for post in visit.posts:
        old = stored.get(post.id)
        if old and _belongs_elsewhere(old, post, page):
            continue
        edited = old is not None and old.content_hash != post.content_hash
        if not (old and edited) or is_confirmed(
            post.id, _evidence(old, post), _wait(store, old, post)
        ):
            accepted.append(post)
    vanished = [
        old.id
        for old in stored.values()
        if old.id not in seen and not (old.deleted_at or old.missing_since)
        if is_confirmed(old.id, [ABSENT], timedelta())
    ]
    visit.changes = compare(accepted, stored, now)
    visit.changes.vanished, visit.changes.doubts = vanished, doubts
    visit.changes.confirm = confirm


def _belongs_elsewhere(old: Post, seen: Post, page: Page) -> bool:
    """Some forums repeat the opening post on every page, and a page may have many aliases."""
    repeated = page.kind == "page" or (page.number > 1 and not old.reply)
    return repeated and old.page != seen.page and not (old.missing_since or old.deleted_at)


def _evidence(old: Post, seen: Post) -> list[str]:
    """What a second fetch may share with this one. A rotating advert changes the whole hash
    each time, but not the lines that an edit added.
    """
    added = _lines(seen) - _lines(old)
    return [seen.content_hash, *sorted(map(digest, added))[:MAX_EVIDENCE]]


def _lines(post: Post) -> set[str]:
    return set(f"{post.text}\n{post.hidden_text or ''}".splitlines())


def _wait(store: Store, old: Post, seen: Post) -> timedelta:
    had = old.changes and store.count(Revision, {"post": old.id, "content_hash": seen.content_hash})
    return FLIP_TIME if had else timedelta()
