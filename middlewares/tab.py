"""One page in the browser.

The browser has no network. Scrapy fetches what the page asks for, so the address guard,
robots.txt, cookies, proxy and size limits apply to it as to any other request.
"""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from time import monotonic
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import PASSWORD_FIELD
from sentinel.middlewares.base import FetchError, host_of, is_on_site
from sentinel.middlewares.forms import USERNAME_FIELD
from sentinel.middlewares.session import Session
from sentinel.middlewares.shells import is_shell, text_size
from sentinel.model.access import Cookie, Login

MOST_PARTS = 200
PARTS_AT_ONCE = 6
# A page is done when it has been still for QUIET seconds; an empty one gets QUIET_IF_EMPTY.
QUIET = 0.15
QUIET_IF_EMPTY = 3
ERROR_NOTICE_SIZE = 300

MEASURE = "[document.querySelectorAll('*').length, document.body?.textContent.length ?? 0]"
HTML = "text/html; charset=utf-8"
# Scrapy sets the request's itself, and has undone what the response's describe.
TRANSPORT_HEADERS = {
    *("accept-encoding", "connection", "content-encoding", "content-length", "cookie", "host"),
    "transfer-encoding",
}


class ScriptCache:
    """Saves a site from sending its application again for every page."""

    LIFETIME = 3600
    SIZE = 64 * 1024 * 1024

    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[str, str], tuple[float, dict[str, Any]]] = OrderedDict()

    def get(self, site_id: str, url: str) -> dict[str, Any] | None:
        expires, answer = self._entries.get((site_id, url), (0, None))
        return answer if expires > monotonic() else None

    def put(self, site_id: str, url: str, answer: dict[str, Any]) -> None:
        self._entries[site_id, url] = (monotonic() + self.LIFETIME, answer)
        self._entries.move_to_end((site_id, url))
        size = sum(len(answer["body"]) for _, answer in self._entries.values())
        while size > self.SIZE or len(self._entries) > 10 * MOST_PARTS:
            size -= len(self._entries.popitem(last=False)[1][1]["body"])


