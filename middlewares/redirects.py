"""Scrapy's redirects, without a Referer header and with errors fit for a site's status."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware, RedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from sentinel.job.meta import START


class BrokenRedirect(IgnoreRequest):
    """Redirects that lead nowhere."""


class _WithoutReferer:
    """Skips the stock start-up, which only warns that the Referer middleware is off."""

    crawler: Crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler.settings)  # type: ignore[call-arg]
        middleware.crawler = crawler
        return middleware


class PlainRedirectMiddleware(_WithoutReferer, RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if "Location" not in response.headers:
            return response
        try:
            return super().process_response(request, response)
        except IgnoreRequest as error:
            raise BrokenRedirect(f"More than {self.max_redirect_times} redirects") from error
        except ValueError as error:
            raise BrokenRedirect("A redirect to a malformed address") from error


class StartRefreshMiddleware(_WithoutReferer, MetaRefreshMiddleware):
    """Follows <meta refresh> from a start address only; elsewhere it marks an error page."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not request.meta.get(START):
            return response
        return super().process_response(request, response)
