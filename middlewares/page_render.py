"""One downloaded page, played in the browser until its scripts have done their work."""

import asyncio
from contextlib import suppress
from time import monotonic
from urllib.parse import unquote_plus

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from sentinel.extract.barriers import PASSWORD_FIELD
from sentinel.job.meta import BROWSER_LOGIN, SITE
from sentinel.job.responses import RENDERED, FetchError
from sentinel.middlewares.client_rendered import is_client_rendered, visible_bytes
from sentinel.middlewares.session import Session
from sentinel.middlewares.subresources import Answer, ScriptCache, Subresources
from sentinel.model.access import Cookie, Login
from sentinel.model.sites import SiteConfig

# A page is done when it has been still for QUIET seconds; an empty one gets QUIET_IF_EMPTY.
QUIET = 0.2
QUIET_IF_EMPTY = 3
ERROR_NOTICE_SIZE = 300

HTML = "text/html; charset=utf-8"
MEASURE = "[document.querySelectorAll('*').length, document.body?.textContent.length]"
USERNAME_FIELD = 'input:is([type="text" i], [type="email" i], [type="tel" i], :not([type])):visible'


class PageRender:
    def __init__(
        self,
        crawler: Crawler,
        request: Request,
        document: HtmlResponse,
        session: Session,
        scripts: ScriptCache,
    ) -> None:
        self.document = document
        self.site: SiteConfig = request.meta[SITE]
        self.subresources = Subresources(crawler, request, scripts)
        self._request = request
        self._session = session
        # Taken out, lest a redirect inherit it.
        self._login: Login | None = request.meta.pop(BROWSER_LOGIN, None)
        self._typed_password: str | None = None
        self._opened = False
        self._destination: str | None = None

    async def prepare(self, page: Page, request: Request) -> None:
        self._opened = False
        await page.route("**", self._route)
        root = self.document.urljoin("/")
        for cookie in self._session.readable_cookies():
            with suppress(PlaywrightError):  # Chromium is stricter than the jar.
                await page.context.add_cookies(
                    [{"name": cookie.name, "value": cookie.value or "", "url": root}]
                )

    async def run(self, page: Page) -> bytes:
        html = await self._settle(page)
        return await self._log_in(page, self._login) if self._login else html

    def outcome(self, html: bytes) -> Response:
        """The response that the site would have sent, had it made the page itself."""
        if self._destination:
            return Response(self.document.url, status=302, headers={"Location": self._destination})
        if self.subresources.site_error:
            raise self.subresources.site_error
        if self.subresources.missing and is_client_rendered(html):
            raise FetchError(f"The page stays empty without {self.subresources.missing}")
        headers = self.document.headers.copy()
        headers["Content-Type"] = HTML
        for name in ("Content-Length", "ETag", "Last-Modified"):
            headers.pop(name, None)
        flags = [*self.document.flags, RENDERED]
        return self.document.replace(
            status=self._status(html), headers=headers, body=html, encoding="utf-8", flags=flags
        )

    def _status(self, html: bytes) -> int:
        statuses = self.subresources.statuses or [200]
        if overloaded := [status for status in statuses if status == 429 or status >= 500]:
            return overloaded[0]
        refused = min(statuses) >= 400 and visible_bytes(html) < ERROR_NOTICE_SIZE
        return statuses[-1] if refused else 200

    async def _settle(self, page: Page) -> bytes:
        # Some pages never stop: they poll, or keep a request open.
        deadline = monotonic() + self._request.meta["download_timeout"] / 2
        state, still_since = None, monotonic()
        while not self._destination:
            await asyncio.sleep(QUIET / 2)
            previous, state = state, (await page.evaluate(MEASURE), self.subresources.left)
            if state != previous or self.subresources.loading:
                still_since = monotonic()
            still = monotonic() - still_since
            if monotonic() > deadline:
                self.subresources.missing = (
                    self.subresources.missing or "the answers that it is waiting for"
                )
                return await _html(page)
            if still >= QUIET:
                html = await _html(page)
                failed = self.subresources.site_error or self._status(html) != 200
                if failed or still >= QUIET_IF_EMPTY or not is_client_rendered(html):
                    return html
        return b""

    async def _log_in(self, page: Page, login: Login) -> bytes:
        self._typed_password, self.subresources.own_hosts_only = login.password, True
        form = page.locator(f"form:has({PASSWORD_FIELD}:visible)")
        scope = form.first if await form.count() else page
        await scope.locator(USERNAME_FIELD).first.fill(login.username)
        for name, value in login.fields.items():
            await scope.locator(f"[name={name!r}]").first.fill(value)
        password = scope.locator(f"{PASSWORD_FIELD}:visible").first
        await password.fill(login.password)
        self.subresources.statuses.clear()
        await password.press("Enter")
        html = await self._settle(page)
        state = await page.context.storage_state()
        self._session.storage = list(state["origins"])
        known = {cookie.name for cookie in self._session.jar}
        for new in (cookie for cookie in state["cookies"] if cookie["name"] not in known):
            self._session.add(Cookie(name=new["name"], value=new["value"], domain=new["domain"]))
        return html

    async def _route(self, route: Route) -> None:
        # The page may be gone by now, or may ask for an address that is none.
        with suppress(PlaywrightError, ValueError):
            answer = await self._answer(route.request)
            await (route.fulfill(**answer) if answer else route.abort())

    async def _answer(self, wanted: BrowserRequest) -> Answer | None:
        if self._typed_password and self._typed_password in unquote_plus(
            wanted.url.partition("?")[2]
        ):
            return None
        match wanted.resource_type:
            case "document" if wanted.frame.parent_frame is None:
                return await self._navigate(wanted)
            case "script":
                return await self.subresources.script(wanted)
            case "xhr" | "fetch" if wanted.method in {"GET", "POST"}:
                return await self.subresources.fetch(wanted)
            case "stylesheet":
                # Applications wait for their styles, and give up if these fail.
                return {"content_type": "text/css", "body": ""}
        return None

    async def _navigate(self, wanted: BrowserRequest) -> Answer:
        if not self._opened:
            self._opened = True
            return {"content_type": HTML, "body": self.document.text.encode(errors="replace")}
        if self._typed_password:
            if wanted.method == "POST":
                await self.subresources.fetch(wanted)
            self._destination = self.site.url
        elif wanted.method == "GET" and wanted.url != self.document.url:
            self._destination = wanted.url
        return {"status": 204}  # Keeps the browser where it is.


async def _html(page: Page) -> bytes:
    return (await page.content()).encode(errors="replace")
