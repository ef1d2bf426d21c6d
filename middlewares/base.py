"""What the middlewares share."""

from functools import lru_cache
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached
from w3lib.url import safe_url_string

from sentinel.model.sites import SiteConfig
from sentinel.strategy import urls

DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def request_host(request: Request) -> str:
    """The host, with its port unless that is the scheme's own."""
    host = urls.host_of(request.url).rpartition("@")[2]
    return host.removesuffix(DEFAULT_PORTS.get(urlparse_cached(request).scheme, ""))


def is_on_site(request: Request, site: SiteConfig) -> bool:
    host = request_host(request)
    if host in site.hosts:
        return True
    default_port = DEFAULT_PORTS.get(urlparse_cached(request).scheme, "")
    return any(ascii_host(own).removesuffix(default_port) == host for own in site.hosts)


@lru_cache(maxsize=4096)
def ascii_host(host: str) -> str:
    """An international name as Scrapy writes it in a request."""
    return host if host.isascii() else urlsplit(safe_url_string(f"http://{host}")).netloc
