"""A crawl of one address, from its arguments to its exit status."""

import asyncio
from dataclasses import dataclass
from functools import partial
from random import uniform
from typing import Any, ClassVar, Literal

from sentinel.errors import SiteError
from sentinel.model.arguments import parse_arguments
from sentinel.model.record import utc_now
from sentinel.model.sites import Positive, Site, SiteKind
from sentinel.services.crawl.crawl import revisit_all
from sentinel.services.crawl.leases import is_held, is_local, rivals
from sentinel.services.crawl.scheduling import OneOffScheduler
from sentinel.services.sites.config import SITE_ARGUMENTS, configure_site
from sentinel.spiders.leasing import LeasingSpider
from sentinel.spiders.media_run import MediaRun
from sentinel.spiders.site_run import SiteRun
from sentinel.store import Store


@dataclass
class Arguments:
    """Those that hold for one run; the rest are the site's options, and stay."""

    url: str
    revisit: Literal["new", "all"] = "new"
    # Stop after this many new threads or pages.
    limit: Positive | None = None


def split_arguments(given: dict[str, Any]) -> tuple[Arguments, dict[str, Any]]:
    options = {name: value for name, value in given.items() if name in SITE_ARGUMENTS}
    own = {name: value for name, value in given.items() if name not in options}
    return parse_arguments(Arguments, own, also=SITE_ARGUMENTS), options


class OneSiteSpider(LeasingSpider):
    kind: ClassVar[SiteKind]

    async def work(self) -> None:
        arguments, options = split_arguments(self.arguments)
        site = await self.job.in_store(configure_site, arguments.url, self.kind, options)
        everything = arguments.revisit == "all"
        run = await self._wait_for_lease(site)
        if run is None:
            if everything:
                await self.job.in_store(revisit_all, site)
            self.logger.warning(
                "Another job is crawling %s, so this one leaves it the work", site.id
            )
            return
        self.background(self.keep_up())
        await self.load_scorer(run)
        await run.crawl(partial(OneOffScheduler, limit=arguments.limit), everything=everything)
        await MediaRun(run, self.decoder).drain(retry=everything)
        if run.stopping:
            raise SiteError(f"The lease on {site.id} ran out, and another job has taken the site")
        if crashed := self.counts["crashed"]:
            raise SiteError(
                f"{crashed} pages could not be analysed and were set aside; "
                "`sentinel export pages` shows each error"
            )

    async def closed(self, reason: str) -> None:
        if reason == "shutdown":
            self.job.fail(SiteError("The crawl was stopped before its end; run it again to go on"))
        await super().closed(reason)

    async def _wait_for_lease(self, site: Site) -> SiteRun | None:
        """None if a live job has the site. One on another machine shows that by renewing."""
        seen = told = None
        while (run := await self.lease(site.id)) is None:
            holder = await self.job.in_store(_holder, site)
            if holder and holder.id == site.id:
                seen = seen or holder.leased_until
                if is_local(holder.worker) or holder.leased_until != seen:
                    return None
            elif holder and holder.watch == "on":
                raise SiteError(
                    f"A monitor is serving {holder.id}, and one job paces a whole host. "
                    f"Let it crawl this site too: `sentinel site add {site.url}`"
                )
            if holder and holder.id != told:
                told = holder.id
                self.logger.info("Waiting for the job that holds %s", told)
            await asyncio.sleep(uniform(0.5, 1.5))
        return run


def _holder(store: Store, site: Site) -> Site | None:
    """The site as another job holds it, or else one on its host that does."""
    now, stored = utc_now(), store.get(Site, site.id)
    if stored and is_held(stored.worker, stored.leased_until, now):
        return stored
    return next(iter(rivals(store, site.id, now)), None)
