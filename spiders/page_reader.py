"""Turns one site's responses into visits, and parses none of them in the job's own process."""

import asyncio
from dataclasses import replace

from scrapy.http import Response

from sentinel.errors import SiteTrouble
from sentinel.job.context import SiteContext
from sentinel.job.job import Job
from sentinel.job.readers import ReadingError, TooSlow
from sentinel.job.responses import to_fetched
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.record import utc_now
from sentinel.model.visit import Visit
from sentinel.services.crawl.crawl import note_response
from sentinel.services.crawl.poll_cache import remember
from sentinel.services.crawl.reading import read_page, try_page
from sentinel.services.parsing.outcomes import unreadable
from sentinel.services.parsing.reader import failed_visit, read_visit, set_aside

# With no more than this, no page takes long to parse.
HARMLESS_TAGS = 5000


class PageReader:
    def __init__(self, job: Job, context: SiteContext) -> None:
        self._job = job
        self._context = context
        # However slow a site's pages are, they keep only one reader from the other sites.
        self._turn = asyncio.Lock()

    async def read(self, page: Page, answer: Response | Fetched, *, is_poll: bool = False) -> Visit:
        """The visit, whatever happens. A poll is a monitor's look at a page that it trusts."""
        try:
            if isinstance(answer, Fetched):
                return await self._parse(page, answer)
            if is_poll:
                return await self._poll(page, answer)
            self._job.polls.put(page.id, None)
            return await self._parse(page, await self._job.analyse(to_fetched, answer))
        except TooSlow as error:
            return failed_visit(page, unreadable(str(error)).trouble, utc_now())
        except Exception as error:  # noqa: BLE001
            visit = Visit(page=page, url=page.url, at=utc_now(), status="failed")
            set_aside(visit, error)
            return visit

    async def try_sample(self, fetched: Fetched) -> None:
        """Learning parses in this process, so a large page is tried elsewhere first."""
        if fetched.text and fetched.text.count("<") > HARMLESS_TAGS:
            try:
                async with self._turn:
                    await self._job.readers.run(try_page, fetched.text, fetched.url)
            except (TooSlow, ReadingError) as error:
                raise SiteTrouble("redesign", f"{fetched.url}: {error}") from error

    async def _poll(self, page: Page, response: Response) -> Visit:
        polls, now = self._job.polls, utc_now()
        if response.status == 200 and polls.is_unchanged(page, response.url, response.body, now):
            not_modified = Fetched(url=response.url, status=304, date=now, fetched_at=now)
            return await self._parse(page, not_modified)
        fetched = await self._job.analyse(to_fetched, response)
        visit = await self._parse(page, fetched)
        if fetched.status != 304:
            polls.put(
                page.id, await self._job.analyse(remember, visit, fetched, polls.get(page.id))
            )
        return visit

    async def _parse(self, page: Page, fetched: Fetched) -> Visit:
        # The links of a start page are read on the host that it has led to.
        site = self._context.snapshot.snapshot()
        note_response(site, page.url, fetched)
        if fetched.status == 304:
            return read_visit(site, page, fetched)
        async with self._turn:
            visit, keeps_response = await self._job.readers.run(read_page, site, page, fetched)
        return replace(visit, page=page, fetched=fetched if keeps_response else None)
