"""Fetches and reads one leased site's files and short links, whenever no page is under way."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Concatenate
from urllib.parse import urljoin

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import HtmlResponse, Response

from sentinel.errors import SiteTrouble
from sentinel.job import meta
from sentinel.job.responses import FetchError
from sentinel.model.media import Embed, Reading
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.crawl import leases
from sentinel.services.ingest import readings
from sentinel.services.media import queue
from sentinel.services.media.decoder import Decoder, DecoderError
from sentinel.services.media.limits import MAX_BYTES
from sentinel.spiders.site_run import SiteRun
from sentinel.store import Store
from sentinel.strategy.urls import MAX_URL_LENGTH, clean_url, host_of

logger = logging.getLogger(__name__)

MOST_REDIRECTS = 5
REDIRECTS = {301, 302, 303, 307, 308}
PASSING = {408, 425, 429, *range(500, 600)}
REQUEST_META = {
    meta.FROM_POST: True,
    meta.DONT_LOG_IN: True,
    meta.DONT_RENDER: True,
    "allow_offsite": True,
    "dont_redirect": True,
    # The cache would put pixels on the disk.
    "dont_cache": True,
    "download_maxsize": MAX_BYTES,
    "download_warnsize": 0,
}
LOOK_SECONDS = 2
SHORT_LINK_LOOK = timedelta(seconds=30)
# An old forum has thousands of pictures on hosts that are gone.
HOST_REST = timedelta(minutes=5)


class SharedDecoder:
    """One process for all of a job's sites, which wait for it without holding a thread each."""

    def __init__(self) -> None:
        self._decoder = Decoder()
        self._turn = asyncio.Lock()
        self.close = self._decoder.close

    async def read(self, body: bytes) -> Reading:
        async with self._turn:
            return await asyncio.to_thread(self._decoder.read, body)


