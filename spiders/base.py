"""What all of Sentinel's spiders share: checked arguments, and one clear message on failure."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from scrapy import Spider
from scrapy.exceptions import CloseSpider

from sentinel.job.job import Job


class SentinelSpider(Spider):
    def __init__(self, **arguments: Any) -> None:
        # scrapyd's own arguments, such as `_job`, start with an underscore.
        super().__init__(**{name: value for name, value in arguments.items() if name[:1] == "_"})
        self.arguments = {name: value for name, value in arguments.items() if name[:1] != "_"}

    @cached_property
    def job(self) -> Job:
        return Job.of(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        try:
            async for item_or_request in self.run():
                yield item_or_request
        except CloseSpider:
            raise
        except Exception as error:  # noqa: BLE001
            self.job.fail(error)

    def run(self) -> AsyncIterator[Any]:
        """Like `start`, but any error ends the crawl with its message."""
        raise NotImplementedError
