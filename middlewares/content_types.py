"""Leaves images, video, archives and the like undownloaded, and lets any sitemap through."""

import re

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.httpobj import urlparse_cached

from sentinel.extract.feeds import MAX_BYTES
from sentinel.job.meta import DONT_RENDER, EXPECTS_TEXT, SUBRESOURCE, WANTS_FILE
from sentinel.middlewares.base import Middleware

TEXT_TYPE = re.compile(rb"text/|application/(?:[\w.-]*\+)?(?:xml|json|(?:x-)?javascript|rss|xhtml)")
PICTURE_OR_SOUND = re.compile(rb"(?:image|video|audio)/")
# Servers give these to gzipped sitemaps, and to any file whose ending they do not know.
VAGUE_TYPE = re.compile(rb"[\w-]+/(?:x-)?(?:gzip|octet-stream)")
TEXT_PATH = re.compile(r"sitemap|\.(?:xml|rss|atom|txt|json|m?js|html?)(?:\.gz)?$", re.IGNORECASE)


class MediaMiddleware(Middleware):
    """Such a response arrives with its headers, no body and the flag "download_stopped"."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stop_media, signals.headers_received)
        priority = crawler.settings.getpriority("DOWNLOAD_MAXSIZE") or 0
        self._operator_set_size = priority > SETTINGS_PRIORITIES["project"]

    def process_request(self, request: Request) -> None:
        if (page := request.cb_kwargs.get("page")) and page.kind == "feed":
            request.meta.update({EXPECTS_TEXT: True, DONT_RENDER: True})
            if not self._operator_set_size:
                request.meta.update(download_maxsize=MAX_BYTES, download_warnsize=0)

    def process_response(self, request: Request, response: Response) -> Response:
        if "download_stopped" in response.flags:
            response.headers.pop("Content-Encoding", None)
        return response

    def _stop_media(self, headers: Headers, request: Request) -> None:
        kind = (headers.get("Content-Type") or b"").strip().lower()
        if not kind or TEXT_TYPE.match(kind) or request.meta.get(SUBRESOURCE):
            return
        if request.meta.get(WANTS_FILE) and not kind.startswith((b"video/", b"audio/")):
            return
        if request.meta.get(EXPECTS_TEXT) and not PICTURE_OR_SOUND.match(kind):
            return
        if VAGUE_TYPE.match(kind) and TEXT_PATH.search(urlparse_cached(request).path):
            return
        self.crawler.stats.inc_value("media/stopped")
        raise StopDownload(fail=False)
