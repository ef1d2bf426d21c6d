import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from scrapy.exceptions import CloseSpider

from sentinel.errors import SentinelError, SiteTrouble, StoreError
from sentinel.model.arguments import parse_arguments
from sentinel.model.record import utc_now
from sentinel.model.sites import Positive
from sentinel.services.crawling.watching import WatchedCrawl, count_watched, free_sites, retry_time
from sentinel.services.health import set_health
from sentinel.spiders.leasing import LeasingSpider
from sentinel.spiders.site_run import SiteRun

LOOK_SECONDS = 1


@dataclass
class Arguments:
    duration: timedelta | None = None
    # The most sites that this job serves; other jobs on the same store take the rest.
    sites: Positive = 500


class MonitorSpider(LeasingSpider):
    """Serves every watched site, each page when it is due, within each site's budget.

    scrapy crawl monitor [-a duration=1h] [-a sites=500]
    """

    name = "monitor"
    watches = True

    async def run(self) -> AsyncIterator[Any]:
        arguments = parse_arguments(Arguments, self.arguments)
        self._work: asyncio.Queue[Any] = asyncio.Queue()
        self.background(self._manage(arguments))
        while (work := await self._work.get()) is not None:
            yield work
        raise CloseSpider("finished")

    async def _manage(self, arguments: Arguments) -> None:
        """Take up sites as they are added or left by other jobs, until the time is up."""
        end = arguments.duration and utc_now() + arguments.duration
        if not await self.job.in_store(count_watched):
            self.logger.warning("No site is watched yet; add one with `sentinel site add URL`")
        while not end or utc_now() < end:
            for site_id in await self.job.in_store(free_sites, utc_now()):
                has_room = len(self.runs) < arguments.sites and site_id not in self.runs
                if has_room and (run := await self.lease(site_id)):
                    self.background(self._serve(run))
            await asyncio.sleep(LOOK_SECONDS)
        self._work.put_nowait(None)

    async def _serve(self, run: SiteRun) -> None:
        site = run.site
        while not run.stopping:
            if site.health not in {"new", "ok", "stalled"} and site.next_visit:
                await run.sleep_until(site.next_visit)
                if utc_now() < site.next_visit:
                    continue
            try:
                async for work in run.crawl(WatchedCrawl, wait=True):
                    self._work.put_nowait(work)
            except StoreError:
                raise
            except Exception as error:
                # One site's trouble, even one that Sentinel did not foresee, stops no other.
                expected = isinstance(error, SentinelError)
                self.logger.warning("%s: %s", site.id, error, exc_info=not expected)
                if not isinstance(error, SiteTrouble):
                    await self.job.in_store(set_health, site, "redesign", str(error), utc_now())
                site.next_visit = retry_time(site, utc_now())
        await self.release(run)
