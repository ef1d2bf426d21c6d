from sentinel.model.visit import Visit
from sentinel.pipelines.base import VisitPipeline
from sentinel.services.crawl.change_check import check_changes


class ChangeCheckPipeline(VisitPipeline):
    """Finds the posts that are new, edited or gone, by hashes of their content."""

    def applies_to(self, visit: Visit) -> bool:
        return True

    async def annotate(self, visit: Visit) -> None:
        await self.job.in_store(check_changes, self.context(visit).site, visit)
