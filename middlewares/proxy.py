"""The environment's proxy, for the sites that have none of their own."""

from typing import Self
from urllib.request import proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.exceptions import DownloadCancelledError
from scrapy.utils.httpobj import urlparse_cached

from sentinel.config import WITHHELD_PROXY, complete_proxies
from sentinel.errors import InputError, SiteTrouble
from sentinel.job.job import Job
from sentinel.job.responses import FetchError
from sentinel.job.socks import is_onion
from sentinel.services.sites.access import parse_proxy

NEEDS_TOR = "An .onion address needs Tor's proxy, as in -a proxy=socks5://127.0.0.1:9050"


class ProxyMiddleware(HttpProxyMiddleware):
    """Scrapy's goes direct past `all_proxy`, and past a proxy that it cannot use."""

    _job: Job
    # By a request's scheme, why its proxy cannot be used.
    _faults: dict[str, InputError]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        faults = {}
        for scheme, proxy in complete_proxies().items():
            try:
                parse_proxy(proxy)
            except InputError as error:
                faults[scheme] = InputError(
                    f"Cannot use the environment's proxy (http_proxy, https_proxy or all_proxy). "
                    f"A {error}"
                )
        middleware = super().from_crawler(crawler)
        middleware._job, middleware._faults = Job.of(crawler), faults
        return middleware

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        parts = urlparse_cached(request)
        if request.meta.get("proxy") == WITHHELD_PROXY:
            message = "Its proxy was left out of the backup. Give it again with -a proxy=URL"
            raise SiteTrouble("outage", message)
        fault = self._faults.get(parts.scheme)
        if fault and "proxy" not in request.meta and not proxy_bypass(parts.hostname or ""):
            self._job.fail(fault)
            raise DownloadCancelledError(str(fault))
        super().process_request(request)
        if is_onion(parts.hostname or "") and not request.meta.get("proxy"):
            raise FetchError(NEEDS_TOR)
