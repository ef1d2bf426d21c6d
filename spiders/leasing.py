"""The base of the spiders that lease sites: it keeps the leases, reports and sends alerts."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from sentinel.errors import InputError, SentinelError
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.crawl import leases
from sentinel.spiders.base import SentinelSpider
from sentinel.spiders.site_run import SiteRun
from sentinel.store import Store

RENEWALS_PER_TERM = 4
REPORT_SECONDS = 10
ALERT_SECONDS = 2
SUMMARY = {
    "posts": "new posts",
    "edited": "edited",
    "deleted": "deleted",
    "restored": "restored",
    "findings": "findings",
}
OUTCOMES = ("present", "missing", "forbidden", "failed", "skipped")


class LeasingSpider(SentinelSpider):
    custom_settings = {"FEED_EXPORT_FIELDS": ["url", "at", "status", "title", "posts", "findings"]}  # noqa: RUF012
    # Whether it gives up a site that is paused, removed or given other options.
    watches = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._on_item_done, signals.item_scraped)
        crawler.signals.connect(spider._on_item_dropped, signals.item_dropped)
        return spider

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.runs: dict[str, SiteRun] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._reported = 0

    @property
    def term(self) -> timedelta:
        return timedelta(seconds=self.settings.getfloat("SENTINEL_LEASE_SECONDS"))

    async def start(self) -> AsyncIterator[Any]:
        for chore in (self._renew_leases, self._reload_topics):
            self.background(_repeat(chore, self.term.total_seconds() / RENEWALS_PER_TERM))
        self.background(_repeat(self.job.deliver_alerts, ALERT_SECONDS))
        self.background(_repeat(self._report, REPORT_SECONDS))
        async for work in super().start():
            yield work

    async def lease(self, site_id: str) -> SiteRun | None:
        site = await self.job.in_store(leases.acquire, site_id, utc_now(), self.term)
        if site is None:
            return None
        run = self.runs[site_id] = SiteRun(self.job, site)
        return run

    async def release(self, run: SiteRun) -> None:
        site = run.site
        del self.runs[site.id]
        self.job.crawls.pop(site.id, None)
        self.job.scorers.pop(site.id, None)
        await self.job.in_store(leases.release, site, utc_now())

    async def closed(self, reason: str) -> None:
        for task in self._tasks:
            task.cancel()
        for name, count in self.job.counts.items():
            self.crawler.stats.set_value(f"sentinel/{name}", count)
        if self.job.failed and not (self.runs or self.job.counts):
            return
        try:
            for run in list(self.runs.values()):
                await self.release(run)
            self.logger.info("%s: %s", reason.capitalize(), _describe(self.job.counts))
            await self.job.deliver_alerts()
        except SentinelError as error:
            self.job.fail(error)

    def background(self, work: Coroutine[Any, Any, None]) -> None:
        """Run it until the spider closes; its failure fails the job."""

        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.job.fail(error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)

    async def _renew_leases(self) -> None:
        # In one turn on the store's thread: with a turn each, the last leases would run out.
        runs = list(self.runs.values())
        kept = await self.job.in_store(lambda store: [self._keep(store, run.site) for run in runs])
        for run, is_kept in zip(runs, kept, strict=True):
            if not is_kept:
                run.stopping = True
                run.wake()

    async def _reload_topics(self) -> None:
        await self.job.on_store_thread(self.job.shared_scorers.expire)
        for run in list(self.runs.values()):
            # A site whose topic has been removed goes on with the old one until its next crawl.
            with suppress(InputError):
                await run.load_scorer()

    def _keep(self, store: Store, site: Site) -> bool:
        if site.worker is None or not leases.renew(store, site, utc_now() + self.term):
            return False
        wanted = store.get(Site, site.id) if self.watches else site
        return wanted is not None and _orders(wanted) == _orders(site)

    async def _report(self) -> None:
        counts = self.job.counts
        if counts.total() != self._reported:
            self._reported = counts.total()
            self.logger.info("So far: %s", _describe(counts))

    def _on_item_done(self, item: object) -> None:
        if isinstance(item, Visit) and (run := self.runs.get(item.page.site)):
            run.wake()

    async def _on_item_dropped(self, item: object) -> None:
        """Another pipeline may refuse a page's posts, but the crawl needs its links."""
        if isinstance(item, Visit) and (run := self.runs.get(item.page.site)):
            await run.store_without_posts(item)
            run.wake()


async def _repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        await chore()


def _orders(site: Site) -> tuple[object, ...]:
    return site.watch, site.watched_at, site.url, site.kind, site.options


def _describe(counts: Counter[str]) -> str:
    pages = ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts[name]) or "no"
    changes = (
        f"{count} {label.removesuffix('s') if count == 1 else label}"
        for name, label in SUMMARY.items()
        if (count := counts[name])
    )
    return f"{pages} pages; {', '.join(changes) or 'nothing new'}"
