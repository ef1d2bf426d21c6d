"""Where the Scrapy components of one running crawl find what they share."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from sentinel.job.context import SiteContext
from sentinel.job.deliveries import AlertSender
from sentinel.job.failures import Failures
from sentinel.job.readers import Readers
from sentinel.job.store_thread import StoreThread
from sentinel.services.crawl.poll_cache import PollCache

MOST_OPEN_VISITS = 32


class Job:
    """A Scrapy extension. Blocking work goes through `in_store` and `analyse`."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        # Host names that the operator gave; these alone may have private addresses.
        self.named_hosts: set[str] = set()
        # By ID, the sites that this job has leased.
        self.sites: dict[str, SiteContext] = {}
        self.store_thread = StoreThread(crawler.settings.get("SENTINEL_STORE"))
        self.in_store = self.store_thread.run
        self.alerts = AlertSender(self.store_thread)
        self.failures = Failures(crawler)
        self.fail = self.failures.fail
        self.readers = Readers(crawler.settings.getfloat("SENTINEL_PAGE_SECONDS"))
        # Scrapy closes idle connections at its limit, but lets busy ones exceed it.
        connections = crawler.settings.getint("CONCURRENT_CONNECTIONS_PER_HANDLER")
        self.downloads = asyncio.Semaphore(connections or sys.maxsize)
        # From reading to storing. A response that waits its turn takes far less memory.
        self.open_visits = asyncio.Semaphore(MOST_OPEN_VISITS)
        self.polls = PollCache()
        self._analysis_thread = ThreadPoolExecutor(1, "analysis")
        self._learning_thread = ThreadPoolExecutor(1, "learning")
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

    async def learn[*Ts, T](self, work: Callable[[*Ts], T], *args: *Ts) -> T:
        """Like `analyse`, for steps of learning, which no other site's page should wait for."""
        return await asyncio.get_running_loop().run_in_executor(self._learning_thread, work, *args)

    async def _close(self) -> None:
        await self.readers.close()
        self._learning_thread.shutdown(cancel_futures=True)
        self._analysis_thread.shutdown(cancel_futures=True)
        self.store_thread.close()
