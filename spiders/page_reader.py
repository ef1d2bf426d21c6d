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
# For a body up to this size, a change of thread would cost more than decoding does.
QUICK_TO_DECODE = 200_000


class PageReader:
    def __init__(self, job: Job, context: SiteContext) -> None:
        self._job = job
        self._context = context
        # However slow a site's pages are, they keep only one reader from the other sites.
        self._turn = asyncio.Lock()

    async def read(self, page: Page, answer: Response | Fetched, *, is_poll: bool = False) -> Visit:
        """The visit, whatever happens. A poll is a monitor's look at a page that it trusts."""
        try:
            if isinstance(answer, Response) and is_poll and self._is_unchanged(page, answer):
                now = utc_now()
                not_modified = Fetched(url=answer.url, status=304, date=now, fetched_at=now)
                return read_visit(self._context.snapshot, page, not_modified)
            async with self._turn:
                if isinstance(answer, Response):
                    await self._open_visit()
                return await self._read(page, answer, is_poll)
        except TooSlow as error:
            return failed_visit(page, unreadable(str(error)).trouble, utc_now())
        except Exception as error:  # noqa: BLE001
            visit = Visit(page=page, url=page.url, at=utc_now(), status="failed")
            set_aside(visit, error)
            return visit

    async def decode(self, response: Response) -> Fetched:
        if len(response.body) <= QUICK_TO_DECODE:
            return to_fetched(response)
        return await self._job.analyse(to_fetched, response)

    async def try_sample(self, fetched: Fetched) -> None:
        """Learning parses in this process, so a large page is tried elsewhere first."""
        if fetched.text and fetched.text.count("<") > HARMLESS_TAGS:
            try:
                async with self._turn:
                    await self._job.readers.run(try_page, fetched.text, fetched.url)
            except (TooSlow, ReadingError) as error:
                raise SiteTrouble("redesign", f"{fetched.url}: {error}") from error

    async def _open_visit(self) -> None:
        """Wait for room. Scrapy's task for a response ends once its item has left the pipelines."""
        room, task = self._job.open_visits, asyncio.current_task()
        assert task
        await room.acquire()
        task.add_done_callback(lambda _: room.release())

    def _is_unchanged(self, page: Page, response: Response) -> bool:
        is_same = self._job.polls.is_unchanged
        return response.status == 200 and is_same(page, response.url, response.body, utc_now())

    async def _read(self, page: Page, answer: Response | Fetched, is_poll: bool) -> Visit:
        analyse, polls = self._job.analyse, self._job.polls
        fetched = answer if isinstance(answer, Fetched) else await self.decode(answer)
        visit = await self._parse(page, fetched)
        if not is_poll:
            polls.put(page.id, None)
        elif fetched.status != 304:
            polls.put(page.id, await analyse(remember, visit, fetched, polls.get(page.id)))
        return visit

    async def _parse(self, page: Page, fetched: Fetched) -> Visit:
        # The links of a start page are read on the host that it has led to.
        site = self._context.snapshot.snapshot()
        note_response(site, page.url, fetched)
        if fetched.status == 304:
            return read_visit(site, page, fetched)
        visit, keeps_response = await self._job.readers.run(read_page, site, page, fetched)
        return replace(visit, page=page, fetched=fetched if keeps_response else None)
