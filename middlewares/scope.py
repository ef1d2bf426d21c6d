"""Keeps a site's requests on the site."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from sentinel.middlewares.base import DEFAULT_PORTS, Middleware, host_of, is_on_site


class ScopeMiddleware(Middleware):
    """Only a start address may redirect elsewhere, and only `allow_offsite` may lead there."""

    def process_request(self, request: Request) -> None:
        if urlparse_cached(request).scheme not in DEFAULT_PORTS:
            raise IgnoreRequest("Only http and https addresses are fetched")
        site = request.meta.get("site")
        if site is None or is_on_site(request, site):
            return
        if not (request.meta.get("start") or request.meta.get("allow_offsite")):
            self.crawler.stats.inc_value("offsite/filtered")
            raise IgnoreRequest(f"The address leads off the site, to {host_of(request)}")
