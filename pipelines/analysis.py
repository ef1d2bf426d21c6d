"""The pipelines that read new and changed posts."""

from sentinel.model.visit import Visit
from sentinel.pipelines.base import VisitPipeline
from sentinel.services.copies import check_copies
from sentinel.services.ingest import judge_findings, name_languages, score_posts


class LanguagePipeline(VisitPipeline):
    async def annotate(self, visit: Visit) -> None:
        await self.job.analyse(name_languages, visit.changes.posts)


class ConceptScorePipeline(VisitPipeline):
    """Adds a finding for each post and topic whose terms weigh more than its threshold."""

    async def annotate(self, visit: Visit) -> None:
        scorer = self.job.scorers[visit.page.site]
        visit.findings += await self.job.analyse(score_posts, scorer, visit.changes.posts)


class SemanticFilterPipeline(VisitPipeline):
    """Tells offers from talk about them, and reads their prices and other facts."""

    def applies_to(self, visit: Visit) -> bool:
        return bool(visit.findings)

    async def annotate(self, visit: Visit) -> None:
        scorer = self.job.scorers[visit.page.site]
        await self.job.analyse(judge_findings, scorer, visit.changes.posts, visit.findings)


class CopyCheckPipeline(VisitPipeline):
    """Adds a finding for each protected work that a post copies."""

    async def annotate(self, visit: Visit) -> None:
        visit.findings += await self.job.in_store(check_copies, visit.changes.posts)
