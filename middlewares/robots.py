"""robots.txt as RFC 9309 has it. Scrapy's middleware reads it once and ignores its status."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass, field
from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object
from w3lib.encoding import html_to_unicode

from sentinel.errors import SiteTrouble
from sentinel.job.meta import DONT_LOG_IN, DONT_RENDER, EXPECTS_TEXT, SITE
from sentinel.job.responses import FetchError
from sentinel.middlewares.base import Middleware, request_host
from sentinel.middlewares.redirects import BrokenRedirect

LIFETIME = 24 * 3600
# How long old rules serve when their successor cannot be had.
GRACE = 3600
SIZE_LIMIT = 500 * 1024
AGENT_LINE = re.compile(r"\s*+user[- ]?agent\s*+:?([^#]*)", re.IGNORECASE)
PRODUCT_TOKEN = re.compile(r"(?:^|,|compatible;)\s*+([\w-]+|\*(?![^\s,]))")


@dataclass
class Rules:
    parser: RobotParser | None = None
    expires: float = 0
    fetching: asyncio.Future[RobotParser] | None = field(default=None, repr=False)


class RobotsMiddleware(Middleware):
    """Sends `robots_parsed` for each file read, as the stock middleware does."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        super().__init__(crawler)
        self._agent = robots_agent(crawler)
        self._rules: defaultdict[str, Rules] = defaultdict(Rules)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        origin = f"{urlparse_cached(request).scheme}://{request_host(request)}"
        rules = self._rules[origin]
        parser = rules.parser
        if parser is None or rules.expires <= monotonic():
            if rules.fetching is None or rules.fetching.done():
                rules.fetching = asyncio.create_task(self._refresh(rules, origin, request))
            parser = await asyncio.shield(rules.fetching)
        if not parser.allowed(request.url, self._agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise IgnoreRequest("Forbidden by robots.txt")

    async def _refresh(self, rules: Rules, origin: str, request: Request) -> RobotParser:
        try:
            response = await self._fetch(f"{origin}/robots.txt", request)
        except SiteTrouble, IgnoreRequest:
            if rules.parser is None:
                raise
            rules.expires = monotonic() + GRACE
            return rules.parser
        body = plain_rules(response.body, self._agent) if response.status < 300 else b""
        parser_class = load_object(self.crawler.settings["ROBOTSTXT_PARSER"])
        parser: RobotParser = build_from_crawler(parser_class, self.crawler, body)
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=request, response=response
        )
        rules.parser, rules.expires = parser, monotonic() + LIFETIME
        return parser

    async def _fetch(self, url: str, cause: Request) -> Response:
        meta = {
            SITE: cause.meta.get(SITE),
            "allow_offsite": True,
            "dont_obey_robotstxt": True,
            DONT_LOG_IN: True,
            DONT_RENDER: True,
            EXPECTS_TEXT: True,
        }
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await Request(url, meta=meta)
        except BrokenRedirect:
            return Response(url, status=404)  # The RFC counts that as no file.
        except IgnoreRequest as error:
            raise IgnoreRequest(f"Cannot read robots.txt: {error}") from error
        except FetchError as error:
            raise SiteTrouble("outage", str(error)) from error
        if response.status == 429 or response.status >= 500:
            raise SiteTrouble(
                "blocked" if response.status == 429 else "outage",
                f"{url} answers {response.status}, which forbids crawling until it is back",
            )
        return response


def robots_agent(crawler: Crawler) -> str:
    """The crawler's name: `Sentinel`, or the `Bot` of "Mozilla/5.0 (compatible; Bot/1.0)"."""
    header = str(crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"])
    tokens = PRODUCT_TOKEN.findall(header) or [header]
    return str(tokens[1] if "compatible;" in header and tokens[1:] else tokens[0])


def plain_rules(body: bytes, agent: str) -> bytes:
    """The file in UTF-8, with each group named `agent`, `*` or neither.

    Parsers match a group by a part of the name, and miss one that adds a version to it.
    """
    lines = html_to_unicode(None, body[:SIZE_LIMIT])[1].splitlines()
    if len(body) > SIZE_LIMIT:
        lines.pop()  # Half a path is another rule.
    for number, line in enumerate(lines):
        if group := AGENT_LINE.match(line):
            names = PRODUCT_TOKEN.findall(group[1].lower())
            name = agent if agent.lower() in names else "*" if "*" in names else f"not-{agent}"
            lines[number] = f"User-agent: {name}"
    return "\n".join(lines).encode()
