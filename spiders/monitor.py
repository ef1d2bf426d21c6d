import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, DownloadCancelledError

from sentinel.errors import SentinelError, SiteTrouble, StoreError
from sentinel.model.arguments import parse_arguments
from sentinel.model.record import utc_now
from sentinel.model.sites import Positive, Site
from sentinel.services.crawl.sharing import find_share, sign_off
from sentinel.services.crawl.watching import WatchedCrawl, retry_time
from sentinel.services.sites.health import set_health
from sentinel.spiders.leasing import LeasingSpider
from sentinel.spiders.site_run import SiteRun
from sentinel.strategy.schedule import Budget


@dataclass
class Arguments:
    duration: timedelta | None = None
    # The most hosts that this job serves; other jobs on the same store take the rest.
    hosts: Positive = 500


class MonitorSpider(LeasingSpider):
    """Serves every watched site, each page when it is due, within each site's budget.

    scrapy crawl monitor [-a duration=1h] [-a hosts=500]
    """

    name = "monitor"
    watches = True

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._id = uuid4().hex
        self._work: asyncio.Queue[Any] = asyncio.Queue()

    async def run(self) -> AsyncIterator[Any]:
        arguments = parse_arguments(Arguments, self.arguments)
        # There, robots.txt, logins, redirects and retries are all counted.
        self.crawler.signals.connect(self._charge, signals.request_reached_downloader)
        if not await self.job.in_store(lambda store: store.count(Site, {"watch": "on"})):
            self.logger.warning("No site is watched yet; add one with `sentinel site add URL`")
        self.background(self._manage(arguments))
        while (work := await self._work.get()) is not None:
            yield work
        raise CloseSpider("finished")

    async def closed(self, reason: str) -> None:
        await super().closed(reason)
        if not self.job.failed:
            with suppress(StoreError):  # The record lapses by itself.
                await self.job.in_store(sign_off, self._id, utc_now())

    async def _manage(self, arguments: Arguments) -> None:
        """Take up and leave sites, as the operator and other jobs change the share."""
        end = arguments.duration and utc_now() + arguments.duration
        while not end or utc_now() < end:
            held = {key: run.site for key, run in self.runs.items()}
            share = await self.job.in_store(find_share, self._id, arguments.hosts, held, utc_now())
            for run in filter(None, map(self.runs.get, share.leave)):
                run.stopping = True
                run.wake()
            for site_id in share.take:
                if leased := await self.lease(site_id):
                    self.background(self._serve(leased))
            pause = min(share.pause, end - utc_now()) if end else share.pause
            await asyncio.sleep(pause.total_seconds())
        self._work.put_nowait(None)

    async def _serve(self, run: SiteRun) -> None:
        site = run.site
        self.logger.info("Watching %s", site.id)
        budget = Budget(site.options.budget, site.progress)
        # The job that had the host may have sent it a request just now.
        start = utc_now() + timedelta(seconds=self.settings.getfloat("DOWNLOAD_DELAY"))
        while await _wait(run, max(start, budget.ready_at(utc_now(), follow_up=True))):
            try:
                async for work in run.crawl(WatchedCrawl, wait=True):
                    self._work.put_nowait(work)
            except DownloadCancelledError:
                return
            except StoreError:
                raise
            except Exception as error:
                if not self.crawler.engine.running:
                    return
                # One site's trouble, even one that Sentinel did not foresee, stops no other.
                expected = isinstance(error, SentinelError)
                self.logger.warning("%s: %s", site.id, error, exc_info=not expected)
                if not isinstance(error, SiteTrouble):
                    await self.job.in_store(set_health, site, "redesign", str(error), utc_now())
                start = retry_time(site, utc_now())
        self.logger.info("Leaving %s", site.id)
        await self.release(run)

    def _charge(self, request: Request) -> None:
        if site := request.meta.get("site"):
            Budget(site.options.budget, site.progress).spend(utc_now())


async def _wait(run: SiteRun, until: datetime) -> bool:
    """False if the site is to be left."""
    run.site.next_visit = until
    while not run.stopping and utc_now() < until:
        await run.sleep_until(until)
    return not run.stopping
