"""Logs in with the operator's credentials, and again when the session runs out."""

import asyncio
import logging
from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import barrier, is_login_address, offers_logout
from sentinel.job.meta import BROWSER_LOGIN, DONT_LOG_IN, SITE, START
from sentinel.job.responses import RENDERED, to_fetched
from sentinel.middlewares.base import Middleware, request_host
from sentinel.middlewares.forms import asks_for_password, fill_in, login_form, login_link
from sentinel.middlewares.session import Session, SessionMiddleware
from sentinel.model.access import Login
from sentinel.model.sites import SiteConfig

logger = logging.getLogger(__name__)

# Seconds before a refused password is tried again; sites lock accounts that keep trying.
PAUSE_AFTER_REFUSAL = 900
REDIRECT_KEYS = ("redirect_times", "redirect_ttl", "redirect_urls", "redirect_reasons")


@dataclass
class Membership:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    logins: int = 0
    refusal: str | None = None
    refused_at: float = 0
    # Whether members' pages have a logout link, so that its absence means something.
    marks_members: bool = False


class LoginMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._memberships: WeakKeyDictionary[Session, Membership] = WeakKeyDictionary()

    async def process_request(self, request: Request) -> None:
        site = request.meta.get(SITE)
        if site is None or request.meta.get(DONT_LOG_IN):
            return
        session = await SessionMiddleware.of(self.crawler).session(site)
        if not session.access.has_login:
            return
        member = self._memberships.setdefault(session, Membership())
        if member.refusal or not session.access.cookies:
            await self._log_in(site, session, after=member.logins if member.refusal else 0)
        # A redirect to the login page keeps the count under which its request was refused.
        request.meta.setdefault("_membership", (session, member.logins))

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if "_membership" not in request.meta:
            return response
        session, logins = request.meta.pop("_membership")
        member = self._memberships[session]
        asked = request.meta.get("redirect_urls", [request.url])[0]
        if is_login_address(asked) or "WWW-Authenticate" in response.headers:
            return response
        fetched = to_fetched(response)
        # The login page greets a member if the session was renewed while the redirect waited.
        if offers_logout(fetched.text or "") and not is_login_address(response.url):
            member.marks_members = True
            return response
        walled = barrier(fetched) == "login"
        if not walled and not (member.marks_members and _greets_a_guest(response)):
            return response
        site = request.meta[SITE]
        # Some pages look the same to everyone, or ask even members for their password.
        is_member = member.marks_members and await self._is_member(site)
        # A login that has begun since this request was sent says nothing about its session.
        if is_member and member.logins == logins and not member.lock.locked():
            return response
        if session.access.login is None:
            raise SiteTrouble("login", "The site no longer accepts the cookies; export them again")
        if request.meta.get("_logged_in_again"):
            if walled:
                raise SiteTrouble("login", "The site asks for a login again right after one")
            member.marks_members = False
            return response
        await self._log_in(site, session, after=logins)
        meta = {key: value for key, value in request.meta.items() if key not in REDIRECT_KEYS}
        return request.replace(url=asked, meta=meta | {"_logged_in_again": True}, dont_filter=True)

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        """A redirect to a login page is a login wall, also where that page may not be fetched."""
        redirected = isinstance(exception, IgnoreRequest) and "redirect_urls" in request.meta
        if redirected and is_login_address(request.url) and not request.meta.get(DONT_LOG_IN):
            return Response(request.meta["redirect_urls"][0], status=401)
        return None

    async def _log_in(self, site: SiteConfig, session: Session, *, after: int) -> None:
        """Log in, unless another request has done so since the login numbered `after`."""
        member, login = self._memberships[session], session.access.login
        async with member.lock:
            if login is None or member.logins > after:
                return
            if member.refusal and monotonic() < member.refused_at + PAUSE_AFTER_REFUSAL:
                raise SiteTrouble("login", member.refusal)
            try:
                await self._submit(site, login)
            except IgnoreRequest as error:
                member.refusal, member.refused_at = f"Cannot log in: {error}", monotonic()
                raise SiteTrouble("login", member.refusal) from error
            member.logins += 1
            member.refusal = None
            self.crawler.stats.inc_value("login/count")
            logger.info("Logged in to %s", site.id)

    async def _is_member(self, site: SiteConfig) -> bool:
        return offers_logout((await self._open(Request(site.url), site)).text)

    async def _submit(self, site: SiteConfig, login: Login) -> None:
        page = await self._open(Request(login.url or site.url), site)
        if not asks_for_password(page) and (link := login_link(page)):
            page = await self._open(Request(link), site)
        if RENDERED in page.flags and asks_for_password(page):
            submission = Request(page.url, meta={BROWSER_LOGIN: login})
        elif (form := login_form(page)) is not None:
            submission = fill_in(page, form, login)
        elif offers_logout(page.text):
            return
        else:
            raise IgnoreRequest("no login form was found; give its page as url in the login file")
        _check_destination(submission, Request(login.url or site.url))
        # Other redirects would send the password on.
        submission.meta.update(redirect_http_codes=[301, 302, 303], dont_retry=True)
        answer = await self._open(submission, site)
        # Some sites answer with a notice that looks the same either way; the front page tells.
        if _shuts_out(answer) or _shuts_out(await self._open(Request(site.url), site)):
            raise IgnoreRequest("the site refused the user name or password")

    async def _open(self, request: Request, site: SiteConfig) -> HtmlResponse:
        # Sites keep robots from their login pages, but the operator asked for this visit.
        request.meta.update({SITE: site, START: True, DONT_LOG_IN: True})
        request.meta["dont_obey_robotstxt"] = True
        response = await request
        if barrier(to_fetched(response)) == "challenge":
            raise IgnoreRequest("the site shows a challenge; supply cookies from a browser instead")
        if response.status == 429 or response.status >= 500:
            raise SiteTrouble("outage", f"The login page answers {response.status}")
        return (
            response if isinstance(response, HtmlResponse) else response.replace(cls=HtmlResponse)
        )


def _check_destination(submission: Request, named: Request) -> None:
    host = request_host(submission)
    if host.removeprefix("www.") != request_host(named).removeprefix("www."):
        raise IgnoreRequest(f"the form would send the password to another host, {host}")
    if named.url.startswith("https:") and not submission.url.startswith("https:"):
        raise IgnoreRequest("the form would send the password unencrypted")


def _greets_a_guest(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and login_link(response) is not None


def _shuts_out(page: HtmlResponse) -> bool:
    if offers_logout(page.text):
        return False
    return (
        page.status in {400, 401, 403, 422}
        or asks_for_password(page)
        or barrier(to_fetched(page)) == "login"
    )
