"""What the pipelines share: they annotate visits, and drop one only when the store fails."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sentinel.errors import StoreError
from sentinel.job.context import SiteContext
from sentinel.job.job import Job
from sentinel.model.visit import Visit
from sentinel.services.parsing.reader import set_aside


class VisitPipeline:
    def __init__(self, job: Job) -> None:
        self.job = job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Job.of(crawler))

    async def process_item(self, item: object) -> object:
        if isinstance(item, Visit) and self.applies_to(item):
            try:
                await self.annotate(item)
            except StoreError as error:
                self.job.fail(error)
                raise DropItem(str(error), log_level="DEBUG") from error
            except Exception as error:  # noqa: BLE001
                await self.recover(item, error)
        return item

    def context(self, visit: Visit) -> SiteContext:
        return self.job.sites[visit.page.site]

    def applies_to(self, visit: Visit) -> bool:
        """Unchanged posts need no analysis."""
        return bool(visit.changes.posts)

    async def annotate(self, visit: Visit) -> None:
        raise NotImplementedError

    async def recover(self, visit: Visit, error: Exception) -> None:
        """One page that crashes a step must not stop the others."""
        set_aside(visit, error)
