"""Chromium, driven through scrapy-playwright."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from playwright.async_api import Browser as RunningBrowser
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from sentinel.errors import SiteTrouble
from sentinel.job.meta import SITE
from sentinel.job.responses import FetchError
from sentinel.middlewares.page_render import PageRender
from sentinel.middlewares.session import Session, SessionMiddleware
from sentinel.middlewares.subresources import ScriptCache
from sentinel.services.admin.chromium import INSTALL_HINT, launch_options

logger = logging.getLogger(__name__)

BUSY_TABS = 6
BUSY_TABS_PER_SITE = 2
IDLE_TABS = 4
# Opening a tab costs more than a page does, but Chromium's memory grows while one stays open.
PAGES_PER_TAB = 25
SECONDS_TO_CLOSE = 5


@dataclass(eq=False)
class Tab:
    """A browser context of its own, which serves one site's session."""

    session: Session
    storage: list[Any] = field(repr=False)
    name: str = field(default_factory=lambda: uuid4().hex)
    page: Page | None = None
    uses: int = 0


class Chromium(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Starts with the first page that needs it, and again after a crash."""

    def __init__(self, config: Config, program: str) -> None:
        super().__init__(config)
        self._may_drop_sandbox = "chromium_sandbox" not in config.launch_options
        config.launch_options = launch_options(program) | config.launch_options
        self._running: RunningBrowser | None = None
        self._starting = asyncio.Lock()

    async def launch_browser(self) -> RunningBrowser:
        async with self._starting:
            if self.playwright is None:
                await self.start()
            while not (self._running and self._running.is_connected()):
                try:
                    self._running = await super().launch_browser()
                except PlaywrightError as error:
                    self._do_without_sandbox(error)
            return self._running

    def _do_without_sandbox(self, error: PlaywrightError) -> None:
        if not (self._may_drop_sandbox and "sandboxing" in error.message.lower()):
            message = f"The browser did not start ({_first_line(error)})"
            raise SiteTrouble("browser", f"{message}. {INSTALL_HINT}") from error
        logger.warning("Chromium's sandbox does not work here; going without it")
        self.config.launch_options["chromium_sandbox"] = self._may_drop_sandbox = False


class Browser(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Not registered as a download handler, since its pages load their parts through Scrapy."""

    def __init__(self, crawler: Crawler, program: str) -> None:
        super().__init__(crawler)
        # Its debug lines quote every address that a script asks for, secrets and all.
        logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)
        self.config.max_pages_per_context = 1
        self.config.navigation_timeout_ms = 0  # `render` keeps the time.
        self.browser_provider = Chromium(self.config, program)
        self._scripts = ScriptCache()
        self._idle: list[Tab] = []
        self._tabs = asyncio.Semaphore(BUSY_TABS)
        self._site_tabs: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(BUSY_TABS_PER_SITE)
        )

    async def render(self, request: Request, document: HtmlResponse) -> Response:
        site, seconds = request.meta[SITE], request.meta["download_timeout"]
        session = await SessionMiddleware.of(self.crawler).session(site)
        page_render = PageRender(self.crawler, request, document, session, self._scripts)
        async with self._site_tabs[site.id], self._tabs:
            await self.browser_provider.launch_browser()  # Outside the page's own time.
            tab, body = self._take_tab(session), None
            try:
                async with asyncio.timeout(seconds):
                    body = await page_render.run(await self._open(tab, page_render))
            except TimeoutError as error:
                message = f"The page's scripts did not finish within {seconds:g} s"
                raise FetchError(message) from error
            except PlaywrightError as error:
                message = f"The browser failed on the page: {_first_line(error)}"
                raise FetchError(message) from None  # Its call log quotes what was typed.
            finally:
                page_render.subresources.stop()
                await (self._close_tab(tab) if body is None else self._put_back(tab))
        if 0 < (limit := self.crawler.settings.getint("DOWNLOAD_MAXSIZE")) < len(body):
            raise IgnoreRequest(f"The page exceeds DOWNLOAD_MAXSIZE ({limit} B) once rendered")
        return page_render.outcome(body)

    async def _open(self, tab: Tab, page_render: PageRender) -> Page:
        meta = {
            "playwright": True,
            "playwright_context": tab.name,
            "playwright_context_kwargs": {
                "user_agent": self.crawler.settings["USER_AGENT"],
                "service_workers": "block",
                "accept_downloads": False,
                # Scripts then write times in the zone that Sentinel reads them in.
                "timezone_id": page_render.site.options.timezone or "UTC",
                "storage_state": {"cookies": [], "origins": tab.storage},
            },
            "playwright_page": tab.page,
            "playwright_include_page": True,
            "playwright_page_init_callback": page_render.prepare,
            # A load event may never come, and PageMethods too would wait for one.
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        response = await self.download_request(Request(page_render.document.url, meta=meta))
        page: Page = response.meta["playwright_page"]
        tab.page, tab.uses = page, tab.uses + 1
        return page

    def _take_tab(self, session: Session) -> Tab:
        for tab in self._idle:
            if tab.session is session and tab.storage is session.storage:
                self._idle.remove(tab)
                return tab
        return Tab(session, session.storage)

    async def _put_back(self, tab: Tab) -> None:
        if tab.page and tab.uses < PAGES_PER_TAB and tab.page.context.pages == [tab.page]:
            with suppress(PlaywrightError):
                # Ends the page's scripts.
                await tab.page.goto("about:blank", timeout=SECONDS_TO_CLOSE * 1000)
                self._idle.append(tab)
                if len(self._idle) <= IDLE_TABS:
                    return
                tab = self._idle.pop(0)
        await self._close_tab(tab)

    async def _close_tab(self, tab: Tab) -> None:
        if wrapper := self.context_wrappers.get(tab.name):
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), SECONDS_TO_CLOSE)


def _first_line(error: PlaywrightError) -> str:
    return error.message.partition("\n")[0]
