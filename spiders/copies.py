"""`scrapy crawl copies`: rechecks known copies of the works, and searches the web for more."""

import asyncio
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta

from sentinel.errors import SiteError
from sentinel.model.arguments import parse_arguments
from sentinel.model.fetched import Fetched
from sentinel.model.sites import Site
from sentinel.services.copies.recheck import recheck
from sentinel.services.copies.report import ranked_copies
from sentinel.services.copies.sightings import known_copies
from sentinel.services.copies.works import work_names
from sentinel.services.ingest.steps import Ingest
from sentinel.services.web.copy_pages import pages_to_recheck, read_page, record_page
from sentinel.services.web.copy_search import Query, WorkSearch, finish_search
from sentinel.services.web.engines import Engine, EngineResults, SearchError, choose_engine
from sentinel.spiders.roaming import RoamingSpider

PAGES_AT_ONCE = 16


@dataclass(slots=True, kw_only=True)
class Arguments:
    work: str | None = None
    # For each work. With 0, known copies are rechecked and nothing is searched.
    queries: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    engine: Literal["searxng", "brave"] | None = None


class CopiesSpider(RoamingSpider):
    name = "copies"

    async def run(self) -> AsyncIterator[Any]:
        arguments = parse_arguments(Arguments, self.arguments)
        works = await self.job.in_store(work_names, arguments.work)
        engine = None if arguments.queries == 0 else choose_engine(self._setting, arguments.engine)
        self._ingest = await self.job.in_store(Ingest)
        self._turns = asyncio.Semaphore(PAGES_AT_ONCE)
        # The works that each page visited copies; None for a page that could not be read.
        self._visited: dict[str, set[str] | None] = {}
        failure = None
        for work in works:
            await self._visit_all(await self.job.in_store(pages_to_recheck, work))
            if engine and not failure:
                try:
                    await self._search(engine, work, arguments.queries)
                except SearchError as error:
                    failure = SearchError(f"{error} The search for {work} is incomplete.")
            for row in await self.job.in_store(lambda store: list(ranked_copies(store, work))):  # noqa: B023
                self.logger.info(
                    "%s: %.2f, %s, %r",
                    work,
                    row["similarity"],
                    row["state"],
                    row["url"] or row["site"],
                )
                yield row
        await self.job.alerts.send_due()
        if failure:
            raise failure

    async def _search(self, engine: Engine, work: str, budget: int | None) -> None:
        self.trust(engine.endpoint)
        search = await self.job.in_store(WorkSearch, work, budget)
        self.logger.info("%s: at most %d queries to %s", work, search.budget, engine.name)
        unread: set[str] = set()
        while query := search.next_query():
            results = await self._ask(engine, query, search.language)
            await self._visit_all(dict.fromkeys(results.urls))
            unread.update(url for url in results.urls if self._visited[url] is None)
            copies = [url for url in results.urls if work in (self._visited[url] or ())]
            search.note(query, results, copies)
        await self.job.in_store(finish_search, search)
        self.logger.info(
            "%s: %d queries led to %d results with a copy, and %d pages that could not be read",
            *(work, search.sent, len(search.copies), len(unread)),
        )
        if search.failures:
            self.logger.warning("%s: engines failed: %r", work, sorted(search.failures))

    async def _ask(self, engine: Engine, query: Query, language: str | None) -> EngineResults:
        self.crawler.stats.inc_value("copies/queries")
        try:
            # An API is not crawled, and a redirect would take the phrase and the key elsewhere.
            answer = await self.fetch(
                engine.url(query.phrase, language, query.page),
                engine.headers,
                dont_obey_robotstxt=True,
                dont_redirect=True,
                dont_cache=True,
            )
        except SiteError as error:
            raise SearchError(f"{engine.name} gave no results: {error}.") from error
        await asyncio.sleep(engine.pause(answer))
        return engine.read(answer)

    async def _visit_all(self, pages: dict[str, Site | None]) -> None:
        await asyncio.gather(
            *(self._visit(url, site) for url, site in pages.items() if url not in self._visited)
        )

    async def _visit(self, url: str, site: Site | None) -> None:
        if site:
            self.trust(site.url)
        async with self._turns:
            try:
                self._visited[url] = await self._check(
                    url, await self.fetch(url, site=site and site.config)
                )
            except SiteError as error:
                self._visited[url] = None
                self.crawler.stats.inc_value("copies/unread")
                self.logger.warning("Could not check %r: %s", url, error)

    async def _check(self, url: str, fetched: Fetched) -> set[str]:
        """Recheck the page's known copies and store its new ones. Returns their works."""
        works, doubt = set(), None
        copies = await self.job.in_store(known_copies, [url, fetched.url])
        for known in copies:
            fetch = partial(self.fetch, site=known.site, dont_cache=True)
            try:
                if await recheck(known, url, fetched, fetch, self.job):
                    works.add(known.copy.work)
            except SiteError as error:
                doubt = error
        if doubt:
            raise doubt
        if fetched.status == 200 or not copies:
            readings = await self.job.analyse(read_page, fetched)
            works |= await self.job.in_store(record_page, self._ingest, url, fetched, readings)
        return works

    def _setting(self, name: str) -> str | None:
        return self.settings.get(name) or os.environ.get(name)
