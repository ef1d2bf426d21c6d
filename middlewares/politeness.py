"""Crawl-delay, Retry-After and backing off, on top of Scrapy's delay and AutoThrottle."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.robotstxt import RobotParser

from sentinel.errors import SiteTrouble
from sentinel.job.meta import SUBRESOURCE
from sentinel.job.responses import http_date
from sentinel.middlewares.base import Middleware, request_host
from sentinel.middlewares.robots import robots_agent

# In seconds. A request does not sit out a longer pause than LONGEST_WAIT, but fails at once.
LONGEST_CRAWL_DELAY = 120
LONGEST_RETRY_AFTER = 24 * 3600
LONGEST_WAIT = 120
SHORTEST_BACKOFF = 0.1

OVERLOADED = {429, 502, 503, 504}
STORM = 5


@dataclass
class Pace:
    """How one host is treated. Times are those of `monotonic`."""

    turns: asyncio.Semaphore
    crawl_delay: float = 0
    next_turn: float = 0
    paused_until: float = 0
    # Failures and refusals since the last proper answer.
    strikes: int = 0


class PolitenessMiddleware(Middleware):
    """Requests wait here rather than in their slot's queue, where a pause could not reach them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._paces: dict[str, Pace] = {}
        crawler.signals.connect(self._read_crawl_delay, signals.robots_parsed)

    async def process_request(self, request: Request) -> None:
        host = request_host(request)
        pace = self._pace(host)
        if request.meta.get(SUBRESOURCE):
            # A page's parts load together, and the site's next page waits for as long instead.
            request.meta.update(download_slot="browser", autothrottle_dont_adjust_delay=True)
            await self._wait(pace, host, for_turn=False)
            pace.next_turn = max(pace.next_turn, monotonic()) + max(self._delay, pace.crawl_delay)
            return
        request.meta["download_slot"] = host
        await pace.turns.acquire()
        request.meta["_turn"] = pace.turns
        if task := asyncio.current_task():
            # A download that is cancelled passes no middleware on its way out.
            task.add_done_callback(lambda _: self._end_turn(request))
        await self._wait(pace, host, for_turn=True)
        pace.next_turn = monotonic() + pace.crawl_delay

    def process_response(self, request: Request, response: Response) -> Response:
        host = request_host(request)
        pace = self._end_turn(request)
        if response.status not in OVERLOADED:
            pace.strikes = 0
            return response
        self._back_off(pace, retry_after(response.headers))
        if pace.strikes >= STORM:
            raise SiteTrouble(
                "blocked" if response.status == 429 else "outage",
                f"{host} keeps answering {response.status}",
            )
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if "_turn" in request.meta:
            pace = self._end_turn(request)
            if not isinstance(exception, IgnoreRequest | SiteTrouble | DownloadCancelledError):
                self._back_off(pace, 0)

    async def _wait(self, pace: Pace, host: str, *, for_turn: bool) -> None:
        while (wait := max(pace.paused_until, pace.next_turn if for_turn else 0) - monotonic()) > 0:
            if (pause := pace.paused_until - monotonic()) > LONGEST_WAIT:
                until = datetime.now(UTC) + timedelta(seconds=pause)
                raise SiteTrouble("blocked", f"{host} asks for a pause until {until:%F %R} UTC")
            if not self.crawler.engine.running:
                raise DownloadCancelledError("The crawl is stopping")
            await asyncio.sleep(min(wait, 0.5))

    def _end_turn(self, request: Request) -> Pace:
        pace = self._pace(request_host(request))
        if turns := request.meta.pop("_turn", None):
            turns.release()
            pace.next_turn = max(pace.next_turn, monotonic() + pace.crawl_delay)
        return pace

    def _back_off(self, pace: Pace, asked: float) -> None:
        now = monotonic()
        # Requests that were under way together fail together; that is one strike.
        if pace.paused_until <= now:
            pace.strikes += 1
        backoff = max(self._delay, SHORTEST_BACKOFF) * 2 ** min(pace.strikes, STORM)
        pace.paused_until = max(pace.paused_until, now + max(asked, min(backoff, LONGEST_WAIT)))
        self.crawler.stats.inc_value("politeness/pauses")

    def _read_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        asked = robotparser.crawl_delay(robots_agent(self.crawler)) or 0
        pace = self._pace(request_host(request))
        pace.crawl_delay = min(asked, LONGEST_CRAWL_DELAY) if asked > 0 else 0

    def _pace(self, host: str) -> Pace:
        if host not in self._paces:
            settings = self.crawler.settings
            slot = settings.getdict("DOWNLOAD_SLOTS").get(host, {})
            turns = slot.get("concurrency", settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
            self._paces[host] = Pace(asyncio.Semaphore(turns))
        return self._paces[host]


def retry_after(headers: Headers) -> float:
    """The seconds that a response asks for; a date counts from the server's own clock."""
    value = (headers.get("Retry-After") or b"").strip()
    if value.replace(b".", b"", 1).isdigit():
        return min(float(value), LONGEST_RETRY_AFTER)
    if until := http_date(value):
        now = http_date(headers.get("Date")) or datetime.now(UTC)
        return min(max((until - now).total_seconds(), 0), LONGEST_RETRY_AFTER)
    return 0
