"""What the store itself shows of posts that a forum has, and that were missed or misread."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from sentinel.errors import SiteTrouble
from sentinel.model.audit import Lead, Survey
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.crawl.counters import CountCheck, compare_posts, compare_threads
from sentinel.services.crawl.silent_posts import has_silent_posts
from sentinel.services.parsing.outcomes import UNFIT
from sentinel.store import Store

# Fewer are a moderator's work, or a counter that has drifted.
FEWEST_CASES = 3
LACKING_POSTS = 0.02
LACKING_THREADS = 0.05
FAILED_PAGES = 0.02
CLOSED_THREADS = 0.2
LOST_LATER_PAGES = 0.25
# Deleted members have no name, and an odd post has no date.
BARE_POSTS = 0.1
SAMPLED_POSTS = 300
MISREAD_EXAMPLES = 4
FEWEST_MISREAD = 2
RESURVEY_AFTER = timedelta(hours=1)


class Surveyor:
    """Surveys a forum when pages have been read since the last time, at most hourly in one job."""

    def __init__(self, store: Store, site: Site) -> None:
        self.store = store
        self.site = site
        self._is_stale = False
        self._surveyed_at: datetime | None = None

    def observe(self, visit: Visit) -> None:
        page = visit.page
        self._is_stale |= page.kind == "thread" or page.visits == 1 or self.site.health != "ok"

    def refresh(self, now: datetime) -> bool:
        """True if the result is new."""
        site, layout = self.site, self.site.layout
        pause = RESURVEY_AFTER if site.health == "ok" else RESURVEY_AFTER / 12
        if not self._is_stale or (self._surveyed_at and now - self._surveyed_at < pause):
            return False
        self._is_stale, self._surveyed_at = False, now
        if layout and layout.pattern:
            self.store.put([survey_forum(self.store, site, now)], keep=["relearnt_at"])
        return True

    def ask_for_relearning(self, now: datetime) -> SiteTrouble | None:
        """Once in a sweep, the forum is learnt again with the pages that were read badly."""
        site = self.site
        survey = self.store.get(Survey, site.id)
        if survey is None or site.layout is None or len(survey.misread) < FEWEST_MISREAD:
            return None
        if site.options.selectors or (
            survey.relearnt_at and now - survey.relearnt_at < site.options.sweep
        ):
            return None
        self.store.update(Survey, {"id": site.id}, {"relearnt_at": now})
        site.layout = replace(site.layout, misread=survey.misread)
        return SiteTrouble("redesign", f"pages such as {survey.misread[0]} are read badly")


def survey_forum(store: Store, site: Site, now: datetime) -> Survey:
    survey = Survey(id=site.id, at=now)
    posts, threads = compare_posts(store, site.id), compare_threads(store, site.id)
    if posts:
        survey.coverage = posts.share_stored * (threads.share_stored if threads else 1)
    survey.has_silent_posts = has_silent_posts(store, site.id, now)
    survey.problems = [
        *_short(posts, LACKING_POSTS, FEWEST_CASES, "threads", "posts"),
        *_short(threads, LACKING_THREADS, 1, "boards", "threads"),
        *_unreached(store, site),
        *_lost_later_pages(store, site),
        *_failed_listings(store, site),
        *_unread_threads(store, site, survey),
        *_bare_posts(store, site, survey),
    ]
    return survey


def _short(
    check: CountCheck | None, share: float, fewest: int, rows: str, counted: str
) -> Iterator[str]:
    if check and len(check.short) >= fewest and check.lacking > max(share * check.expected, fewest):
        url, promised, stored = max(check.short, key=lambda row: row[1] - row[2])
        yield (
            f"{len(check.short)} {rows} lack {check.lacking} of the {check.expected} {counted} "
            f"that their listings count: {url} has {stored} of {promised}. The rest may need a "
            "login, `render=always` or a higher `max_pages`"
        )


def _unreached(store: Store, site: Site) -> Iterator[str]:
    where = {"site": site.id, "settled": True, "gain": {"$in": ["thread", "pager", "fold"]}}
    for lead in store.find(Lead, where, limit=1):
        yield (
            f"links such as {lead.url} lead to posts that are not stored, and fit no pattern. "
            "Give `pattern`, or add their folder as another site"
        )


def _lost_later_pages(store: Store, site: Site) -> Iterator[str]:
    """Only a link leads to a second page, so it should be there."""
    for kind in ("thread", "listing"):
        second: dict[str, object] = {"site": site.id, "kind": kind, "number": 2}
        never_read = {"status": {"$in": ["missing", "forbidden"]}, "changed_at": None}
        lost = store.count(Page, second | never_read)
        if lost and lost >= LOST_LATER_PAGES * (
            lost + store.count(Page, second | {"status": "present"})
        ):
            page = store.find(Page, second | never_read, limit=1)[0]
            yield (
                f"the second page of {lost} {kind}s cannot be had: {page.url}: {page.detail}. "
                "Later pages may need a login or `render=always`"
            )


def _failed_listings(store: Store, site: Site) -> Iterator[str]:
    where = {"site": site.id, "kind": "listing", "status": "failed", "changed_at": None}
    for page in store.find(Page, where | {"number": {"$gt": 1}}, limit=1):
        yield f"the listing {page.url} could not be read: {page.detail}. It is tried again"


def _unread_threads(store: Store, site: Site, survey: Survey) -> Iterator[str]:
    threads = {"site": site.id, "kind": "thread"}
    present = store.count(Page, threads | {"status": "present"})
    failed = threads | {"status": "failed"}
    unfit = failed | {"detail": UNFIT, "listed_on": {"$ne": None}}
    survey.misread += [url for (url,) in store.values(Page, ["url"], unfit, limit=MISREAD_EXAMPLES)]
    if (count := store.count(Page, failed)) >= max(FEWEST_CASES, FAILED_PAGES * present):
        page = store.find(Page, failed, limit=1)[0]
        yield (
            f"{count} of {count + present} thread pages failed, such as {page.url}: {page.detail}. "
            "The next crawl tries them again"
        )
    closed = {"status": {"$in": ["missing", "forbidden"]}, "listed_on": {"$ne": None}}
    closed_threads = threads | closed | {"changed_at": None}
    if (count := store.count(Page, closed_threads)) >= max(FEWEST_CASES, CLOSED_THREADS * present):
        page = store.find(Page, closed_threads, limit=1)[0]
        yield (
            f"{count} threads are listed but cannot be read, such as {page.url}: {page.detail}. "
            "They may need a login"
        )


def _bare_posts(store: Store, site: Site, survey: Survey) -> Iterator[str]:
    where = {"site": site.id, "thread_id": {"$ne": None}}
    fields = ["url", "author", "title", "posted_at"]
    posts = store.values(Post, fields, where, order=["-first_seen"], limit=SAMPLED_POSTS)
    unnamed = [url for url, author, title, _ in posts if not author or _is_subject(author, title)]
    undated = [url for url, _, _, posted_at in posts if posted_at is None]
    for name, bare in (("author", unnamed), ("date", undated)):
        if len(bare) >= max(FEWEST_CASES, BARE_POSTS * len(posts)):
            pages = dict.fromkeys(url.partition("#")[0] for url in bare)
            survey.misread += list(pages)[:MISREAD_EXAMPLES]
            yield (
                f"{len(bare)} of {len(posts)} posts have no {name}, such as {bare[0]}. "
                f"Give `{name}_selector`"
            )


def _is_subject(author: str, title: str | None) -> bool:
    """A thread's title is sometimes taken for a name, with or without "Re:"."""
    return bool(title and " " in title and author.endswith(title))
