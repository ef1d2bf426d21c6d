import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from scrapy import Request, signals
from scrapy.exceptions import DownloadCancelledError

from sentinel.errors import SentinelError, SiteTrouble, StoreError
from sentinel.job.meta import SITE
from sentinel.model.arguments import parse_arguments
from sentinel.model.record import utc_now
from sentinel.model.sites import Positive, Site
from sentinel.services.crawl.sharing import find_share, sign_off
from sentinel.services.crawl.watching import (
    MonitorScheduler,
    charge_request,
    plan_start,
    retry_time,
)
from sentinel.services.sites.health import set_health
from sentinel.spiders.leasing import LeasingSpider
from sentinel.spiders.media_run import MediaRun
from sentinel.spiders.site_run import SiteRun

# Sites that all began at once would fill the memory with pages that wait to be read.
TAKE_UP_INTERVAL = timedelta(milliseconds=40)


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

    async def work(self) -> None:
        arguments = parse_arguments(Arguments, self.arguments)
        # There, robots.txt, logins, redirects and retries are all counted.
        self.crawler.signals.connect(self._charge, signals.request_reached_downloader)
        if not await self.job.in_store(lambda store: store.count(Site, {"watch": "on"})):
            self.logger.warning("No site is watched yet; add one with `sentinel site add URL`")
        self.background(self.keep_up())
        await self._manage(arguments)

    async def closed(self, reason: str) -> None:
        await super().closed(reason)
        if not self.job.failures.failed:
            with suppress(StoreError):  # The record lapses by itself.
                await self.job.in_store(sign_off, self._id, utc_now())

    async def _manage(self, arguments: Arguments) -> None:
        """Take up and leave sites, as the operator and other jobs change the share."""
        end = arguments.duration and utc_now() + arguments.duration
        while not end or utc_now() < end:
            held = {key: run.context.snapshot for key, run in self.runs.items()}
            share = await self.job.in_store(find_share, self._id, arguments.hosts, held, utc_now())
            for run in filter(None, map(self.runs.get, share.leave)):
                run.stop()
            room = 1 if self.job.open_visits.locked() else share.pause // TAKE_UP_INTERVAL
            for site_id in share.take[:room]:
                if leased := await self.lease(site_id):
                    self.background(self._serve(leased))
                    self.background(MediaRun(leased, self.decoder).watch())
            pause = min(share.pause, end - utc_now()) if end else share.pause
            await asyncio.sleep(pause.total_seconds())

    async def _serve(self, run: SiteRun) -> None:
        site, on_store_thread = run.context.site, self.job.on_store_thread
        self.logger.info("Watching %s", run.id)
        # The job that had the host may have sent it a request just now.
        start = utc_now() + timedelta(seconds=self.settings.getfloat("DOWNLOAD_DELAY"))
        while await _wait(run, await on_store_thread(plan_start, site, start, utc_now())):
            try:
                await self.load_scorer(run)
                await run.crawl(MonitorScheduler, wait=True)
            except DownloadCancelledError, StoreError:
                raise
            except Exception as error:
                if not self.crawler.engine.running:
                    return
                # One site's trouble, even one that Sentinel did not foresee, stops no other.
                expected = isinstance(error, SentinelError)
                self.logger.warning("%s: %s", run.id, error, exc_info=not expected)
                if not isinstance(error, SiteTrouble):
                    detail = str(error) if expected else repr(error)
                    await self.job.in_store(set_health, site, "error", detail, utc_now())
                start = await on_store_thread(retry_time, site, utc_now())
        self.logger.info("Leaving %s", run.id)
        await self.release(run)

    def _charge(self, request: Request) -> None:
        if (site := request.meta.get(SITE)) and (run := self.runs.get(site.id)):
            self.job.store_thread.post(charge_request, run.context.site, utc_now())


async def _wait(run: SiteRun, until: datetime) -> bool:
    """False if the site is to be left."""
    while not run.stopping and utc_now() < until:
        await run.sleep_until(until)
    return not run.stopping
