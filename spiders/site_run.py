"""One leased site in a running spider: it carries out the crawl loop's steps with Scrapy."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from sentinel.errors import SiteTrouble
from sentinel.job.context import SiteContext
from sentinel.job.job import Job
from sentinel.job.meta import GUESSED, POLL, SITE, START, VALIDATORS
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.crawl import leases
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.crawl.loop import CrawlLoop, teach
from sentinel.services.crawl.scheduling import MakeScheduler
from sentinel.services.discovery.learner import StructureLearner
from sentinel.services.parsing.reader import failed_visit
from sentinel.spiders.page_reader import PageReader
from sentinel.store import Store

# Redirects are Scrapy's to follow; Sentinel judges every other status itself.
JUDGED = frozenset(range(100, 1000)) - {301, 302, 303, 307, 308}


@dataclass(frozen=True, slots=True)
class Turn:
    """What the store's thread answers when it is asked for work."""

    # Each with the `meta` for its request.
    pages: list[tuple[Page, dict[str, object]]]
    snapshot: Site
    counts: Counter[str]
    in_trouble: bool


class SiteRun:
    def __init__(self, job: Job, site: Site) -> None:
        self.job = job
        self.id = site.id
        self.context = SiteContext(site, job.store_thread, job.crawler.stats)
        self.stopping = False
        self._reader = PageReader(job, self.context)
        self._engine = job.crawler.engine
        # Responses from learning, which the crawl need not fetch again.
        self._samples: dict[str, Fetched | None] = {}
        self._window = 2 * job.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 16
        job.named_hosts.add(urlsplit(site.url).hostname or "")

    def wake(self) -> None:
        self.context.woken.set()

    def stop(self) -> None:
        self.stopping = True
        self.wake()

    async def sleep_until(self, moment: datetime) -> None:
        """Or until woken."""
        with suppress(TimeoutError):
            async with asyncio.timeout((moment - utc_now()).total_seconds()):
                await self.context.woken.wait()
        self.context.woken.clear()

    async def crawl(
        self, make_scheduler: MakeScheduler, *, everything: bool = False, wait: bool = False
    ) -> None:
        """Until the queue is empty or, with `wait`, until `stopping`.

        Raises SiteTrouble, after recording it.
        """
        loop = await self.job.in_store(CrawlLoop, self.context.site, make_scheduler, utc_now)
        steps = loop.steps(everything=everything)
        while step := await self._while_leased(lambda: next(steps, None)):
            if isinstance(step, Crawl):
                await self._serve(step, wait)
                continue
            try:
                await self.learn(step)
            except SiteTrouble as trouble:
                await self.job.on_store_thread(loop.give_up, trouble)

    async def learn(self, learner: StructureLearner) -> None:
        answers: dict[str, Fetched | None] = {}
        while urls := await self.job.learn(teach, learner, answers):
            linked = {learner.site.url, *await self.job.learn(_linked_addresses, learner)}
            samples = (self._sample(learner.site, url, guessed=url not in linked) for url in urls)
            fetched = await asyncio.gather(*samples)
            answers = dict(zip(urls, fetched, strict=True))
        self._samples = learner.sample.responses

    async def store_without_posts(self, visit: Visit) -> None:
        """Finish a visit that has not reached the store. Its next visit reads the page afresh."""
        if self.context.pending.get(visit.page.id) is visit.page and not self.job.failures.failed:
            visit.changes, visit.findings = Changes(doubts=visit.page.doubts), []
            visit.content_hash, visit.validators = None, {}
            await self.context.commit(visit)

    async def _while_leased[T](self, work: Callable[[], T]) -> T | None:
        """Run it on the store's thread or, if another job has taken the site, stop."""

        def guarded(store: Store) -> tuple[bool, T | None]:
            is_held = leases.is_still_held(store, self.context.site, utc_now())
            return is_held, work() if is_held else None

        is_held, result = await self.job.in_store(guarded)
        self.stopping |= not is_held
        return result

    async def _sample(self, site: Site, url: str, *, guessed: bool) -> Fetched | None:
        try:
            request = _request(site, url)
            request.meta[GUESSED] = guessed
            response = await self._engine.download_async(request)
        except DownloadCancelledError:
            raise
        except Exception as error:
            self._check_running()
            if url == site.url or (isinstance(error, SiteTrouble) and error.health != "login"):
                raise _trouble(error, url) from error
            return None
        fetched = await self._reader.decode(response)
        try:
            await self._reader.try_sample(fetched)
        except SiteTrouble:
            if url == site.url:
                raise
            return None
        return fetched

    async def _serve(self, crawl: Crawl, wait: bool) -> None:
        context = self.context
        context.crawl = crawl
        while True:
            context.woken.clear()
            # The store's thread may finish a visit at any time, with follow-ups that the turn
            # below has not seen. So the crawl is over only if none was pending before it.
            pending, turn = len(context.pending), None
            # Taking pages in batches saves queries.
            if not self.stopping and (room := self._window - pending) * 2 >= self._window:
                turn = await self._take_turn(crawl, room)
            if (turn and turn.pages) or context.woken.is_set():
                continue
            if pending:
                await context.woken.wait()
            elif not wait or turn is None or turn.in_trouble:
                return
            else:
                self._samples.clear()
                await self.sleep_until(turn.snapshot.next_visit or utc_now())

    async def _take_turn(self, crawl: Crawl, room: int) -> Turn | None:
        if turn := await self._while_leased(lambda: _next_turn(crawl, room)):
            self.context.snapshot = turn.snapshot
            self.context.count(turn.counts)
            for page, meta in turn.pages:
                await self._hand_over(await self._work_for(page, meta), page)
        return turn

    async def _hand_over(self, work: Request | Visit, page: Page) -> None:
        self._check_running()
        self.context.pending[page.id] = page
        if isinstance(work, Request):
            self._engine.crawl(work)
        else:
            await self._engine.scraper.start_itemproc_async(work, response=None)

    def _check_running(self) -> None:
        if not self._engine.running:
            raise DownloadCancelledError("The crawl is stopping")

    async def _work_for(self, page: Page, meta: dict[str, object]) -> Request | Visit:
        if fetched := self._samples.pop(page.url, None):
            return await self._reader.read(page, fetched)
        try:
            request = _request(
                self.context.snapshot,
                page.url,
                callback=self._on_response,
                errback=self._on_failure,
                cb_kwargs={"page": page},
            )
        except ValueError as error:
            return _refused(page, IgnoreRequest(f"Not a valid address: {error}"))
        request.meta.update(meta | {GUESSED: _is_guessed(page)})
        return request

    async def _on_response(self, response: Response, page: Page) -> AsyncIterator[Visit]:
        visit = await self._reader.read(page, response, is_poll=response.meta[POLL])
        yield visit

    def _on_failure(self, failure: Failure) -> Iterator[Visit]:
        error, page = failure.value, failure.request.cb_kwargs["page"]  # type: ignore[attr-defined]
        if error is not None and not isinstance(error, DownloadCancelledError):
            yield _refused(page, error)