class Tab:
    def __init__(
        self,
        crawler: Crawler,
        request: Request,
        document: HtmlResponse,
        session: Session,
        scripts: ScriptCache,
    ) -> None:
        self.document = document
        self._crawler = crawler
        self._request = request
        self._site = request.meta["site"]
        self._origin = urljoin(document.url, "/")
        self._session = session
        self._scripts = scripts
        # Taken out, lest a redirect inherit it.
        self._login: Login | None = request.meta.pop("browser_login", None)
        self._opened = False
        self._password_typed = False
        self._parts_left = MOST_PARTS
        self._connections = asyncio.Semaphore(PARTS_AT_ONCE)
        self._loading: set[asyncio.Task[dict[str, Any] | None]] = set()
        # How the page fared: where it went, what the site's data came with, what failed.
        self._destination: str | None = None
        self._data_statuses: list[int] = []
        self._site_error: Exception | None = None
        self._missing: str | None = None

    async def open(self, page: Page, request: Request) -> None:
        self._opened = False
        await page.route("**", self._answer)
        for cookie in self._session.readable_cookies():
            with suppress(PlaywrightError):  # Chromium is stricter than the jar.
                await page.context.add_cookies(
                    [{"name": cookie.name, "value": cookie.value or "", "url": self._origin}]
                )

    async def run(self, page: Page) -> bytes:
        """The page's HTML, once its scripts have done their work."""
        await self._settle(page)
        if self._login:
            await self._log_in(page, self._login)
        return await _html(page)

    def stop_loading(self) -> None:
        self._parts_left = 0
        for task in self._loading:
            task.cancel()

    def outcome(self, body: bytes) -> Response:
        """The response that the site would have sent, had it made the page itself."""
        if self._destination:
            return Response(self.document.url, status=302, headers={"Location": self._destination})
        if self._site_error:
            raise self._site_error
        if self._missing and is_shell(body):
            raise FetchError(f"The page stays empty without {self._missing}")
        headers = self.document.headers.copy()
        headers["Content-Type"] = HTML
        for name in ("Content-Length", "ETag", "Last-Modified"):
            headers.pop(name, None)
        flags = [*self.document.flags, "rendered"]
        return self.document.replace(
            status=self._status(body), headers=headers, body=body, encoding="utf-8", flags=flags
        )

    def _status(self, body: bytes) -> int:
        worst = max(self._data_statuses, default=200)
        if worst >= 500 or 429 in self._data_statuses:
            return worst
        refused = min(self._data_statuses, default=200) >= 400
        return worst if refused and text_size(body) < ERROR_NOTICE_SIZE else 200

    async def _settle(self, page: Page) -> None:
        # Some pages never stop: they poll, or keep a request open.
        deadline = monotonic() + self._request.meta["download_timeout"] / 2
        state, still_since = None, monotonic()
        while not self._destination:
            await asyncio.sleep(QUIET / 3)
            previous, state = state, (await page.evaluate(MEASURE), self._parts_left)
            if state != previous or self._loading:
                still_since = monotonic()
            still = monotonic() - still_since
            if monotonic() > deadline:
                self._missing = self._missing or "the answers that it is still waiting for"
                return
            if still >= QUIET_IF_EMPTY or (still >= QUIET and await self._is_filled(page)):
                return

    async def _is_filled(self, page: Page) -> bool:
        if self._site_error or max(self._data_statuses, default=200) >= 400:
            return True
        return not is_shell(await _html(page))

    async def _log_in(self, page: Page, login: Login) -> None:
        self._password_typed = True
        form = page.locator(f"form:has({PASSWORD_FIELD})")
        scope = form.first if await form.count() else page
        await scope.locator(USERNAME_FIELD).first.fill(login.username)
        for name, value in login.fields.items():
            await scope.locator(f"[name={name!r}]").first.fill(value)
        password = scope.locator(PASSWORD_FIELD).first
        await password.fill(login.password)
        self._data_statuses.clear()
        await password.press("Enter")
        await self._settle(page)
        state = await page.context.storage_state()
        self._session.storage = list(state["origins"])
        for kept in state["cookies"]:
            if not self._session.has_cookie(kept["name"]):
                self._session.add(
                    Cookie(name=kept["name"], value=kept["value"], domain=kept["domain"])
                )

    async def _answer(self, route: Route) -> None:
        task = asyncio.create_task(self._choose_answer(route))
        self._loading.add(task)
        await asyncio.wait([task])
        self._loading.remove(task)
        answer = None if task.cancelled() or task.exception() else task.result()
        with suppress(PlaywrightError):  # The page may be gone by now.
            await (route.fulfill(**answer) if answer else route.abort())

    async def _choose_answer(self, route: Route) -> dict[str, Any] | None:
        wanted = route.request
        match wanted.resource_type:
            case "document" if wanted.frame.parent_frame is None:
                return await self._navigate(route)
            case "script":
                if not (answer := self._scripts.get(self._site.id, wanted.url)):
                    answer = await self._fetch(route)
                    if answer and answer["status"] == 200:
                        self._scripts.put(self._site.id, wanted.url, answer)
                return answer
            case "xhr" | "fetch" if wanted.method in {"GET", "POST"}:
                return await self._fetch(route)
            case "stylesheet":
                # Applications wait for their styles, and give up if these fail.
                return {"content_type": "text/css", "body": ""}
        return None

    async def _navigate(self, route: Route) -> dict[str, Any]:
        wanted = route.request
        if not self._opened:
            self._opened = True
            return {"content_type": HTML, "body": self.document.text.encode(errors="replace")}
        if self._password_typed:
            if wanted.method == "POST":
                await self._fetch(route)
            # Never the address asked for, which might hold the password.
            self._destination = self._site.url
        elif wanted.method == "GET" and wanted.url != self.document.url:
            self._destination = wanted.url
        return {"status": 204}  # Keeps the browser where it is.

    async def _fetch(self, route: Route) -> dict[str, Any] | None:
        if self._parts_left <= 0:
            return None
        self._parts_left -= 1
        request = self._part(route)
        own = self._is_own(request)
        if self._password_typed and not own:
            return None
        is_data = own and route.request.resource_type != "script"
        try:
            async with self._connections:
                response = await self._crawler.engine.download_async(request)
        except (FetchError, IgnoreRequest, SiteTrouble) as error:
            self._missing = f"{request.url.partition('?')[0]} ({error})"
            if own and not isinstance(error, IgnoreRequest):
                self._site_error = error
            return None
        if is_data:
            self._data_statuses.append(response.status)
        headers = {
            name: value
            for name, value in response.headers.to_unicode_dict().items()
            if name.lower() not in TRANSPORT_HEADERS
        }
        return {"status": response.status, "headers": headers, "body": response.body}

    def _part(self, route: Route) -> Request:
        wanted = route.request
        request = Request(
            wanted.url,
            method=wanted.method,
            body=wanted.post_data_buffer,
            headers={k: v for k, v in wanted.headers.items() if k not in TRANSPORT_HEADERS},
            meta={
                "site": self._site,
                "browser_part": True,
                "dont_log_in": True,
                "dont_render": True,
                "dont_retry": True,
                "dont_obey_robotstxt": self._request.meta.get("dont_obey_robotstxt"),
            },
        )
        if not self._is_own(request):
            request.headers.pop("Authorization", None)
            request.meta["allow_offsite"] = True
        elif wanted.method == "POST":
            # Other redirects would send the body on.
            request.meta["redirect_http_codes"] = [301, 302, 303]
        request.meta.setdefault("allow_offsite", wanted.resource_type == "script")
        request.meta["start"] = self._is_own(request) and not is_on_site(request, self._site)
        return request

    def _is_own(self, request: Request) -> bool:
        # A start address may have led to a host that the site does not list yet.
        return is_on_site(request, self._site) or host_of(request) == host_of(self._request)


async def _html(page: Page) -> bytes:
    return (await page.content()).encode(errors="replace")
