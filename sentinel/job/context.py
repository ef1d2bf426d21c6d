"""One leased site, as the spider and the pipelines share it."""

import asyncio
from collections import Counter

from scrapy.statscollectors import StatsCollector

from sentinel.job.store_thread import StoreThread
from sentinel.model.pages import Page
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.crawl import leases
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.topics.scoring import Scorer
from sentinel.store import Store

STATS_PREFIX = "sentinel/"


class SiteContext:
    """`site` and `crawl` are only to be handed to the store's thread; the rest is the loop's."""

    crawl: Crawl
    scorer: Scorer

    def __init__(self, site: Site, store: StoreThread, stats: StatsCollector) -> None:
        self.site = site
        # The site as it was when pages were last handed out.
        self.snapshot = site.snapshot()
        # By ID, the pages that are with Scrapy, and whose visits are not stored yet.
        self.pending: dict[str, Page] = {}
        # Set when there may be new work, as after a visit was stored.
        self.woken = asyncio.Event()
        self._store = store
        self._stats = stats

    async def commit(self, visit: Visit) -> None:
        """Store a visit, unless another job has taken the site meanwhile."""
        self.count(await self._store.run(_commit, self.crawl, visit))
        self.pending.pop(visit.page.id, None)
        self.woken.set()

    def count(self, counts: Counter[str]) -> None:
        for name, count in counts.items():
            self._stats.inc_value(STATS_PREFIX + name, count)


def _commit(store: Store, crawl: Crawl, visit: Visit) -> Counter[str]:
    with store.batch():
        if leases.is_still_held(store, crawl.site, utc_now()):
            crawl.commit(visit)
        else:
            crawl.frontier.in_flight.pop(visit.page.id)
    return crawl.tally.report()
