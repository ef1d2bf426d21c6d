"""One leased site in a running spider: its learning, its requests and its lease."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from sentinel.errors import SiteTrouble
from sentinel.job import Job
from sentinel.job.responses import to_fetched
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.access import has_login
from sentinel.services.crawling.crawl import Crawl
from sentinel.services.health import set_health
from sentinel.services.layout.adoption import adopt_layout, needs_learning
from sentinel.services.layout.learner import Learner
from sentinel.services.visits.reader import failed_visit, read_visit, set_aside
from sentinel.store import Store
from sentinel.strategy.urls import host_of

logger = logging.getLogger(__name__)

MakeCrawl = Callable[[Store, Site, datetime, Counter[str]], Crawl]
# Redirects are Scrapy's to follow; Sentinel judges every other status itself.
JUDGED = frozenset(range(100, 1000)) - {301, 302, 303, 307, 308}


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
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), (moment - utc_now()).total_seconds())
        self._woken.clear()

    async def crawl(
        self, make_crawl: MakeCrawl, *, everything: bool = False, wait: bool = False
    ) -> AsyncIterator[Request | Visit]:
        """Requests until the queue is empty or, with `wait`, until `stopping`.

        Raises SiteTrouble, after recording it.
        """
        learnt = await self.job.in_store(needs_learning, self.site)
        if learnt:
            await self._learn_and_adopt()
        while True:
            crawl = await self.job.in_store(make_crawl, self.site, utc_now(), self.job.counts)
            self.job.crawls[self.site.id] = crawl
            await self.job.beside_store(crawl.begin, everything=everything)
            async for work in self._serve(crawl, wait):
                yield work
            if (trouble := crawl.watchdog.trouble) is None:
                return
            await self.job.beside_store(crawl.distrust)
            fresh = learnt and not crawl.watchdog.last_read
            if trouble.health != "redesign" or self.site.kind != "forum" or fresh:
                await self._give_up(trouble)
            logger.warning(
                "%s seems to have changed (%s); learning it again", self.site.id, trouble
            )
            await self._learn_and_adopt()
            learnt, everything = True, False

    async def learn(self) -> Learner:
        learner = Learner(self.site, has_login=await self.job.in_store(has_login, self.site.id))
        while urls := await self.job.analyse(learner.wanted):
            answers = await asyncio.gather(*map(self._sample, urls))
            learner.sample.responses |= zip(urls, answers, strict=True)
        return learner

    async def _learn_and_adopt(self) -> None:
        try:
            learner = await self.learn()
            await self.job.in_store(adopt_layout, self.site, learner.layout)
        except SiteTrouble as trouble:
            await self._give_up(trouble)
        self._samples = learner.sample.responses
        logger.info("Learnt %s from %d pages: %s", self.site.id, len(self._samples), learner.layout)

    async def _give_up(self, trouble: SiteTrouble) -> NoReturn:
        await self.job.in_store(set_health, self.site, trouble.health, str(trouble), utc_now())
        raise trouble

    async def _sample(self, url: str) -> Fetched | None:
        is_start = url == self.site.url
        try:
            response = await self.job.crawler.engine.download_async(self._request(url))
        except Exception as error:
            if is_start or (isinstance(error, SiteTrouble) and error.health != "login"):
                raise _trouble(error, url) from error
            return None
        return self._received(response)

    async def _serve(self, crawl: Crawl, wait: bool) -> AsyncIterator[Request | Visit]:
        in_flight = crawl.frontier.in_flight
        while True:
            self._woken.clear()
            pages = []
            # Leasing in batches saves queries.
            if not self.stopping and (room := self._window - len(in_flight)) * 2 >= self._window:
                pages = await self.job.beside_store(crawl.lease, room, utc_now())
            for page in pages:
                if fetched := self._samples.pop(page.url, None):
                    yield await self._read(page, fetched)
                else:
                    yield self._page_request(page, crawl)
            if pages or self._woken.is_set():
                continue
            if in_flight:
                await self._woken.wait()
            elif not wait or self.stopping or crawl.watchdog.trouble:
                return
            else:
                self._samples.clear()
                await self.sleep_until(self.site.next_visit or utc_now())

    def _request(self, url: str, **options: Any) -> Request:
        meta = {"site": self.site, "start": url == self.site.url, "handle_httpstatus_list": JUDGED}
        return Request(url, dont_filter=True, meta=meta, **options)

    def _page_request(self, page: Page, crawl: Crawl) -> Request:
        request = self._request(
            page.url, callback=self._on_response, errback=self._on_failure, cb_kwargs={"page": page}
        )
        request.meta["validators"] = crawl.validators(page)
        return request

    def _received(self, response: Response) -> Fetched:
        if response.meta["start"] and (host := host_of(response.url)) not in self.site.hosts:
            self.site.hosts.append(host)
        return to_fetched(response)

    async def _on_response(self, response: Response, page: Page) -> AsyncIterator[Visit]:
        visit = await self._read(page, self._received(response))
        visit.requests += response.meta.get("redirect_times", 0) + response.meta.get(
            "retry_times", 0
        )
        yield visit

    def _on_failure(self, failure: Failure) -> Iterator[Visit]:
        error, page = failure.value, failure.request.cb_kwargs["page"]  # type: ignore[attr-defined]
        if error is not None and not isinstance(error, DownloadCancelledError):
            visit = failed_visit(page, _trouble(error), utc_now())
            if isinstance(error, IgnoreRequest):
                visit.status, visit.limited = "skipped", visit.page.kind != "feed"
            yield visit

    async def _read(self, page: Page, fetched: Fetched) -> Visit:
        try:
            return await self.job.analyse(read_visit, self.site, page, fetched)
        except Exception as error:  # noqa: BLE001
            visit = Visit(page=page, url=page.url, at=fetched.fetched_at, status="failed")
            set_aside(visit, error)
            return visit


def _trouble(error: BaseException, url: str | None = None) -> SiteTrouble:
    if isinstance(error, SiteTrouble):
        return error
    cause = str(error) or type(error).__name__
    health = "blocked" if isinstance(error, IgnoreRequest) else "outage"
    return SiteTrouble(health, f"{url}: {cause}" if url else cause)  # type: ignore[arg-type]