class MediaRun:
    def __init__(self, run: SiteRun, decoder: SharedDecoder) -> None:
        self._run = run
        self._job, self._context = run.job, run.context
        self._decoder = decoder
        self._is_monitor = False
        self._last_request = self._next_link_look = utc_now()
        self._resting: dict[str, tuple[str, datetime]] = {}
        self._has_unreported = False

    async def drain(self, *, retry: bool = False) -> None:
        """Until nothing is due. With `retry`, what could not be fetched before is due too."""
        if retry:
            await self._while_leased(queue.retry_unfetched, utc_now())
        while embed := await self._next():
            embed.reading = embed.reading or await self._read(embed)
            if embed.reading:
                await self._record(embed)
        if self._has_unreported and await self._while_leased(
            readings.report_first_files, utc_now()
        ):
            self._has_unreported = False

    async def watch(self) -> None:
        """Until the site is left, and within its budget."""
        self._is_monitor = True
        try:
            while queue.wanted_kinds(self._context.snapshot.options) and not self._run.stopping:
                await asyncio.sleep(LOOK_SECONDS)
                await self.drain()
        except DecoderError as error:
            logger.warning("The files of %s go unread: %s", self._run.id, error)

    async def _next(self) -> Embed | None:
        options, now = self._context.snapshot.options, utc_now()
        if options.shorteners and now >= self._next_link_look:
            self._next_link_look = now + SHORT_LINK_LOOK
            await self._while_leased(queue.queue_short_links, now)
        if self._run.stopping or not queue.wanted_kinds(options):
            return None
        if self._is_monitor and not await self._is_its_turn():
            return None
        return await self._while_leased(queue.next_embed, now)

    async def _is_its_turn(self) -> bool:
        def judge(_: Store, site: Site) -> bool:
            now = utc_now()
            is_well = site.health in {"ok", "incomplete"}
            return is_well and queue.file_request_time(site, self._last_request, now) <= now

        # The context has its scorer once the site's crawl has begun.
        is_idle = hasattr(self._context, "scorer") and not self._context.pending
        return is_idle and bool(await self._while_leased(judge))

    async def _read(self, embed: Embed) -> Reading | None:
        """None if it is to be tried again later."""
        try:
            if embed.kind == "link":
                return Reading(text=await self._resolve(embed.url))
            body = await self._download(embed.url)
        except (IgnoreRequest, ValueError) as error:
            return Reading(problem=str(error))
        except FetchError as error:
            is_postponed = await self._job.in_store(queue.postpone, embed, utc_now())
            return None if is_postponed else Reading(problem=str(error))
        known = await self._job.in_store(queue.known_reading, sha256(body).hexdigest())
        return known or await self._decoder.read(body)

    async def _record(self, embed: Embed) -> None:
        stored = await self._while_leased(lambda store, _: readings.store_reading(store, embed))
        if stored is None:
            return
        post, quoted = stored
        try:
            findings = await self._job.analyse(self._context.scorer.findings, post, quoted)
        except Exception:
            logger.exception("Could not analyse %s", embed.url)
            await self._job.in_store(readings.set_aside, embed)
            return
        if counts := await self._while_leased(readings.finish_reading, embed, post, findings):
            self._context.count(+counts)
            self._has_unreported |= not embed.alert

    async def _download(self, url: str) -> bytes:
        """It follows redirects itself, since each may lead to an action on the site."""
        for _ in range(MOST_REDIRECTS + 1):
            response = await self._get(url, wants_file=True)
            if (target := _redirect_target(response)) is None:
                if "download_stopped" in response.flags:
                    raise IgnoreRequest("It is a video or a sound, which is never downloaded")
                if isinstance(response, HtmlResponse) and response.body.lstrip()[:1] == b"<":
                    raise IgnoreRequest("It answers with a web page; the file may need a login")
                return response.body
            url = target
        raise IgnoreRequest(f"More than {MOST_REDIRECTS} redirects")

    async def _resolve(self, url: str) -> str:
        """Only shorteners are asked. The address that they lead to is not."""
        shorteners = queue.shortener_hosts(self._context.snapshot.options)
        for _ in range(MOST_REDIRECTS + 1):
            if host_of(url) not in shorteners:
                return clean_url(url)
            if (target := _redirect_target(await self._get(url))) is None:
                raise IgnoreRequest("It does not redirect")
            url = target
        raise IgnoreRequest(f"More than {MOST_REDIRECTS} redirects")

    async def _get(self, url: str, *, wants_file: bool = False) -> Response:
        site, host = self._context.snapshot, host_of(url)
        if queue.is_disguised_action(site, url):
            raise IgnoreRequest("Its address looks like an action on the site, such as a logout")
        if host in self._resting and utc_now() < self._resting[host][1]:
            raise FetchError(self._resting[host][0])
        self._last_request = utc_now()
        own = {meta.SITE: site.config, meta.WANTS_FILE: wants_file}
        request = Request(url, headers={"Accept": "*/*"}, meta=REQUEST_META | own)
        try:
            response = await self._job.crawler.engine.download_async(request)
        except DownloadCancelledError, IgnoreRequest:
            raise
        except Exception as error:
            if not self._job.crawler.engine.running:
                raise DownloadCancelledError("The crawl is stopping") from error
            cause = str(error) or type(error).__name__
            if isinstance(error, SiteTrouble):
                self._resting[host] = cause, utc_now() + HOST_REST
            raise FetchError(cause) from error
        if response.status != 200 and response.status not in REDIRECTS:
            failure = FetchError if response.status in PASSING else IgnoreRequest
            raise failure(f"It answers HTTP {response.status}")
        return response

    async def _while_leased[**P, T](
        self, work: Callable[Concatenate[Store, Site, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        def guarded(store: Store) -> T | None:
            site = self._context.site
            is_held = site.worker is not None and leases.is_still_held(store, site, utc_now())
            return work(store, site, *args, **kwargs) if is_held else None

        return await self._job.in_store(guarded)


def _redirect_target(response: Response) -> str | None:
    if response.status not in REDIRECTS:
        return None
    location = (response.headers.get("Location") or b"").decode(errors="replace").strip()
    target = urljoin(response.url, location)
    if not location or len(target) > MAX_URL_LENGTH or not target.startswith(("http:", "https:")):
        raise IgnoreRequest("It redirects to no web address")
    return target
