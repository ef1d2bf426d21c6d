"""What the Scrapy components of one running crawl share: the store, two threads, one verdict."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Concatenate, ParamSpec, Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from sentinel.errors import SentinelError
from sentinel.model.alerts import Delivery
from sentinel.model.record import utc_now
from sentinel.services import alerts
from sentinel.services.crawling.crawl import Crawl
from sentinel.services.scoring import Scorer
from sentinel.store import Store, open_store

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger(__name__)


class Job:
    """A Scrapy extension that keeps blocking work off the event loop, and fails the crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        # Host names that the operator gave; these alone may have private addresses.
        self.named_hosts: set[str] = set()
        # By site, for those that this job has leased.
        self.crawls: dict[str, Crawl] = {}
        self.scorers: dict[str, Scorer] = {}
        # Pages by outcome and posts by kind of change, over all sites.
        self.counts: Counter[str] = Counter()
        self.failed = False
        self._store_thread = ThreadPoolExecutor(1, "store")
        self._analysis_thread = ThreadPoolExecutor(1, "analysis")
        crawler.signals.connect(self._on_error, signals.item_error)
        crawler.signals.connect(self._on_error, signals.spider_error)
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        job = crawler.get_extension(cls)
        if job is None:
            raise RuntimeError("EXTENSIONS must include sentinel.job.Job")
        return job

    async def in_store(
        self, work: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(store, ...)` on the store's thread."""
        return await asyncio.get_running_loop().run_in_executor(
            self._store_thread, lambda: work(self._store, *args, **kwargs)
        )

    async def beside_store(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work(...)`, which holds the store already, on the store's thread."""
        return await self.in_store(lambda _: work(*args, **kwargs))

    async def analyse(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work(...)`, which must not use the store, on the analysis thread."""
        return await asyncio.get_running_loop().run_in_executor(
            self._analysis_thread, partial(work, *args, **kwargs)
        )

    async def deliver_alerts(self) -> None:
        """Send all that is due in the outbox."""
        while deliveries := await self.in_store(alerts.claim_due, utc_now()):
            await asyncio.gather(*map(self._deliver, deliveries))

    def fail(self, error: BaseException) -> None:
        """End the crawl with a non-zero exit status, and say once why."""
        if self.failed:
            return
        self.failed = True
        expected = isinstance(error, SentinelError)
        logger.error("%s", error if expected else repr(error), exc_info=None if expected else error)
        deferred_from_coro(self.crawler.engine.close_spider_async(reason="failed", error=True))

    async def _deliver(self, delivery: Delivery) -> None:
        await asyncio.to_thread(alerts.send, delivery)
        await self.in_store(alerts.settle, delivery, utc_now())

    @cached_property
    def _store(self) -> Store:
        return open_store(self.crawler.settings.get("SENTINEL_STORE"))

    def _on_error(self, failure: Failure) -> None:
        if failure.value is not None:
            self.fail(failure.value)

    def _close(self) -> None:
        if self.failed:  # Also when the spider was closing already.
            self.crawler.stats.set_value("finish_reason_error", True)
        self._analysis_thread.shutdown(cancel_futures=True)
        self._store_thread.shutdown()
        if "_store" in vars(self):
            self._store.close()
