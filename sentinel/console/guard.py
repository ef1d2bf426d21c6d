"""Who may use the console, and what a browser may do with its pages."""

from collections.abc import Collection
from hmac import compare_digest
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

from sentinel.errors import InputError

PASSWORD_SETTING = "SENTINEL_CONSOLE_PASSWORD"
SHORTEST_PASSWORD = 12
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


def needs_password(host: str, names: Collection[str] = ()) -> bool:
    """Whether other machines can reach it: directly or, under another name, through a proxy."""
    return not all(map(_is_loopback, [host, *names]))


class Guard:
    def __init__(
        self, host: str = "127.0.0.1", names: Collection[str] = (), password: str | None = None
    ) -> None:
        if not password and needs_password(host, names):
            raise InputError(
                f"Beyond loopback the console needs a password: set {PASSWORD_SETTING}"
            )
        if password and len(password) < SHORTEST_PASSWORD:
            raise InputError(f"The console's password needs {SHORTEST_PASSWORD} characters or more")
        self._names = {name.lower() for name in (host, *names)}
        self._password = password

    def install(self, app: Flask) -> None:
        app.before_request(self._refusal)
        app.after_request(_restrict)

    def _refusal(self) -> Response | None:
        if not self._is_own_host():
            return _plain(400, "Unknown host name. Allow it with `sentinel serve --name NAME`.")
        if request.method not in {"GET", "HEAD"} and _is_cross_site():
            return _plain(403, "Another site's page cannot change anything here.")
        if not self._has_password():
            response = _plain(401, "Give the console's password, with any user name.")
            response.headers["WWW-Authenticate"] = 'Basic realm="Sentinel", charset="UTF-8"'
            return response
        return None

    def _is_own_host(self) -> bool:
        """A stranger can point a name of their own at this address, and then read its pages."""
        try:
            name = urlsplit(f"//{request.host}").hostname or ""
        except ValueError:
            return False
        return name in self._names or _is_loopback(name) or bool(self._password and _address(name))

    def _has_password(self) -> bool:
        given = (request.authorization and request.authorization.password) or ""
        return not self._password or compare_digest(given.encode(), self._password.encode())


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


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
