"""Keeps links, redirects and DNS answers from leading into the operator's own network."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

from sentinel.errors import InputError
from sentinel.job.job import Job
from sentinel.job.meta import FROM_POST, SITE, START, SUBRESOURCE
from sentinel.job.socks import is_left_to_proxy
from sentinel.middlewares.addresses import SETTING, Network, allowed_networks, is_reachable
from sentinel.middlewares.base import Middleware, ascii_host, is_on_site


class AddressGuardMiddleware(Middleware):
    """Filters the answers of the reactor's resolver.

    Twisted passes every host through it, numeric ones too, and connects to the very addresses
    that it returns. A name therefore cannot be rebound between the check and the connection.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = Job.of(crawler)
        self._proxies: set[tuple[str | None, int]] = set()
        self._allowed: Sequence[Network] = ()
        self._resolver: FilteringResolver | None = None

    async def process_request(self, request: Request) -> None:
        if self._resolver is None:
            self._install()
        if proxy := request.meta.get("proxy"):
            parts = urlparse_cached(proxy)
            self._proxies.add(
                (parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))
            )
        name = urlparse_cached(request).hostname or ""
        # The filter passes any named host, and does not see the connections that a proxy makes.
        if _strays(request) if self._is_named(name) else proxy:
            await self._check(request, name)

    async def process_exception(self, request: Request, exception: Exception) -> None:
        # A name whose addresses were all withheld looks unknown; say what really happened.
        name = urlparse_cached(request).hostname or ""
        if isinstance(exception, CannotResolveHostError) and not self._is_named(name):
            await self._check(request, name)

    async def _check(self, request: Request, name: str) -> None:
        assert self._resolver
        if is_left_to_proxy(request, name):
            return
        addresses = await self._resolver.look_up(name)
        if not all(is_reachable(address, self._allowed) for address in addresses):
            self.crawler.stats.inc_value("guard/refused")
            raise IgnoreRequest(f"{name} is a private address, which {SETTING} does not allow")

    def _admits(self, name: str, address: str, port: int) -> bool:
        trusted = self._is_named(name) or (name, port) in self._proxies
        return trusted or is_reachable(address, self._allowed)

    def _is_named(self, name: str) -> bool:
        named = self._job.named_hosts
        return name in named or ("xn--" in name and name in map(ascii_host, named))

    def _install(self) -> None:
        """Left to the first request, since Scrapy sets up its own resolver late."""
        from twisted.internet import reactor

        self._resolver = FilteringResolver(reactor.nameResolver, self._admits)
        reactor.installNameResolver(self._resolver)
        try:
            self._allowed = allowed_networks(self.crawler.settings)
        except InputError as error:
            self._job.fail(error)


def _strays(request: Request) -> bool:
    """Whether a site's script, post or start address leads to a host named for another site."""
    site = request.meta.get(SITE)
    if site is None or is_on_site(request, site):
        return False
    same_machine = urlparse_cached(request).hostname == urlparse_cached(site.url).hostname
    is_planted = request.meta.get(SUBRESOURCE) or request.meta.get(FROM_POST)
    return bool(is_planted or (request.meta.get(START) and not same_machine))


@implementer(IHostnameResolver)
class FilteringResolver:
    """Withholds the addresses for which `admits(name, address, port)` is false."""

    def __init__(self, inner: Any, admits: Callable[[str, str, int], bool]) -> None:
        self._inner = inner
        self._admits = admits

    def resolveHostName(
        self, resolutionReceiver: Any, hostName: str, *args: Any, **kwargs: Any
    ) -> Any:
        name = hostName.encode("idna").decode().lower()

        def deliver(addresses: list[Any]) -> None:
            for address in addresses:
                if self._admits(name, address.host, address.port):
                    resolutionReceiver.addressResolved(address)
            resolutionReceiver.resolutionComplete()

        collector = _Collector(deliver, resolutionReceiver.resolutionBegan)
        return self._inner.resolveHostName(collector, hostName, *args, **kwargs)

    async def look_up(self, name: str) -> list[str]:
        """All the addresses of a name, withheld or not."""
        found: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        self._inner.resolveHostName(_Collector(found.set_result), name)
        return [address.host for address in await asyncio.shield(found)]


@implementer(IResolutionReceiver)
class _Collector:
    def __init__(
        self,
        on_complete: Callable[[list[Any]], None],
        on_begin: Callable[[Any], None] = lambda resolution: None,
    ) -> None:
        self._addresses: list[Any] = []
        self._on_complete = on_complete
        self._on_begin = on_begin

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        self._on_begin(resolutionInProgress)

    def addressResolved(self, address: Any) -> None:
        self._addresses.append(address)

    def resolutionComplete(self) -> None:
        self._on_complete(self._addresses)
