"""Scrapy only logs a feed that it cannot write; here that fails the crawl."""

from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from sentinel.errors import SentinelError
from sentinel.job.job import Job
from sentinel.model.visit import Visit

UNWRITTEN = "Cannot write the crawl's items"


class StrictFeedExporter(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._finished: set[str] = set()
        crawler.signals.connect(self._note_finished, signals.feed_slot_closed)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if isinstance(item, Visit) and item.page.kind == "probe":
            return
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            Job.of(self.crawler).fail(SentinelError(f"{UNWRITTEN}: {error}"))
        except Exception as error:  # noqa: BLE001
            Job.of(self.crawler).fail(error, "The feed exporter")

    async def close_spider(self, spider: Spider) -> None:
        await super().close_spider(spider)
        due = {s.uri for s in self.slots if s.itemcount or (s.store_empty and s.batch_id == 1)}
        stats = self.crawler.stats.get_stats()
        if due - self._finished or any(s.startswith("feedexport/failed_count") for s in stats):
            Job.of(self.crawler).fail(SentinelError(f"{UNWRITTEN}: a feed was left unfinished"))

    def _note_finished(self, slot: FeedSlot) -> None:
        self._finished.add(slot.uri)