def _next_turn(crawl: Crawl, room: int) -> Turn:
    pages: list[tuple[Page, dict[str, object]]] = [
        (page, {VALIDATORS: crawl.validators(page), POLL: crawl.is_poll(page)})
        for page in crawl.next_pages(room, utc_now())
    ]
    in_trouble = crawl.watchdog.trouble is not None
    return Turn(pages, crawl.site.snapshot(), crawl.tally.report(), in_trouble)


def _linked_addresses(learner: StructureLearner) -> list[str]:
    sample = learner.sample
    return [link.url for url in sample.consulted for link in sample.links(url)]


def _is_guessed(page: Page) -> bool:
    is_counted = page.kind == "thread" and page.number == 1 and not page.listed_on
    return page.kind == "probe" or (is_counted and not page.changed_at)


def _request(site: Site, url: str, **options: Any) -> Request:
    meta = {SITE: site.config, START: url == site.url, "handle_httpstatus_list": JUDGED}
    return Request(url, dont_filter=True, meta=meta, **options)


def _refused(page: Page, error: BaseException) -> Visit:
    visit = failed_visit(page, _trouble(error), utc_now())
    if isinstance(error, IgnoreRequest):
        visit.status, visit.limited = "skipped", page.kind != "feed"
    return visit


def _trouble(error: BaseException, url: str | None = None) -> SiteTrouble:
    if isinstance(error, SiteTrouble):
        return error
    cause = str(error) or type(error).__name__
    health = "blocked" if isinstance(error, IgnoreRequest) else "outage"
    return SiteTrouble(health, f"{url}: {cause}" if url else cause)  # type: ignore[arg-type]
