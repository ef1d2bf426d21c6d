"""Downloads through a SOCKS5 proxy, such as Tor's. The proxy alone resolves names."""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, TunnelError
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.endpoints import wrapClientTLS
from twisted.internet.error import ConnectError
from twisted.internet.interfaces import IStreamClientEndpoint
from zope.interface import implementer

if TYPE_CHECKING:
    from python_socks.async_.asyncio import Proxy

DEFAULT_PORT = 1080
# Scrapy's own timeout for a download ends the wait before this does.
CONNECT_SECONDS = 3600
# A name that only DNS can turn into an address, unlike `127.1` and `localhost`.
DNS_NAME = re.compile(r".+\.(?!localhost\.?$)[^\W\d_][\w-]*\.?")


def is_socks(request: Request) -> bool:
    return (request.meta.get("proxy") or "").startswith("socks5")


def is_onion(name: str) -> bool:
    return name.lower().rstrip(".").endswith(".onion")


def is_left_to_proxy(request: Request, name: str) -> bool:
    """Whether a look-up here would tell a DNS server what the proxy is there to hide."""
    return is_onion(name) or (is_socks(request) and bool(DNS_NAME.fullmatch(name)))


class SocksRoutes:
    """A handler for each proxy and login, so that no connection serves two routes."""

    def __init__(self, new_handler: Callable[[], HTTP11DownloadHandler]) -> None:
        self._new_handler = new_handler
        self._handlers: dict[tuple[str, bytes | None], HTTP11DownloadHandler] = {}

    async def download(self, request: Request) -> Response:
        # Scrapy has moved the proxy's password into a header, which the site must not get.
        route = proxy, login = request.meta.pop("proxy"), request.headers.get("Proxy-Authorization")
        request.headers.pop("Proxy-Authorization", None)
        if route not in self._handlers:
            self._handlers[route] = _routed(self._new_handler(), _proxy(proxy, login))
        try:
            return await HTTP11DownloadHandler.download_request(self._handlers[route], request)
        finally:
            request.meta["proxy"] = proxy
            if login:
                request.headers["Proxy-Authorization"] = login

    async def close(self) -> None:
        for handler in self._handlers.values():
            await handler.close()


def _proxy(url: str, login: bytes | None) -> Proxy:
    from python_socks import ProxyType
    from python_socks.async_.asyncio import Proxy

    parts = urlsplit(url)
    user, _, password = b64decode((login or b"")[len("Basic ") :]).decode("latin-1").partition(":")
    host, port = parts.hostname or "", parts.port or DEFAULT_PORT
    return Proxy(ProxyType.SOCKS5, host, port, user or None, password or None, rdns=True)


def _routed(handler: HTTP11DownloadHandler, proxy: Proxy) -> HTTP11DownloadHandler:
    """The handler, with every new connection of its pool made by the proxy."""
    pool: Any = handler._pool
    connect = pool._newConnection

    def connect_by_proxy(key: tuple[Any, ...], _direct: object) -> Any:
        scheme, host, port, *_ = key
        endpoint: Any = _Tunnel(proxy, host.decode().strip("[]"), port)
        if scheme == b"https":
            endpoint = wrapClientTLS(handler._contextFactory.creatorForNetloc(host, port), endpoint)
        return connect(key, endpoint)

    pool._newConnection = connect_by_proxy
    return handler


@implementer(IStreamClientEndpoint)
class _Tunnel:
    def __init__(self, proxy: Proxy, host: str, port: int) -> None:
        self._proxy, self._host, self._port = proxy, host, port

    def connect(self, protocolFactory: Any) -> Any:
        return deferred_from_coro(self._connect(protocolFactory))

    async def _connect(self, factory: Any) -> Any:
        from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError
        from twisted.internet import reactor

        try:
            connected = await self._proxy.connect(self._host, self._port, CONNECT_SECONDS)
        except ProxyError as error:
            raise TunnelError(str(error)) from error
        except (ProxyConnectionError, ProxyTimeoutError, OSError) as error:
            raise ConnectError(string=str(error)) from error  # type: ignore[no-untyped-call]
        # The reactor takes a copy of the descriptor.
        with connected:
            adopt = reactor.adoptStreamConnection
            return adopt(connected.fileno(), connected.family, factory).protocol
