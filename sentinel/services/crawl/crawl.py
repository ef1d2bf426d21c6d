"""The crawl of one leased site: what to fetch next, and recording what came of it."""

from datetime import datetime, timedelta
from urllib.parse import urljoin
from zlib import crc32

from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding
from sentinel.model.pages import Page, PageKind, holds_posts
from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.crawl import deletions
from sentinel.services.crawl.counting import Counting
from sentinel.services.crawl.frontier import CANARY, CONFIRM, SIGNALLED, SOURCE, Frontier
from sentinel.services.crawl.poll_cache import LIFETIME
from sentinel.services.crawl.scheduling import MakeScheduler, OneOffScheduler
from sentinel.services.crawl.settlement import Settlement
from sentinel.services.crawl.tally import Tally
from sentinel.services.crawl.watchdog import Watchdog
from sentinel.services.findings.late_evidence import complete_evidence
from sentinel.services.findings.removal import discard_posts
from sentinel.services.ingest.steps import store_changes
from sentinel.services.parsing.posts import reading_digest
from sentinel.services.sites.first_crawl import LOWEST_SIGNAL
from sentinel.store import Store, Where
from sentinel.strategy.ids import REACH
from sentinel.strategy.schedule import note_changes, reschedule
from sentinel.strategy.urls import base_path, host_of, page_key

# How far past the highest thread an update counts; a first or whole crawl goes further.
UPDATE_REACH = 15
# One conditional request in this many is sent plainly, to check the server's honesty.
AUDIT_EVERY = 4


class Crawl:
    """Hands out what its scheduler chooses, and commits each visit. For the store's thread."""

    def __init__(
        self,
        store: Store,
        site: Site,
        now: datetime,
        make_scheduler: MakeScheduler = OneOffScheduler,
    ) -> None:
        self.store = store
        self.site = site
        self.frontier = Frontier(store, site, now)
        self.counting = Counting(self.frontier)
        self.watchdog = Watchdog(self.frontier)
        self.tally = Tally(site)
        self.settlement = Settlement(self.frontier, self.counting, self.watchdog, self.tally)
        self.scheduler = make_scheduler(self.frontier, self.settlement)
        self.follow_ups = self.scheduler.follow_ups
        self._reading = reading_digest(site)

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
            self.scheduler.queue_unsignalled()
            self.store.update(
                Page, {"id": start.id}, {"url": site.url, "depth": 0, "priority": SOURCE}
            )
        site.progress.bounds = bounds
        thorough = everything or not site.crawled_at
        with self.store.batch():
            self.counting.plan(REACH if thorough else UPDATE_REACH, probe_gaps=thorough)
        self.scheduler.begin()

    def next_pages(self, room: int, now: datetime) -> list[Page]:
        """Up to `room` pages to fetch now. None, with none in flight, ends the crawl."""
        while self.watchdog.trouble is None:
            pages = self.scheduler.choose(room, now)
            admitted = [page for page in pages if self._admit(page)]
            self.frontier.take(admitted)
            if admitted:
                return admitted
            if not pages and (self.frontier.in_flight or not self.scheduler.on_idle(now)):
                break
        return []

    def validators(self, page: Page) -> dict[str, str]:
        """The headers that make the page's request conditional, if it should be."""
        audit = (page.visits + crc32(page.id.encode())) % AUDIT_EVERY == 0
        trusted = self.site.progress.honest_validators and self._is_settled(page)
        return page.validators if trusted and not audit else {}

    def is_poll(self, page: Page) -> bool:
        """Whether it is one of the monitor's frequent looks, and nothing has signalled a change."""
        due, last = page.next_visit, page.fetched_at
        is_frequent = due is not None and last is not None and due - last < LIFETIME / 2
        return page.priority is None and is_frequent and self._is_settled(page)

    def commit(self, visit: Visit) -> None:
        """Store a visit. Every write has a fixed key and the page's comes last, so a repeat
        after a crash is harmless.
        """
        page = visit.page
        was_present = page.status == "present"
        if visit.fetched:
            note_response(self.site, page.url, visit.fetched)
        if page.kind == "thread" and page.priority and page.priority < LOWEST_SIGNAL:
            self.site.progress.newest_id = max(self.site.progress.newest_id, page.priority)
        if page.kind == "probe":
            if self.site.layout and self.site.layout.pattern:
                self.settlement.audit.judge(visit)
            else:
                self.site.progress.not_found = visit.answer
            self.frontier.forget(page)
        else:
            self._write(visit)
            self.tally.observe(visit)
            self.settlement.observe(visit)
        self.scheduler.observe(visit, was_present=was_present)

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
        self.settlement.doubt_not_found()

    def _is_settled(self, page: Page) -> bool:
        """Whether the same page again would tell nothing new."""
        return bool(page.content_hash) and not page.doubts and page.reading == self._reading

    def _write(self, visit: Visit) -> None:
        site, page = self.site, visit.page
        with self.store.batch():
            store_changes(
                self.store,
                visit.changes,
                visit.findings,
                topics=site.options.topics,
                fetched=visit.fetched,
                alert=site.crawled_at is not None or page.priority == SIGNALLED,
            )
            complete_evidence(self.store, visit)
            self._undo(visit.changes)
            self.watchdog.observe(visit)
            if visit.changes.vanished:
                deletions.note_vanished(self.frontier, visit)
            leads_on = visit.status == "present" or visit.next_url is not None
            leads_on = leads_on or self.follow_ups.lists_news(visit)
            moved = self.follow_ups.queue(visit) if leads_on else 0
            self.counting.observe(visit)
            self.settlement.audit.note(visit)
            if self.frontier.overflowed:
                self.frontier.overflowed, visit.limited = False, True
                visit.detail = f"the site has reached max_size, {site.options.max_size} pages"
            self._audit(visit)
            again = CONFIRM if visit.changes.confirm else None
            self._update_page(visit, moved)
            self.frontier.finish(page, again)

    def _undo(self, changes: Changes) -> None:
        if changes.withdrawn:
            self.store.delete(Revision, {"id": {"$in": changes.withdrawn}})
        discard_posts(self.store, changes.discarded)
        if changes.walled:
            again: Where = {"content_hash": None, "doubts": {}, "priority": 0}
            self.store.update(Page, {"id": {"$in": list(changes.walled)}}, again)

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
        self.tally.add("limited")
        return False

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
            if page.kind != "listing":
                page.signalled = bool(page.marks)
            elif visit.validators is not None:
                page.signalled = _is_announced(visit)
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


def note_response(site: Site, asked_for: str, fetched: Fetched) -> None:
    """Keep what a response shows of the whole site: where it starts, and if it needs a browser."""
    if asked_for == site.url and (host := host_of(fetched.url)) not in site.hosts:
        site.hosts.append(host)
    site.rendered |= fetched.site_needs_browser


def revisit_all(store: Store, site: Site) -> None:
    store.update(Page, {"site": site.id, "priority": None, "queue": {"$ne": None}}, {"priority": 0})


def _is_announced(visit: Visit) -> bool:
    """Whether the page above a listing gave the time of its latest post about rightly."""
    announced = visit.page.announced_at
    latest = max((entry.active_at for entry in visit.entries if entry.active_at), default=None)
    if announced is None or latest is None or not visit.page.depth:
        return False
    return abs(latest - announced) <= max(timedelta(days=1), (visit.at - latest) / 2)
