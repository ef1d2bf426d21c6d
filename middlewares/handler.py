"""Scrapy's HTTP handler, with a limit on response headers, which DOWNLOAD_MAXSIZE leaves out.

Scrapy has no public hook for that, so this module and `job.socks` extend its private classes.
"""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.http import Response

from sentinel.job.job import Job
from sentinel.job.socks import SocksRoutes, is_socks

HEADER_LIMIT = 256 * 1024


class _Connection(http11._TrackedHTTP11ClientProtocol):
    _header_bytes = 0

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)  # type: ignore[no-untyped-call]
        in_headers = self._parser is not None and self._parser.state in {"STATUS", "HEADER"}
        self._header_bytes = self._header_bytes + len(data) if in_headers else 0
        if self._header_bytes > HEADER_LIMIT:
            self.transport.abortConnection()  # type: ignore[union-attr]


class _Factory(http11._BoundedHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> http11._TrackedHTTP11ClientProtocol:
        connection = super().buildProtocol(addr)
        # The factory has no hook for the class; Scrapy swaps in its parser the same way.
        connection.__class__ = _Connection
        return connection


class BoundedDownloadHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool._factory = _Factory
        self._downloads = Job.of(crawler).downloads
        self._socks = SocksRoutes(lambda: BoundedDownloadHandler(crawler))

    async def download_request(self, request: Request) -> Response:
        download = self._socks.download if is_socks(request) else super().download_request
        async with self._downloads:
            return await download(request)

    async def close(self) -> None:
        await self._socks.close()
        await super().close()
