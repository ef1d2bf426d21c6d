"""`scrapy crawl similar`: best-first search for the pages most like some known ones."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from sentinel.errors import InputError, SiteError
from sentinel.model.arguments import parse_arguments, parse_url
from sentinel.model.fetched import Fetched
from sentinel.services.parsing.profiles import ProfiledPage
from sentinel.services.web.similar import (
    MOST_INPUTS,
    SimilarSearch,
    confirmed_inputs,
    read_fetched,
    save_candidates,
)
from sentinel.spiders.roaming import RoamingSpider
from sentinel.strategy.best_first import BestFirst

PAGES_AT_ONCE = 8
REQUESTS_PER_RESULT = 10
LEAST_DEFAULT_BUDGET = 50


@dataclass(slots=True, kw_only=True)
class Arguments:
    url: Annotated[list[str], Meta(max_length=MOST_INPUTS)] = field(default_factory=list)
    topic: str | None = None
    count: Annotated[int, Meta(gt=0, le=1000)] = 20
    budget: Annotated[int, Meta(gt=0, le=20_000)] | None = None


class SimilarSpider(RoamingSpider):
    name = "similar"

    async def run(self) -> AsyncIterator[Any]:
        arguments = parse_arguments(Arguments, self.arguments)
        urls = list(dict.fromkeys(map(parse_url, arguments.url)))
        budget = arguments.budget or max(
            LEAST_DEFAULT_BUDGET, arguments.count * REQUESTS_PER_RESULT
        )
        frontier = BestFirst(budget)
        search = await self.job.analyse(
            SimilarSearch, await self._inputs(urls, arguments.topic, frontier), frontier
        )
        self.logger.info("Looking for %d pages within %d requests", arguments.count, budget)
        while links := await self.job.analyse(frontier.next_links, PAGES_AT_ONCE):
            answers = await asyncio.gather(*(self._follow(link.url) for link in links))
            for link, answer in zip(links, answers, strict=True):
                await self.job.analyse(search.visit, link, answer)
        like = [*urls, arguments.topic] if arguments.topic else urls
        sites = await self.job.analyse(search.best_sites, arguments.count, like)
        await self.job.in_store(save_candidates, sites)
        self.logger.info("%d requests led to %d sites", budget - frontier.requests_left, len(sites))
        for site in sites:
            self.logger.info("%.3f, %d pages: %r", site.score, len(site.pages), site.pages[0].url)
            for page in site.pages:
                yield {"site": site.id, "site_score": site.score} | asdict(page)

    async def _inputs(
        self, urls: list[str], topic: str | None, frontier: BestFirst
    ) -> list[ProfiledPage]:
        if not urls and not topic:
            raise InputError("Give the known pages with -a url=URL[,URL], or -a topic=NAME")
        for url in urls:
            self.trust(url)
            frontier.charge(url)
        if frontier.requests_left <= 0:
            raise InputError("The budget would be used up by the known pages alone")
        inputs: list[ProfiledPage] = []
        if topic:
            inputs, sites = await self.job.in_store(confirmed_inputs, topic)
            for site in sites:
                self.trust(site.url)
        for url in urls:
            try:
                fetched = await self.fetch(url, start=True)
                inputs.append(await self.job.analyse(read_fetched, fetched))
            except SiteError as error:
                raise SiteError(f"Cannot start from {url}: {error}") from error
            if fetched.url != url:
                frontier.charge(fetched.url)
        return inputs

    async def _follow(self, url: str) -> Fetched | None:
        try:
            # The frontier follows redirects itself, so that each request is within the budget.
            return await self.fetch(url, dont_redirect=True, dont_retry=True)
        except SiteError as error:
            self.crawler.stats.inc_value("similar/unread")
            self.logger.debug("Could not fetch %r: %s", url, error)
            return None
