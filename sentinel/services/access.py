"""Checks and keeps an operator's cookies, login and proxy. No message here quotes a secret."""

import time
import tomllib
from urllib.parse import urlsplit

from sentinel.errors import InputError
from sentinel.model.access import Access, Cookie, Login
from sentinel.model.arguments import parse_url
from sentinel.store import Store
from sentinel.tables import read_text

HTTP_ONLY = "#HttpOnly_"


def save_access(
    store: Store,
    site_id: str,
    *,
    cookies: str | None = None,
    login: str | None = None,
    proxy: str | None = None,
) -> None:
    """Take two file names and a URL. None keeps what the site has, and "" removes it."""
    if cookies is None and login is None and proxy is None:
        return
    access = load_access(store, site_id)
    if cookies is not None:
        host = urlsplit(f"//{site_id}").hostname or ""
        access.cookies = read_cookies(cookies, host) if cookies else []
    if login is not None:
        access.login = read_login(login) if login else None
    if proxy is not None:
        access.proxy = parse_proxy(proxy) if proxy else None
    store.put([access])


def load_access(store: Store, site_id: str) -> Access:
    return store.get(Access, site_id) or Access(id=site_id)


def has_login(store: Store, site_id: str) -> bool:
    return load_access(store, site_id).has_login


def forget_access(store: Store, site_id: str) -> None:
    store.delete(Access, {"id": site_id})


def read_cookies(path: str, host: str) -> list[Cookie]:
    """The live cookies of `host` in a cookies.txt, which often holds a whole browser's."""
    cookies = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        entry = line.strip().removeprefix(HTTP_ONLY)
        if not entry or entry.startswith("#"):
            continue
        try:
            cookies.append(_parse_cookie(entry, http_only=HTTP_ONLY in line))
        except ValueError, OverflowError:
            raise InputError(
                f"{path}, line {number}: not a cookie in Netscape's cookies.txt format "
                "(domain, subdomains, path, secure, expiry, name, value)"
            ) from None
    own = [cookie for cookie in cookies if _belongs_to(cookie, host)]
    if not own:
        raise InputError(f"{path} holds no cookie for {host}")
    live = [cookie for cookie in own if not cookie.expires or cookie.expires > time.time()]
    if not live:
        raise InputError(f"The cookies for {host} in {path} have expired; export them again")
    return live


def read_login(path: str) -> Login:
    try:
        given = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = str(error).partition("(at ")[2].rstrip(")") or "its nesting"
        raise InputError(
            f"{path} is not valid TOML, at {place}. Write lines such as: password = 'secret'"
        ) from None
    url, fields = given.pop("url", None), given.pop("fields", {})
    complete = set(given) == {"username", "password"} and "" not in given.values()
    if not complete or not isinstance(fields, dict):
        raise InputError(f"{path} must hold username and password, and may hold url and [fields]")
    for name, value in {**fields, **given, "url": url or ""}.items():
        if not isinstance(value, str):
            raise InputError(f"{path}: put the value of {name} in quotes")
    return Login(**given, url=parse_url(url) if url else None, fields=fields)


def parse_proxy(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        bare = parts.path in {"", "/"} and not parts.query and not parts.fragment
        if parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0 and bare:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise InputError(
        "proxy must look like http://host:3128 or http://user:password@host:3128, with "
        "special characters in the password percent-encoded. SOCKS proxies are not supported"
    )


def _parse_cookie(entry: str, *, http_only: bool) -> Cookie:
    # Not MozillaCookieJar: it needs the header line and real tabs, and its errors quote cookies.
    cells = entry.split("\t" if entry.count("\t") >= 5 else None, 6)
    domain, subdomains, path, secure, expires, name, *value = map(str.strip, cells)
    if not name or not {subdomains.upper(), secure.upper()} <= {"TRUE", "FALSE"}:
        raise ValueError
    return Cookie(
        name=name,
        value="".join(value),
        domain=("." if subdomains.upper() == "TRUE" else "") + domain.lower().lstrip("."),
        path=path,
        secure=secure.upper() == "TRUE",
        http_only=http_only,
        # Exporters mark a session cookie with 0 or -1.
        expires=min(int(float(expires)), 2**32) if float(expires) > 0 else None,
    )


def _belongs_to(cookie: Cookie, host: str) -> bool:
    # The start address may redirect to its twin with or without "www".
    twin = f".www.{host.removeprefix('www.')}"
    return twin.endswith(f".{cookie.domain.lstrip('.')}")
