"""The crawl of one leased site: what to fetch next, and recording what came of it."""

import logging
from collections import Counter
from datetime import datetime, timedelta
from urllib.parse import urljoin
from zlib import crc32

from sentinel.model.findings import Finding
from sentinel.model.pages import Page, PageKind, holds_posts
from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.alerts.outbox import queue_alert
from sentinel.services.crawl import deletions
from sentinel.services.crawl.counting import Counting
from sentinel.services.crawl.follow_ups import FollowUps
from sentinel.services.crawl.frontier import CANARY, CONFIRM, SIGNALLED, SOURCE, Frontier
from sentinel.services.crawl.shortfall import NO_POSTS, find_shortfall
from sentinel.services.crawl.watchdog import CONTROLS, NO_REPLIES, Watchdog
from sentinel.services.findings.removal import discard_posts
from sentinel.services.ingest.steps import store_changes
from sentinel.services.parsing.posts import reading_digest
from sentinel.services.sites.health import set_health
from sentinel.store import Store, Where
from sentinel.strategy.ids import REACH
from sentinel.strategy.schedule import note_changes, reschedule
from sentinel.strategy.urls import base_path, page_key

logger = logging.getLogger(__name__)

# How far past the highest thread an update counts; a first or whole crawl goes further.
UPDATE_REACH = 15
# One conditional request in this many is sent plainly, to check the server's honesty.
AUDIT_EVERY = 4
DELAY_SMOOTHING = 0.1


