"""Decides which pages go through the browser. Playwright is imported only once one does."""

import asyncio
import logging
from collections import Counter
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import barrier
from sentinel.job.meta import BROWSER_LOGIN, DONT_RENDER, GUESSED, SITE, START
from sentinel.job.responses import SITE_NEEDS_BROWSER, to_fetched
from sentinel.middlewares.base import Middleware
from sentinel.middlewares.client_rendered import is_client_rendered, visible_bytes
from sentinel.model.sites import SiteConfig
from sentinel.services.admin.chromium import BROWSER_SETTING, INSTALL_HINT, find_browser

if TYPE_CHECKING:
    from sentinel.middlewares.browser import Browser

logger = logging.getLogger(__name__)

# So many client-rendered pages in a row, or as many rendered in vain, settle the matter for a site.
CONCLUSIVE = 3


class RenderingMiddleware(Middleware):
    """Hands a downloaded page to the browser, and passes on what its scripts made of it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._browser: Browser | None = None
        # The sites that this job has found to need a browser.
        self._in_need: set[str] = set()
        self._empty_in_a_row: dict[str, int] = {}
        self._rendered_in_vain: Counter[str] = Counter()
        crawler.signals.connect(self._close, signals.spider_closed)

    def renders(self, site: SiteConfig) -> bool:
        """Whether all the site's pages go through the browser."""
        if site.options.render == "auto":
            return site.rendered or site.id in self._in_need
        return site.options.render == "always"

    async def process_response(self, request: Request, response: Response) -> Response:
        site = request.meta.get(SITE)
        if site is None or site.options.render == "never" or request.meta.get(DONT_RENDER):
            return response
        if response.status != 200 or not isinstance(response, HtmlResponse):
            return response
        response = await self._rendered_if_need_be(request, response, site)
        if site.id in self._in_need:
            response.flags.append(SITE_NEEDS_BROWSER)
        return response

    async def _rendered_if_need_be(
        self, request: Request, response: HtmlResponse, site: SiteConfig
    ) -> Response:
        if self.renders(site) or BROWSER_LOGIN in request.meta:
            return response if _is_challenge(response) else await self._render(request, response)
        if not is_client_rendered(response.body):
            self._empty_in_a_row[site.id] = 0
        elif self._rendered_in_vain[site.id] < CONCLUSIVE and not _is_challenge(response):
            if not request.meta.get(GUESSED):
                return await self._try_browser(request, response, site)
            # A script may draw no more than "no such thread", which says nothing of the site.
            return await self._render(request, response) if self._program() else response
        return response

    async def _try_browser(
        self, request: Request, served: HtmlResponse, site: SiteConfig
    ) -> Response:
        # One application among ordinary pages does not put a whole site in need of a browser.
        run = self._empty_in_a_row[site.id] = self._empty_in_a_row.get(site.id, CONCLUSIVE) + 1
        typical = run >= CONCLUSIVE or request.meta.get(START)
        if not typical and not self._program():
            raise IgnoreRequest(f"This page needs JavaScript. {INSTALL_HINT}")
        page = await self._render(request, served)
        if page.status != 200:
            return page
        if await asyncio.to_thread(visible_bytes, page.body) <= visible_bytes(served.body):
            self._rendered_in_vain[site.id] += 1
            return served
        self._rendered_in_vain[site.id] = 0
        if typical and site.id not in self._in_need:
            self._in_need.add(site.id)
            logger.info("%s needs JavaScript, so its pages are rendered in a browser", site.id)
        return page

    async def _render(self, request: Request, response: HtmlResponse) -> Response:
        if self._browser is None:
            if not (program := self._program()):
                raise SiteTrouble("browser", f"This site needs JavaScript. {INSTALL_HINT}")
            from sentinel.middlewares.browser import Browser

            self._browser = Browser(self.crawler, program)
        return await self._browser.render(request, response)

    def _program(self) -> str | None:
        return find_browser(self.crawler.settings.get(BROWSER_SETTING))

    async def _close(self) -> None:
        if self._browser:
            await self._browser.close()


def _is_challenge(response: Response) -> bool:
    """Running a challenge's script would be evading a block."""
    return barrier(to_fetched(response)) == "challenge"
