"""The pipelines that read new and changed posts."""

from sentinel.job.job import Job
from sentinel.model.pages import holds_posts
from sentinel.model.visit import Visit
from sentinel.pipelines.base import VisitPipeline
from sentinel.services.copies.check import check_visit
from sentinel.services.ingest.signs import mark_signs
from sentinel.services.ingest.steps import judge_findings, name_languages, score_posts
from sentinel.services.search.quotes import original_quotes


class LanguagePipeline(VisitPipeline):
    async def annotate(self, visit: Visit) -> None:
        await self.job.analyse(name_languages, visit.changes.posts)


class ConceptScorePipeline(VisitPipeline):
    """Adds a finding for each post and topic whose terms weigh more than its threshold."""

    async def annotate(self, visit: Visit) -> None:
        scorer = self.context(visit).scorer
        await self.job.in_store(mark_signs, visit.changes.posts)
        quoted = await _original_quotes(self.job, visit)
        visit.findings += await self.job.analyse(score_posts, scorer, visit.changes.posts, quoted)


class SemanticFilterPipeline(VisitPipeline):
    """Tells offers from talk about them, and reads their prices and other facts."""

    def applies_to(self, visit: Visit) -> bool:
        return bool(visit.findings)

    async def annotate(self, visit: Visit) -> None:
        scorer = self.context(visit).scorer
        quoted = await _original_quotes(self.job, visit)
        await self.job.analyse(judge_findings, scorer, visit.changes.posts, visit.findings, quoted)


class CopyCheckPipeline(VisitPipeline):
    """Adds a finding for each protected work that a post copies, and notices copies that return."""

    def applies_to(self, visit: Visit) -> bool:
        return visit.status == "present" and holds_posts(visit.page)

    async def annotate(self, visit: Visit) -> None:
        visit.findings += await self.job.in_store(check_visit, visit)


async def _original_quotes(job: Job, visit: Visit) -> dict[str, str]:
    posts = visit.changes.posts
    return await job.in_store(original_quotes, posts) if any(p.quotes for p in posts) else {}
