"""Chromium, driven through scrapy-playwright, with a fresh context for every page."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from sentinel.errors import SiteTrouble
from sentinel.middlewares.base import FetchError
from sentinel.middlewares.session import Session, SessionMiddleware
from sentinel.middlewares.tab import ScriptCache, Tab
from sentinel.services.browser import INSTALL_HINT, launch_options

logger = logging.getLogger(__name__)

OPEN_PAGES = 6
OPEN_PAGES_PER_SITE = 2
SECONDS_TO_CLOSE = 10


class Browser(ScrapyPlaywrightDownloadHandler):
    """Not registered as a download handler, since its pages load their parts through Scrapy."""

    def __init__(self, crawler: Crawler, program: str) -> None:
        super().__init__(crawler)
        self.config.max_pages_per_context = 1
        self.config.navigation_timeout_ms = 0  # `render` keeps the time.
        self.config.launch_options = launch_options(program) | self.config.launch_options
        self._starting = asyncio.Lock()
        self._scripts = ScriptCache()
        self._pages = asyncio.Semaphore(OPEN_PAGES)
        self._site_pages: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(OPEN_PAGES_PER_SITE)
        )

    async def render(self, request: Request, document: HtmlResponse) -> Response:
        site = request.meta["site"]
        session = await SessionMiddleware.of(self.crawler).session(site)
        tab = Tab(self.crawler, request, document, session, self._scripts)
        seconds, context = request.meta["download_timeout"], str(id(tab))
        visit = self._visit(tab, session, context)
        async with self._site_pages[site.id], self._pages:
            await self._start()
            try:
                async with asyncio.timeout(seconds):
                    await self.download_request(visit)
                    # Not a PageMethod: those wait for a load event, which may never come.
                    body = await tab.run(visit.meta["playwright_page"])
            except TimeoutError as error:
                message = f"The page's scripts did not finish within {seconds:g} s"
                raise FetchError(message) from error
            except PlaywrightError as error:
                message = f"The browser failed on the page: {_first_line(error)}"
                raise FetchError(message) from error
            finally:
                tab.stop_loading()
                await self._close_context(context)
        if 0 < (limit := self.crawler.settings.getint("DOWNLOAD_MAXSIZE")) < len(body):
            raise IgnoreRequest(f"The page exceeds DOWNLOAD_MAXSIZE ({limit} B) once rendered")
        return tab.outcome(body)

    def _visit(self, tab: Tab, session: Session, context: str) -> Request:
        options: dict[str, Any] = {
            "user_agent": self.crawler.settings["USER_AGENT"],
            "service_workers": "block",
            "accept_downloads": False,
            # Scripts that write times into a page then agree with Sentinel's default zone.
            "timezone_id": "UTC",
            "storage_state": {"cookies": [], "origins": session.storage},
        }
        meta = {
            "playwright": True,
            "playwright_context": context,
            "playwright_context_kwargs": options,
            "playwright_include_page": True,
            "playwright_page_init_callback": tab.open,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        return Request(tab.document.url, meta=meta)

    async def _start(self) -> None:
        """Start the browser, or start it again after a crash."""
        async with self._starting:
            if not hasattr(self, "browser_provider"):
                # scrapy-playwright does this when the engine starts, which is long past.
                await self._launch()
            options = self.config.launch_options
            while True:
                try:
                    return await self._maybe_launch_browser()
                except PlaywrightError as error:
                    if not (options["chromium_sandbox"] and "sandbox" in error.message.lower()):
                        message = f"The browser did not start ({_first_line(error)})"
                        raise SiteTrouble("browser", f"{message}. {INSTALL_HINT}") from error
                logger.warning("This system does not let Chromium use its sandbox; going without")
                options["chromium_sandbox"] = False

    async def _close_context(self, name: str) -> None:
        if wrapper := self.context_wrappers.get(name):
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), SECONDS_TO_CLOSE)


def _first_line(error: PlaywrightError) -> str:
    return error.message.partition("\n")[0]
