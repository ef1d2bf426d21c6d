"""Keeps a site's requests on the site."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from sentinel.job.meta import SITE, START
from sentinel.middlewares.base import DEFAULT_PORTS, Middleware, is_on_site, request_host


class ScopeMiddleware(Middleware):
    """Only a start address may redirect elsewhere, and only `allow_offsite` may lead there."""

    def process_request(self, request: Request) -> None:
        if urlparse_cached(request).scheme not in DEFAULT_PORTS:
            raise IgnoreRequest("Only http and https addresses are fetched")
        site = request.meta.get(SITE)
        if site is None or is_on_site(request, site):
            return
        if not (request.meta.get(START) or request.meta.get("allow_offsite")):
            self.crawler.stats.inc_value("offsite/filtered")
            raise IgnoreRequest(f"The address leads off the site, to {request_host(request)}")
