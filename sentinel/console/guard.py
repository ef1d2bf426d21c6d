"""Which names the console answers to, and what a browser may do with its pages."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under "no-referrer", the console's own forms would send "Origin: null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # A look-up would tell a crawled link's owner that it is being read.
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    def __init__(self, host: str = "127.0.0.1", names: Collection[str] = ()) -> None:
        self._names = {_host_name(name) for name in (host, *names)}

    def install(self, app: Flask) -> None:
        app.before_request(self._refusal)
        app.after_request(_restrict)

    def _refusal(self) -> Response | None:
        # A stranger can point a name of their own at this address, and then send forms to it.
        name = _host_name(request.host)
        if not (name in self._names - {""} or name == "localhost" or _is_address(name)):
            return _plain(400, "Unknown host name. Allow it with `sentinel serve --name NAME`.")
        if request.method not in {"GET", "HEAD"} and _is_cross_site():
            return _plain(403, "Another site's page cannot change anything here.")
        return None


def _is_cross_site() -> bool:
    """Browsers send one of these headers with every write; other programs send neither."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in {"same-origin", "none"}
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _restrict(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _plain(status: int, message: str) -> Response:
    return Response(f"{message}\n", status, mimetype="text/plain")


def _host_name(written: str) -> str:
    """Of a host, a host and port, or a whole address."""
    try:
        return urlsplit(written if "://" in written else f"//{written}").hostname or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False
