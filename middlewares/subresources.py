"""What a rendered page loads: its scripts and their data.

The browser has no network. Scrapy fetches these parts, so the address guard, robots.txt,
cookies, proxy and size limits apply to them as to any other request.
"""

import asyncio
from collections import OrderedDict
from time import monotonic
from typing import Any

from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sentinel.errors import SiteTrouble
from sentinel.job.meta import DONT_LOG_IN, DONT_RENDER, SITE, START, SUBRESOURCE
from sentinel.job.responses import FetchError
from sentinel.middlewares.base import is_on_site, request_host

# The keywords for Playwright's `Route.fulfill`.
Answer = dict[str, Any]

MOST_PARTS = 200
PARTS_AT_ONCE = 6
# Scrapy sets those of a request itself, and has undone what those of a response describe.
TRANSPORT_HEADERS = {
    *("accept-encoding", "connection", "cookie", "host"),
    *("content-encoding", "content-length", "transfer-encoding"),
}


class ScriptCache:
    """Saves a site from sending its application again for every page."""

    LIFETIME = 3600
    MOST_BYTES = 64 * 1024 * 1024
    MOST_SCRIPTS = 2000

    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[str, str], tuple[float, Answer]] = OrderedDict()

    def get(self, site_id: str, url: str) -> Answer | None:
        expires, answer = self._entries.get((site_id, url), (0, None))
        return answer if expires > monotonic() else None

    def put(self, site_id: str, url: str, answer: Answer) -> None:
        self._entries[site_id, url] = (monotonic() + self.LIFETIME, answer)
        self._entries.move_to_end((site_id, url))
        size = sum(len(kept["body"]) for _, kept in self._entries.values())
        while size > self.MOST_BYTES or len(self._entries) > self.MOST_SCRIPTS:
            _, (_, oldest) = self._entries.popitem(last=False)
            size -= len(oldest["body"])


class Subresources:
    """Fetches for one page, and notes how that went."""

    def __init__(self, crawler: Crawler, page: Request, scripts: ScriptCache) -> None:
        self.left = MOST_PARTS
        self.loading: set[asyncio.Task[Response]] = set()
        self.own_hosts_only = False
        # The statuses of the site's own data, why some of it did not come, and any lost part.
        self.statuses: list[int] = []
        self.site_error: Exception | None = None
        self.missing: str | None = None
        self._crawler = crawler
        self._page = page
        self._site = page.meta[SITE]
        self._scripts = scripts
        self._connections = asyncio.Semaphore(PARTS_AT_ONCE)

    async def script(self, wanted: BrowserRequest) -> Answer | None:
        if not (answer := self._scripts.get(self._site.id, wanted.url)):
            answer = await self.fetch(wanted)
            if answer and answer["status"] == 200:
                self._scripts.put(self._site.id, wanted.url, answer)
        return answer

    async def fetch(self, wanted: BrowserRequest) -> Answer | None:
        request = self._request_for(wanted)
        own = self._is_own(request)
        if self.left <= 0 or (self.own_hosts_only and not own):
            return None
        self.left -= 1
        task = asyncio.create_task(self._download(request))
        self.loading.add(task)
        await asyncio.wait([task])
        self.loading.remove(task)
        if task.cancelled():
            return None
        if error := task.exception():
            self.missing = f"{request.url.partition('?')[0]} ({error})"
            if own and isinstance(error, FetchError | SiteTrouble):
                self.site_error = error
            return None
        response = task.result()
        if own and (wanted.resource_type != "script" or response.status >= 500):
            self.statuses.append(response.status)
        headers = _end_to_end(dict(response.headers.to_tuple_list()))
        return {"status": response.status, "headers": headers, "body": response.body}

    def stop(self) -> None:
        self.left = 0
        for task in self.loading:
            task.cancel()

    async def _download(self, request: Request) -> Response:
        async with self._connections:
            return await self._crawler.engine.download_async(request)

    def _request_for(self, wanted: BrowserRequest) -> Request:
        request = Request(
            wanted.url,
            method=wanted.method,
            body=wanted.post_data_buffer,
            headers=_end_to_end(wanted.headers),
            meta={
                SITE: self._site,
                SUBRESOURCE: True,
                DONT_LOG_IN: True,
                DONT_RENDER: True,
                "dont_retry": True,
                "dont_obey_robotstxt": self._page.meta.get("dont_obey_robotstxt"),
            },
        )
        own = self._is_own(request)
        request.meta[START] = own and not is_on_site(request, self._site)
        request.meta["allow_offsite"] = not own or wanted.resource_type == "script"
        if not own:
            request.headers.pop("Authorization", None)
        if wanted.method == "POST":
            # Other redirects would send the body on.
            request.meta["redirect_http_codes"] = [301, 302, 303]
        return request

    def _is_own(self, request: Request) -> bool:
        # A start address may have led to a host that the site does not list yet.
        return is_on_site(request, self._site) or request_host(request) == request_host(self._page)


def _end_to_end(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in TRANSPORT_HEADERS}