class Crawl:
    """Fetches what is queued until nothing is. Use it from the store's thread."""

    def __init__(
        self,
        store: Store,
        site: Site,
        now: datetime,
        totals: Counter[str],
        limit: int | None = None,
    ) -> None:
        self.store = store
        self.site = site
        self.frontier = Frontier(store, site, now)
        self.follow_ups = FollowUps(self.frontier)
        self.counting = Counting(self.frontier)
        self.watchdog = Watchdog(self.frontier)
        self._totals = totals
        self._reading = reading_digest(site)
        self._knew_not_found = site.progress.not_found is not None
        # Whether a visit since the health was last judged may bear on it.
        self._has_news = True
        self._has_warned = False
        self._begun = 0
        self._limit = limit
        self._last_looked = site.last_success

    def begin(self, *, everything: bool = False) -> None:
        """Queue the pages that tell what is new, and those that failed before."""
        site, frontier = self.site, self.frontier
        kind: PageKind = "listing" if site.layout and site.layout.pattern else "page"
        options = site.options
        bounds = repr(
            (options.max_age, options.max_pages, options.max_size, site.progress.learnt_with)
        ) + (options.timezone or "")
        everything = everything or site.progress.bounds not in {"", bounds}
        start = frontier.page(kind, "" if kind == "listing" else page_key(site.url), site.url)
        sources = [start]
        if not (site.layout and site.layout.strategy == "ids"):
            indexes = (urljoin(site.url, name) for name in ("/robots.txt", "/sitemap.xml"))
            sources += [frontier.page("feed", url, url, depth=1) for url in indexes]
        if kind == "page" and site.progress.not_found is None:
            absent = urljoin(site.url, f"{base_path(site.url)}/no-such-page-{digest(site.id)[:8]}")
            sources.append(frontier.page("probe", absent, absent, depth=1))
        for source in sources:
            source.priority = SOURCE
        with self.store.batch():
            self.store.add(sources)
            if everything:
                revisit_all(self.store, site)
            for retried in ("thread", "page", "listing", "feed"):
                frontier.requeue_all({"kind": retried, "status": "failed", "priority": None}, 0)
            self._queue_unsignalled()
            self.store.update(
                Page, {"id": start.id}, {"url": site.url, "depth": 0, "priority": SOURCE}
            )
        site.progress.bounds = bounds
        thorough = everything or not site.crawled_at
        with self.store.batch():
            self.counting.plan(REACH if thorough else UPDATE_REACH, probe_gaps=thorough)

    def lease(self, room: int, now: datetime) -> list[Page]:
        """Up to `room` pages to fetch now. None, with none in flight, ends the crawl."""
        while self.watchdog.trouble is None:
            pages = self._choose(room, now)
            admitted = [page for page in pages if self._admit(page)]
            self.frontier.take(admitted)
            if admitted or (not pages and (self.frontier.in_flight or not self._on_idle(now))):
                return admitted
        return []

    def validators(self, page: Page) -> dict[str, str]:
        """The headers that make the page's request conditional, if it should be."""
        audit = (page.visits + crc32(page.id.encode())) % AUDIT_EVERY == 0
        trusted = self.site.progress.honest_validators and page.content_hash and not page.doubts
        trusted = trusted and page.reading == self._reading
        return page.validators if trusted and not audit else {}

    def commit(self, visit: Visit) -> None:
        """Store a visit. Every write has a fixed key and the page's comes last, so a repeat
        after a crash is harmless.
        """
        site, page = self.site, visit.page
        if page.kind == "probe":
            site.progress.not_found = visit.answer
            self.frontier.forget(page)
            return
        with self.store.batch():
            store_changes(
                self.store,
                visit.changes,
                visit.findings,
                topics=site.options.topics,
                fetched=visit.fetched,
                alert=site.crawled_at is not None or page.priority == SIGNALLED,
            )
            self._undo(visit.changes)
            self.watchdog.observe(visit)
            if visit.changes.vanished:
                deletions.note_vanished(self.frontier, visit)
            leads_on = visit.status == "present" or visit.next_url is not None
            leads_on = leads_on or self.follow_ups.lists_news(visit)
            moved = self.follow_ups.queue(visit) if leads_on else 0
            self.counting.observe(visit)
            if self.frontier.overflowed:
                self.frontier.overflowed, visit.limited = False, True
                visit.detail = f"the site has reached max_size, {site.options.max_size} pages"
            self._audit(visit)
            again = CONFIRM if visit.changes.confirm else None
            self._update_page(visit, moved)
            self.frontier.finish(page, again)
        self._count(visit)

    def roll_back(self) -> None:
        """After trouble, doubt all that the site has said since it last showed content."""
        with self.store.batch():
            suspects = {"id": {"$in": list(self.watchdog.suspects)}}
            self.store.update(
                Page,
                suspects,
                {"status": "failed", "doubts": {}, "content_hash": None, "priority": None},
            )
            deletions.withdraw(self.frontier)
            for answer in self.watchdog.answers.values():
                self.watchdog.repeats.condemn(answer, retry=False)
            self.frontier.requeue_all({"priority": CANARY}, CONFIRM)
        self._doubt_not_found()

    def _doubt_not_found(self) -> None:
        """A wall answers for an address that does not exist, too."""
        if not self._knew_not_found:
            self.site.progress.not_found = None

    def _undo(self, changes: Changes) -> None:
        if changes.withdrawn:
            self.store.delete(Revision, {"id": {"$in": changes.withdrawn}})
        discard_posts(self.store, changes.discarded)
        if changes.walled:
            again: Where = {"content_hash": None, "doubts": {}, "priority": 0}
            self.store.update(Page, {"id": {"$in": list(changes.walled)}}, again)

    def _queue_unsignalled(self) -> None:
        for kind in ("listing", "feed"):
            for status in ("present", "missing")[: 2 if kind == "listing" else 1]:
                where = {"kind": kind, "status": status, "number": 1, "signalled": False}
                self.frontier.requeue_all(where, SOURCE)
        # Without listings, the pages that the start page links to stand in for them.
        hubs = {"kind": "page", "status": "present", "depth": 1, "signalled": False}
        self.frontier.requeue_all(hubs, 0)

    def _choose(self, room: int, now: datetime) -> list[Page]:
        if self._limit is None:
            return self.frontier.queued(room)
        begun = sum(map(_begins_content, self.frontier.in_flight.values()))
        if (left := self._limit - self._begun - begun) > 0:
            return self.frontier.queued(min(room, left))
        return self.frontier.queued(room, where={"kind": "thread", "number": {"$gt": 1}})

    def _admit(self, page: Page) -> bool:
        """A trap may have shown itself since the page was queued."""
        if (
            page.kind != "page"
            or page.fetched_at
            or self.follow_ups.traps.admits(page.url, page.depth)
        ):
            return True
        page.status, page.detail = "skipped", "pages like it had nothing new"
        self.frontier.finish(page, None)
        self._add("limited")
        return False

    def _on_idle(self, now: datetime) -> bool:
        """Do what waits for an empty queue. True if that may have queued more."""
        if self._limit is not None and self._begun >= self._limit:
            return self._succeed(now, complete=False)
        return self.counting.go_on() or self._settle(now) or self._succeed(now, complete=True)

    def _settle(self, now: datetime) -> bool:
        watchdog = self.watchdog
        vanished = deletions.unsettled(self.frontier)
        stripped = deletions.stripped_since(self.frontier, vanished)
        # A wall may hide nothing but the replies.
        unproven = [
            at for at in stripped if not watchdog.replies_read or watchdog.replies_read < at
        ]
        if watchdog.suspects or unproven or (vanished and not watchdog.last_read):
            if watchdog.check() or watchdog.trouble:
                return watchdog.trouble is None
            if len(unproven) >= CONTROLS:
                watchdog.trouble = NO_REPLIES
                return False
        if watchdog.repeats.look_again():
            return True
        if vanished and watchdog.last_read:
            deleted = deletions.settle(self.frontier, vanished, watchdog.last_read, now)
            self._add("deleted", deleted)
            return deleted == deletions.SETTLED_AT_ONCE
        return False

    def _succeed(self, now: datetime, *, complete: bool) -> bool:
        site = self.site
        if self.watchdog.trouble:
            return False
        if self._has_news or site.health != "ok":
            self._judge_health(now)
        self._last_looked = site.last_success
        if complete and site.crawled_at is None:
            posts = self.store.count(Post, {"site": site.id})
            findings = self.store.count(Finding, {"site": site.id, "flagged": True})
            body = f"Posts stored: {posts}. Findings to review: {findings}."
            queue_alert(
                self.store, f"{site.id}|crawled", f"First crawl of {site.id}", body, url=site.url
            )
            site.crawled_at = now
        return False

    def _judge_health(self, now: datetime) -> None:
        site, shortfall = self.site, find_shortfall(self.store, self.site)
        if shortfall:
            self._doubt_not_found()
            if shortfall == NO_POSTS[site.kind]:
                self._note_problem(now, site.url, shortfall)
            if shortfall != site.health_detail or not self._has_warned:
                logger.warning("%s is incomplete: %s", site.id, shortfall)
        set_health(self.store, site, "incomplete" if shortfall else "ok", shortfall, now)
        self._has_news, self._has_warned = False, True
        self._knew_not_found = site.progress.not_found is not None

    def _audit(self, visit: Visit) -> None:
        page = visit.page
        changed = visit.status == "present" and page.content_hash not in {None, visit.content_hash}
        changed = changed and page.reading == self._reading
        if changed and page.validators and visit.validators == page.validators:
            self.site.progress.honest_validators = False
            self.store.update(Page, {"id": page.id}, {"validators": {}})
            self.frontier.requeue_all({"kind": "page", "status": "present", "priority": None}, 0)

    def _update_page(self, visit: Visit, moved: int) -> None:
        page, changes = visit.page, visit.changes
        failed_before = page.status == "failed"
        if visit.status == "present":
            posts_changed = bool(changes.new or changes.revisions or changes.vanished)
            note_changes(page, int(posts_changed) if holds_posts(page) else moved, visit.at)
            if posts_changed or moved or not page.changed_at:
                page.changed_at = visit.at
            if holds_posts(page):
                page.sensitivity = self._sensitivity(visit)
            page.signalled = _is_announced(visit) if page.kind == "listing" else bool(page.marks)
            page.url = visit.url if page.depth and not changes.held else page.url
            page.title = page.title if changes.held else visit.title
            if visit.posts and not changes.held:
                page.posts, page.newest_first = len(visit.posts), visit.newest_first
            if not changes.held:
                page.reading = self._reading
            page.validators = page.validators if visit.validators is None else visit.validators
        if visit.status != "failed" or visit.answer:
            # A text that is held is not yet the page's, for others to repeat.
            page.content_hash = None if changes.held else visit.content_hash
        if visit.validators is not None:
            page.answer = visit.answer.key if visit.answer else None
        page.status, page.detail, page.doubts = visit.status, visit.detail, changes.doubts
        reschedule(
            page, self.site.options, self.site.progress, visit.at, failed_before=failed_before
        )
        page.visits += 1
        page.fetched_at = visit.at

    def _sensitivity(self, visit: Visit) -> float:
        findings = visit.findings
        if visit.page.fetched_at or len(visit.changes.new) < len(visit.posts):
            # Rescoring and verdicts change the findings of unchanged posts.
            posts = self.store.values(Post, ["id"], {"page": visit.page.id})
            findings = self.store.find(Finding, {"post": {"$in": [key for (key,) in posts]}})
        return max(
            (f.score for f in findings if f.flagged and f.verdict != "rejected"), default=0.0
        )

    def _count(self, visit: Visit) -> None:
        site = self.site
        self._add(visit.status)
        self._has_news |= visit.status != "present"
        self._add("limited", visit.limited)
        self._add("crashed", visit.crashed)
        if visit.status == "failed" or visit.limited:
            self._note_problem(visit.at, visit.url, visit.detail)
        self._add("posts", len(visit.changes.new))
        self._add("findings", sum(finding.flagged for finding in visit.findings))
        for revision in visit.changes.revisions:
            self._add(revision.change)
        if visit.status == "present":
            self._begun += _begins_content(visit.page) and bool(visit.changes.new)
            site.last_success = visit.at
        if site.crawled_at and self._last_looked:
            for post in visit.changes.new:
                # The forum's clock may be in another zone; the post came after the last look.
                posted = min(max(post.posted_at or self._last_looked, self._last_looked), visit.at)
                delay = (visit.at - posted) / timedelta(seconds=1)
                mean = site.progress.delay or delay
                site.progress.delay = mean + DELAY_SMOOTHING * (delay - mean)

    def _note_problem(self, at: datetime, url: str, detail: str | None) -> None:
        self.site.last_problem = f"{at:%Y-%m-%d %H:%M} {url}: {detail}"

    def _add(self, name: str, count: int = 1) -> None:
        if count:
            self._totals[name] += count
            self.site.counts[name] = self.site.counts.get(name, 0) + count


def revisit_all(store: Store, site: Site) -> None:
    store.update(Page, {"site": site.id, "priority": None, "queue": {"$ne": None}}, {"priority": 0})


def _is_announced(visit: Visit) -> bool:
    """Whether the page above a listing gave the time of its latest post about rightly."""
    announced = visit.page.announced_at
    latest = max((entry.active_at for entry in visit.entries if entry.active_at), default=None)
    if announced is None or latest is None or not visit.page.depth:
        return False
    return abs(latest - announced) <= max(timedelta(days=1), (visit.at - latest) / 2)


def _begins_content(page: Page) -> bool:
    return holds_posts(page) and page.number == 1
