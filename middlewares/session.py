"""Each site's own cookie jar and proxy."""

import http.cookiejar
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sentinel.errors import StoreError
from sentinel.job.job import Job
from sentinel.job.meta import SITE, START
from sentinel.middlewares.base import Middleware, is_on_site
from sentinel.model.access import Access, Cookie
from sentinel.model.sites import SiteConfig
from sentinel.services.sites.access import load_access

# Seconds after which a running monitor notices new cookies, a new login or a new proxy.
RELOAD_AFTER = 60


@dataclass(eq=False)
class Session:
    """One visitor of one site."""

    access: Access
    checked_at: float = field(default_factory=monotonic)
    jar: CookieJar = field(default_factory=CookieJar)
    # What a login through the browser left in localStorage, as Playwright's "origins".
    storage: list[Any] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        for cookie in self.access.cookies:
            self.add(cookie)

    def add(self, cookie: Cookie) -> None:
        self.jar.set_cookie(_for_jar(cookie))

    def readable_cookies(self) -> list[http.cookiejar.Cookie]:
        """Those that are not hidden from scripts."""
        return [
            cookie
            for cookie in self.jar
            if not any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly")))
        ]


class SessionMiddleware(Middleware):
    """Other hosts get no cookies, and set none.

    This replaces Scrapy's cookie middleware, whose check of cookie domains downloads the public
    suffix list, blocking and past the proxy. A jar that serves one site needs no such check.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._cookies_enabled = crawler.settings.getbool("COOKIES_ENABLED")
        self._sessions: dict[str, Session] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        middleware = crawler.get_downloader_middleware(cls)
        if middleware is None:
            raise RuntimeError(f"DOWNLOADER_MIDDLEWARES must include {cls.__name__}")
        return middleware

    async def session(self, site: SiteConfig) -> Session:
        session = self._sessions.get(site.id)
        if session and monotonic() < session.checked_at + RELOAD_AFTER:
            return session
        job = Job.of(self.crawler)
        try:
            access = await job.in_store(load_access, site.id)
        except StoreError as error:
            job.fail(error)
            raise
        session = self._sessions.get(site.id)
        if session is None or session.access != access:
            session = self._sessions[site.id] = Session(access)
        session.checked_at = monotonic()
        return session

    async def process_request(self, request: Request) -> None:
        if (site := request.meta.get(SITE)) is None:
            return
        session = await self.session(site)
        if session.access.proxy:
            request.meta["proxy"] = session.access.proxy
        request.headers.pop("Cookie", None)
        if self._shares_cookies(request, site):
            session.jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            site = request.meta.get(SITE)
            if site and self._shares_cookies(request, site):
                self._sessions[site.id].jar.extract_cookies(response, request)
            # Headers are kept as evidence, which analysts read and export.
            del response.headers["Set-Cookie"]
        return response

    def _shares_cookies(self, request: Request, site: SiteConfig) -> bool:
        # Where a start address leads is about to become one of the site's hosts.
        return self._cookies_enabled and (
            is_on_site(request, site) or bool(request.meta.get(START))
        )


def _for_jar(cookie: Cookie) -> http.cookiejar.Cookie:
    shared = cookie.domain.startswith(".")
    return http.cookiejar.Cookie(
        version=0,
        name=cookie.name,
        value=cookie.value,
        port=None,
        port_specified=False,
        # The jar knows a name without dots as name.local.
        domain=cookie.domain if "." in cookie.domain[1:] else f"{cookie.domain}.local",
        domain_specified=shared,
        domain_initial_dot=shared,
        path=cookie.path,
        path_specified=True,
        secure=cookie.secure,
        expires=cookie.expires,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if cookie.http_only else {},
    )
