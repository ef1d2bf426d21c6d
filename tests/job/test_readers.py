"""A slow or crashing parse costs that page alone."""

import asyncio
import os

import pytest

from sentinel.job.readers import Readers, ReadingError, TooSlow
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from tests.support.processes import crawl
from tests.support.small_web import page

SLOW = "<html><body>" + "<li><dd>x" * 70_000


def with_readers(scenario, cpu_seconds):
    async def main():
        readers = Readers(cpu_seconds)
        try:
            await scenario(readers)
        finally:
            await readers.close()

    asyncio.run(main())


def test_an_endless_call_into_c_is_ended_and_the_next_is_served():
    async def scenario(readers):
        with pytest.raises(TooSlow, match="0.1 CPU seconds"):
            await readers.run(sum, range(10**15))
        assert await readers.run(sum, range(4)) == 6

    with_readers(scenario, 0.1)


def test_a_busy_reader_holds_up_no_other_call():
    async def scenario(readers):
        endless = asyncio.create_task(readers.run(sum, range(10**15)))
        await asyncio.sleep(0)
        assert await readers.run(sum, range(4)) == 6
        assert not endless.done()
        endless.cancel()

    with_readers(scenario, 600)


def test_errors_and_crashes_are_reported():
    async def scenario(readers):
        with pytest.raises(ReadingError, match="ValueError"):
            await readers.run(int, "x")
        with pytest.raises(ReadingError, match="status 9"):
            await readers.run(os._exit, 9)
        assert await readers.run(print, "Output must not garble the answer") is None

    with_readers(scenario, 60)


def test_a_slow_page_fails_with_its_reason(store, serve):
    links = [("/slow", "A slow page"), ("/next", "The next page")]
    pages = {"/": page("The front page.", links=links), "/slow": SLOW, "/next": page("More text.")}
    crawl("site", url=serve(pages).url(), settings={"SENTINEL_PAGE_SECONDS": 1.5})
    [failed] = store.find(Page, {"status": "failed"})
    assert failed.url.endswith("/slow") and "more than 1.5 CPU seconds" in failed.detail
    assert store.count(Post) == 2 and "/slow" in store.find(Site)[0].last_problem


def test_a_slow_start_page_is_not_learnt_from(serve):
    settings = {"SENTINEL_PAGE_SECONDS": 0.5}
    result = crawl("forum", url=serve({"/": SLOW}).url(), settings=settings, check=False)
    assert result.status == 1 and "more than 0.5 CPU seconds" in result.stderr
