"""One leased site in a running spider: its learning, its requests and its lease."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NoReturn
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from sentinel.errors import SentinelError, SiteTrouble
from sentinel.job.job import Job
from sentinel.job.responses import to_fetched
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.crawl import leases
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.discovery.adoption import adopt_layout, needs_learning
from sentinel.services.discovery.learner import StructureLearner
from sentinel.services.parsing.reader import failed_visit, read_visit, set_aside
from sentinel.services.sites.access import has_login
from sentinel.services.sites.health import set_health
from sentinel.store import Store
from sentinel.strategy.urls import host_of

logger = logging.getLogger(__name__)

MakeCrawl = Callable[[Store, Site, datetime, Counter[str]], Crawl]
# Redirects are Scrapy's to follow; Sentinel judges every other status itself.
JUDGED = frozenset(range(100, 1000)) - {301, 302, 303, 307, 308}
IDLE_LOOK = timedelta(seconds=2)
LOST = (
    "A page never reached the store. Middlewares and pipelines must pass on Sentinel's requests "
    "and visits, and ITEM_PIPELINES must include sentinel.pipelines.storage.StoragePipeline"
)


class SiteRun:
    def __init__(self, job: Job, site: Site) -> None:
        self.job = job
        self.site = site
        self.stopping = False
        self._woken = asyncio.Event()
        # Responses from learning, which the crawl need not fetch again.
        self._samples: dict[str, Fetched | None] = {}
        self._window = 2 * job.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 16
        job.named_hosts.add(urlsplit(site.url).hostname or "")

    def wake(self) -> None:
        """Look for work again, as after a visit was stored."""
        self._woken.set()

    async def sleep_until(self, moment: datetime) -> None:
        """Or until woken."""
        await self._is_woken_within(moment - utc_now())
        self._woken.clear()

    async def crawl(
        self, make_crawl: MakeCrawl, *, everything: bool = False, wait: bool = False
    ) -> AsyncIterator[Request | Visit]:
        """Requests until the queue is empty or, with `wait`, until `stopping`.

        Raises SiteTrouble, after recording it.
        """
        await self.load_scorer()
        learnt = await self.job.in_store(needs_learning, self.site)
        if learnt:
            await self._learn_and_adopt()
        while True:
            crawl = await self.job.in_store(make_crawl, self.site, utc_now(), self.job.counts)
            self.job.crawls[self.site.id] = crawl
            await self._while_leased(lambda _: crawl.begin(everything=everything))  # noqa: B023
            async for work in self._serve(crawl, wait):
                yield work
            if (trouble := crawl.watchdog.trouble) is None:
                return
            await self._while_leased(lambda _: crawl.roll_back())  # noqa: B023
            fresh = learnt and not crawl.watchdog.last_read
            if trouble.health != "redesign" or self.site.kind != "forum" or fresh:
                await self._give_up(trouble)
            logger.warning(
                "%s seems to have changed (%s); learning it again", self.site.id, trouble
            )
            await self._learn_and_adopt()
            learnt, everything = True, False

    async def learn(self) -> StructureLearner:
        learner = StructureLearner(
            self.site, has_login=await self.job.in_store(has_login, self.site.id)
        )
        while urls := await self.job.analyse(learner.wanted):
            answers = await asyncio.gather(*map(self._sample, urls))
            learner.sample.responses |= zip(urls, answers, strict=True)
        return learner

    async def load_scorer(self) -> None:
        load, topics = self.job.shared_scorers.load, self.site.options.topics
        self.job.scorers[self.site.id] = await self.job.in_store(load, topics)

    async def store_without_posts(self, visit: Visit) -> None:
        """Finish a visit that has not reached the store. Its next visit reads the page afresh."""
        in_flight = self.job.crawls[self.site.id].frontier.in_flight
        if in_flight.get(visit.page.id) is visit.page and not self.job.failed:
            visit.changes, visit.findings = Changes(doubts=visit.page.doubts), []
            visit.content_hash, visit.validators = None, {}
            await self.job.commit(visit)

    async def _while_leased[T](self, work: Callable[[Store], T]) -> T | None:
        """Run it on the store's thread or, if another job has taken the site, stop."""

        def guarded(store: Store) -> T | None:
            if leases.is_still_held(store, self.site, utc_now()):
                return work(store)
            self.stopping = True
            return None

        return await self.job.in_store(guarded)

    async def _save_notes(self) -> None:
        """Without waiting for the lease's renewal, for what a kill must not lose."""
        site = self.site
        await self.job.in_store(lambda store: leases.renew(store, site, site.leased_until))

    async def _learn_and_adopt(self) -> None:
        try:
            learner = await self.learn()
            await self._while_leased(lambda store: adopt_layout(store, self.site, learner.layout))
        except SiteTrouble as trouble:
            await self._give_up(trouble)
        await self._save_notes()
        self._samples = learner.sample.responses
        logger.info("Learnt %s from %d pages: %s", self.site.id, len(self._samples), learner.layout)

    async def _give_up(self, trouble: SiteTrouble) -> NoReturn:
        await self.job.in_store(set_health, self.site, trouble.health, str(trouble), utc_now())
        raise trouble

    async def _sample(self, url: str) -> Fetched | None:
        is_start = url == self.site.url
        try:
            response = await self.job.crawler.engine.download_async(self._request(url))
        except DownloadCancelledError:
            raise
        except Exception as error:
            if is_start or (isinstance(error, SiteTrouble) and error.health != "login"):
                raise _trouble(error, url) from error
            return None
        return self._received(response)

    async def _serve(self, crawl: Crawl, wait: bool) -> AsyncIterator[Request | Visit]:
        in_flight, crawled_at = crawl.frontier.in_flight, self.site.crawled_at
        while True:
            self._woken.clear()
            # The store's thread may finish a visit at any time, with follow-ups that the lease
            # below has not seen. So the crawl is over only if none was in flight before it.
            flying = len(in_flight)
            pages = []
            # Leasing in batches saves queries.
            if not self.stopping and (room := self._window - flying) * 2 >= self._window:
                pages = await self._while_leased(lambda _: crawl.lease(room, utc_now())) or []
            if crawled_at != self.site.crawled_at:  # From now on, findings raise alerts.
                crawled_at = self.site.crawled_at
                await self._save_notes()
            for page in pages:
                yield await self._work_for(page, crawl)
            if pages or self._woken.is_set():
                continue
            if flying:
                await self._wait_for_visit()
            elif not wait or self.stopping or crawl.watchdog.trouble:
                return
            else:
                self._samples.clear()
                await self.sleep_until(self.site.next_visit or utc_now())

    async def _wait_for_visit(self) -> None:
        """If Scrapy has nothing left to do, no visit will come."""
        engine, idle_looks = self.job.crawler.engine, 0
        while not await self._is_woken_within(IDLE_LOOK):
            slot, scheduler = engine.scraper.slot, engine.scheduler
            assert slot is not None and scheduler is not None
            busy = engine.downloader.active or scheduler.has_pending_requests()
            idle_looks = 0 if busy or not slot.is_idle() else idle_looks + 1
            if idle_looks == 2:
                self.job.fail(SentinelError(LOST))

    async def _is_woken_within(self, time: timedelta) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(time.total_seconds()):
                await self._woken.wait()
        return self._woken.is_set()

    async def _work_for(self, page: Page, crawl: Crawl) -> Request | Visit:
        if fetched := self._samples.pop(page.url, None):
            return await self._read(page, lambda: fetched)
        try:
            request = self._request(
                page.url,
                callback=self._on_response,
                errback=self._on_failure,
                cb_kwargs={"page": page},
            )
        except ValueError as error:
            return _refused(page, IgnoreRequest(f"Not a valid address: {error}"))
        request.meta["validators"] = crawl.validators(page)
        return request

    def _request(self, url: str, **options: Any) -> Request:
        meta = {"site": self.site, "start": url == self.site.url, "handle_httpstatus_list": JUDGED}
        return Request(url, dont_filter=True, meta=meta, **options)

    def _received(self, response: Response) -> Fetched:
        if response.meta["start"] and (host := host_of(response.url)) not in self.site.hosts:
            self.site.hosts.append(host)
        return to_fetched(response)

    async def _on_response(self, response: Response, page: Page) -> AsyncIterator[Visit]:
        visit = await self._read(page, lambda: self._received(response))
        yield visit

    def _on_failure(self, failure: Failure) -> Iterator[Visit]:
        error, page = failure.value, failure.request.cb_kwargs["page"]  # type: ignore[attr-defined]
        if error is not None and not isinstance(error, DownloadCancelledError):
            yield _refused(page, error)

    async def _read(self, page: Page, fetched: Callable[[], Fetched]) -> Visit:
        try:
            return await self.job.analyse(lambda: read_visit(self.site, page, fetched()))
        except Exception as error:  # noqa: BLE001
            visit = Visit(page=page, url=page.url, at=utc_now(), status="failed")
            set_aside(visit, error)
            return visit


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
