"""The base of the spiders that lease sites: it keeps the leases, reports and sends alerts."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DownloadCancelledError
from scrapy.utils.defer import deferred_from_coro

from sentinel.errors import InputError, SentinelError
from sentinel.job.context import STATS_PREFIX
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.actors.upkeep import upkeep
from sentinel.services.crawl import leases
from sentinel.services.crawl.scorers import Scorers
from sentinel.services.handover.report import queue_due_reports
from sentinel.spiders.base import SentinelSpider
from sentinel.spiders.media_run import SharedDecoder
from sentinel.spiders.site_run import SiteRun
from sentinel.store import Store

RENEWALS_PER_TERM = 4
REPORT_SECONDS = 10
ALERT_SECONDS = 2
UPKEEP_SECONDS = 60
SUMMARY = {
    "posts": "new posts",
    "edited": "edited",
    "deleted": "deleted",
    "restored": "restored",
    "files_read": "files read",
    "files_failed": "files unread",
    "links_read": "links resolved",
    "findings": "findings",
}
OUTCOMES = ("present", "missing", "forbidden", "failed", "skipped")
LOST = (
    "A page never reached the store. Middlewares and pipelines must pass on Sentinel's requests "
    "and visits, and sentinel.pipelines.storage.StoragePipeline must be enabled"
)


class LeasingSpider(SentinelSpider):
    custom_settings = {"FEED_EXPORT_FIELDS": ["url", "at", "status", "title", "posts", "findings"]}  # noqa: RUF012
    # Whether it gives up a site that is paused, removed or given other options.
    watches = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._on_item_dropped, signals.item_dropped)
        crawler.signals.connect(spider._on_idle, signals.spider_idle)
        crawler.signals.connect(spider.decoder.close, signals.engine_stopped)
        return spider

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.runs: dict[str, SiteRun] = {}
        self.decoder = SharedDecoder()
        self._scorers = Scorers()
        self._tasks: set[asyncio.Task[None]] = set()
        self._reported = 0

    @property
    def term(self) -> timedelta:
        return timedelta(seconds=self.settings.getfloat("SENTINEL_LEASE_SECONDS"))

    @property
    def counts(self) -> Counter[str]:
        """Pages by outcome and posts by kind of change, over all sites."""
        stats = self.crawler.stats.get_stats()
        own = (name for name in stats if name.startswith(STATS_PREFIX))
        return Counter({name.removeprefix(STATS_PREFIX): stats[name] for name in own})

    async def start(self) -> AsyncIterator[Any]:
        """The sites hand their requests to the engine, so that it can say when it is idle."""
        for chore in (self._renew_leases, self._reload_topics):
            self.background(_repeat(chore, self.term.total_seconds() / RENEWALS_PER_TERM))
        self.background(_repeat(self.job.alerts.send_due, ALERT_SECONDS))
        self.background(_repeat(self.keep_up, UPKEEP_SECONDS))
        self.background(_repeat(self._report, REPORT_SECONDS))
        self.background(self._work_and_close())
        return
        yield

    async def work(self) -> None:
        """The spider closes when this returns, and any error ends the crawl with its message."""
        raise NotImplementedError

    async def lease(self, site_id: str) -> SiteRun | None:
        site = await self.job.in_store(leases.acquire, site_id, utc_now(), self.term)
        if site is None:
            return None
        run = self.runs[site_id] = SiteRun(self.job, site)
        self.job.sites[site_id] = run.context
        return run

    async def release(self, run: SiteRun) -> None:
        del self.runs[run.id], self.job.sites[run.id]
        await self.job.in_store(leases.release, run.context.site, utc_now())

    async def load_scorer(self, run: SiteRun) -> None:
        topics = run.context.snapshot.options.topics
        run.context.scorer = await self.job.in_store(self._scorers.load, topics)

    async def closed(self, reason: str) -> None:
        for task in self._tasks:
            task.cancel()
        if self.job.failures.failed and not (self.runs or self.counts):
            return
        try:
            runs = list(self.runs.values())
            for run in runs:
                await self.release(run)
            self.logger.info("%s: %s", reason.capitalize(), _describe(self.counts))
            for site in (run.context.snapshot for run in runs):
                if site.health == "incomplete" and not self.watches:
                    self.logger.info("Some of %s is missing: %s", site.id, site.health_detail)
            alerts = self.job.alerts
            await (alerts.stop() if reason == "shutdown" else alerts.send_due())
        except Exception as error:  # noqa: BLE001
            self.job.fail(error)

    def background(self, work: Coroutine[Any, Any, None]) -> None:
        """Run it until the spider closes; its failure fails the job."""

        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            if error and not isinstance(error, DownloadCancelledError):
                self.job.fail(error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)

    async def _work_and_close(self) -> None:
        await self.work()
        await self.keep_up()
        # Not awaited, since closing cancels this task.
        deferred_from_coro(self.crawler.engine.close_spider_async(reason="finished"))

    async def _renew_leases(self) -> None:
        # In one turn on the store's thread: with a turn each, the last leases would run out.
        runs = list(self.runs.values())
        lost = await self.job.in_store(
            lambda store: [run for run in runs if not self._keep(store, run.context.site)]
        )
        for run in lost:
            run.stop()

    async def keep_up(self) -> None:
        """Run before the first post is stored, it spares a new store a pass over them all."""
        while await self.job.in_store(upkeep):
            pass
        await self.job.in_store(queue_due_reports, utc_now())

    async def _reload_topics(self) -> None:
        if not await self.job.in_store(self._scorers.expire):
            return
        for run in list(self.runs.values()):
            # A site whose topic has been removed goes on with the old one until its next crawl.
            with suppress(InputError):
                await self.load_scorer(run)

    def _keep(self, store: Store, site: Site) -> bool:
        if site.worker is None or not leases.renew(store, site, utc_now() + self.term):
            return False
        wanted = store.get(Site, site.id) if self.watches else site
        return wanted is not None and _orders(wanted) == _orders(site)

    async def _report(self) -> None:
        counts = self.counts
        if counts.total() != self._reported:
            self._reported = counts.total()
            self.logger.info("So far: %s", _describe(counts))

    def _on_idle(self) -> None:
        """Scrapy has nothing left to do, so a visit that is still awaited will never come."""
        if any(run.context.pending for run in self.runs.values()):
            self.job.fail(SentinelError(LOST))
        raise DontCloseSpider

    async def _on_item_dropped(self, item: object) -> None:
        """Another pipeline may refuse a page's posts, but the crawl needs its links."""
        if isinstance(item, Visit) and (run := self.runs.get(item.page.site)):
            try:
                await run.store_without_posts(item)
            except Exception as error:  # noqa: BLE001
                self.job.fail(error)


async def _repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        await chore()


def _orders(site: Site) -> tuple[object, ...]:
    return site.watch, site.watched_at, site.url, site.kind, site.options


def _describe(counts: Counter[str]) -> str:
    pages = ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts[name]) or "no"
    changes = (
        f"{count} {re.sub(r's\b', '', label) if count == 1 else label}"
        for name, label in SUMMARY.items()
        if (count := counts[name])
    )
    return f"{pages} pages; {', '.join(changes) or 'nothing new'}"
