from sentinel.model.visit import Visit
from sentinel.pipelines.base import VisitPipeline


class StoragePipeline(VisitPipeline):
    """Commits each visit: its posts, findings and follow-ups, and the page's next visit."""

    def applies_to(self, visit: Visit) -> bool:
        return True

    async def annotate(self, visit: Visit) -> None:
        await self.context(visit).commit(visit)

    async def recover(self, visit: Visit, error: Exception) -> None:
        await super().recover(visit, error)
        await self.annotate(visit)
