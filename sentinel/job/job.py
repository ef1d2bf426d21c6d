"""What the Scrapy components of one running crawl share: the store, two threads, one verdict."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Concatenate, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from sentinel.errors import SentinelError, StoreError
from sentinel.model.alerts import Delivery
from sentinel.model.record import utc_now
from sentinel.model.visit import Visit
from sentinel.services.alerts import outbox
from sentinel.services.crawl import leases
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.crawl.scorers import Scorers
from sentinel.services.topics.scoring import Scorer
from sentinel.store import Store, open_store

logger = logging.getLogger(__name__)

# Scrapy logs the failure of a pipeline, a callback or a feed in these, and then carries on.
FORGIVING_LOGS = ("scrapy.core.scraper", "scrapy.extensions.feedexport", "scrapy.utils.signal")


class Job:
    """A Scrapy extension that keeps blocking work off the event loop, and fails the crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        # Host names that the operator gave; these alone may have private addresses.
        self.named_hosts: set[str] = set()
        # By site, for those that this job has leased.
        self.crawls: dict[str, Crawl] = {}
        self.scorers: dict[str, Scorer] = {}
        self.shared_scorers = Scorers()
        # Pages by outcome and posts by kind of change, over all sites.
        self.counts: Counter[str] = Counter()
        self.failed = False
        self._store_error: StoreError | None = None
        self._delivering = asyncio.Lock()
        self._store_thread = ThreadPoolExecutor(1, "store")
        self._analysis_thread = ThreadPoolExecutor(1, "analysis")
        for name in FORGIVING_LOGS:
            logging.getLogger(name).addFilter(self._fail_instead)
        crawler.signals.connect(self._judge_end, signals.spider_closed)
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        job = crawler.get_extension(cls)
        if job is None:
            raise RuntimeError("EXTENSIONS must include sentinel.job.job.Job")
        return job

    async def in_store[**P, T](
        self, work: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(store, ...)` on the store's thread."""
        return await asyncio.get_running_loop().run_in_executor(
            self._store_thread, self._use_store, lambda store: work(store, *args, **kwargs)
        )

    async def on_store_thread[**P, T](
        self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(...)`, which holds the store already, on the store's thread."""
        return await self.in_store(lambda _: work(*args, **kwargs))

    async def analyse[**P, T](
        self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(...)`, which must not use the store, on the analysis thread."""
        return await asyncio.get_running_loop().run_in_executor(
            self._analysis_thread, partial(work, *args, **kwargs)
        )

    async def commit(self, visit: Visit) -> None:
        """Store a visit, unless another job has taken its site meanwhile."""
        await self.in_store(_commit, self.crawls[visit.page.site], visit)

    async def deliver_alerts(self) -> None:
        """Send all that is due in the outbox."""
        # Cancelled between sending and recording, an alert would be sent twice.
        while await asyncio.shield(self._deliver_due()):
            pass

    def fail(self, error: BaseException) -> None:
        """End the crawl with a non-zero exit status, and say once why."""
        if self.failed:
            return
        self.failed = True
        # What is cut short from here on is no news.
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)
        expected = isinstance(error, SentinelError)
        logger.error("%s", error if expected else repr(error), exc_info=None if expected else error)
        deferred_from_coro(self.crawler.engine.close_spider_async(reason="failed", error=True))

    async def _deliver_due(self) -> bool:
        async with self._delivering:
            deliveries = await self.in_store(outbox.claim_due, utc_now())
            await asyncio.gather(*map(self._deliver, deliveries))
        return bool(deliveries)

    async def _deliver(self, delivery: Delivery) -> None:
        await asyncio.to_thread(outbox.send, delivery)
        await self.in_store(outbox.settle, delivery, utc_now())

    @cached_property
    def _store(self) -> Store:
        return open_store(self.crawler.settings.get("SENTINEL_STORE"))

    def _use_store[T](self, work: Callable[[Store], T]) -> T:
        """After one failure nothing is tried: it would wait as long, or build on a lost write."""
        if self._store_error:
            raise self._store_error
        try:
            return work(self._store)
        except StoreError as error:
            self._store_error = error
            raise

    def _fail_instead(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if error is None or record.levelno < logging.ERROR:
            return True
        if isinstance(error, OSError):
            error = SentinelError(f"Cannot write the crawl's items: {error}")
        self.fail(error)
        return False

    def _judge_end(self, reason: str) -> None:
        if reason == "memusage_exceeded":
            self.fail(SentinelError("The crawl was stopped by MEMUSAGE_LIMIT_MB before its end"))

    def _close(self) -> None:
        for name in FORGIVING_LOGS:
            logging.getLogger(name).removeFilter(self._fail_instead)
        if self.failed:  # Also when the spider was closing already.
            self.crawler.stats.set_value("finish_reason_error", True)
        self._analysis_thread.shutdown(cancel_futures=True)
        self._store_thread.shutdown()
        if "_store" in vars(self):
            self._store.close()


def _commit(store: Store, crawl: Crawl, visit: Visit) -> None:
    with store.batch():
        if leases.is_still_held(store, crawl.site, utc_now()):
            crawl.commit(visit)
        else:
            crawl.frontier.in_flight.pop(visit.page.id)
