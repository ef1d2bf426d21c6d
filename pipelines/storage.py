from sentinel.model.record import utc_now
from sentinel.model.visit import Visit
from sentinel.pipelines.base import VisitPipeline
from sentinel.services.crawling import leases
from sentinel.services.crawling.crawl import Crawl
from sentinel.store import Store


class StoragePipeline(VisitPipeline):
    """Commits each visit: its posts, findings and follow-ups, and the page's next visit."""

    def applies_to(self, visit: Visit) -> bool:
        return True

    async def annotate(self, visit: Visit) -> None:
        await self.job.in_store(_commit, self.job.crawls[visit.page.site], visit)

    async def recover(self, visit: Visit, error: Exception) -> None:
        await super().recover(visit, error)
        await self.annotate(visit)


def _commit(store: Store, crawl: Crawl, visit: Visit) -> None:
    with store.batch():
        if leases.is_still_held(store, crawl.site, utc_now()):
            crawl.commit(visit)
        else:
            crawl.frontier.in_flight.pop(visit.page.id)
