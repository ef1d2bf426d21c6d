"""Scrapy carries on after an error in a pipeline or a callback. Sentinel ends the crawl."""

import logging
from traceback import walk_tb
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from sentinel.errors import SentinelError

logger = logging.getLogger(__name__)


class Failures:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.failed = False
        crawler.signals.connect(self._on_error, signals.item_error)
        crawler.signals.connect(self._on_error, signals.spider_error)
        crawler.signals.connect(self._on_closed, signals.spider_closed)
        crawler.signals.connect(self._on_stopped, signals.engine_stopped)

    def fail(self, error: BaseException, component: str | None = None) -> None:
        """End the crawl with a non-zero exit status, and say once why."""
        if self.failed:
            return
        self.failed = True
        # What is cut short from here on is no news.
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)
        if isinstance(error, SentinelError):
            logger.error("%s", error)
        else:
            logger.error("%s failed: %r", component or "The crawl", error, exc_info=error)
        deferred_from_coro(self.crawler.engine.close_spider_async(reason="failed", error=True))

    def _on_error(self, failure: Failure) -> None:
        assert failure.value
        self.fail(failure.value, _component(failure.value))

    def _on_closed(self, reason: str) -> None:
        if reason == "memusage_exceeded":
            self.fail(SentinelError("The crawl was stopped by MEMUSAGE_LIMIT_MB before its end"))

    def _on_stopped(self) -> None:
        if self.failed:  # Also when the spider was closing already.
            self.crawler.stats.set_value("finish_reason_error", True)


class TerseLogFormatter(LogFormatter):
    """`Failures` reports the first of these errors; Scrapy would print each, with its item."""

    def item_error(self, *args: Any, **kwargs: Any) -> LogFormatterResult:
        return super().item_error(*args, **kwargs) | {"level": logging.DEBUG}

    def spider_error(self, *args: Any, **kwargs: Any) -> LogFormatterResult:
        return super().spider_error(*args, **kwargs) | {"level": logging.DEBUG}


def _component(error: BaseException) -> str | None:
    """The function that Scrapy had called."""
    for frame, _ in walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if module.partition(".")[0] not in {"scrapy", "twisted"}:
            return f"{module}.{frame.f_code.co_qualname}"
    return None
