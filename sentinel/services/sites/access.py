"""Checks and keeps an operator's cookies, login and proxy. No message here quotes a secret."""

import time
import tomllib
from urllib.parse import urlsplit

from sentinel.errors import InputError
from sentinel.input_files import read_text
from sentinel.model.access import Access, Cookie, Login
from sentinel.model.arguments import parse_url
from sentinel.services.sites.cookie_files import parse_cookies
from sentinel.store import Store

PROXY_SCHEMES = {"http", "https", "socks5", "socks5h"}


def save_access(
    store: Store,
    site_id: str,
    *,
    cookies: str | None = None,
    login: str | None = None,
    proxy: str | None = None,
    scheme: str = "https",
) -> None:
    """Take two file names and a URL. None keeps what the site has, and "" removes it."""
    if cookies is None and login is None and proxy is None:
        return
    access = load_access(store, site_id)
    store.put([changed_access(access, f"{scheme}://{site_id}", cookies, login, proxy)])


def changed_access(
    access: Access, url: str, cookies: str | None, login: str | None, proxy: str | None
) -> Access:
    if cookies is not None:
        access.cookies = read_cookies(cookies, url) if cookies else []
    if login is not None:
        access.login = read_login(login) if login else None
    if proxy is not None:
        access.proxy = parse_proxy(proxy) if proxy else None
    return access


def load_access(store: Store, site_id: str) -> Access:
    return store.get(Access, site_id) or Access(id=site_id)


def has_login(store: Store, site_id: str) -> bool:
    return load_access(store, site_id).has_login


def forget_access(store: Store, site_id: str) -> None:
    store.delete(Access, {"id": site_id})


def read_cookies(path: str, url: str) -> list[Cookie]:
    """The live cookies of the address's host in an export, which often holds a whole browser's."""
    host = urlsplit(url).hostname or ""
    cookies = parse_cookies(read_text(path), path, url)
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
        if parts.scheme in PROXY_SCHEMES and parts.hostname and parts.port != 0 and bare:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise InputError(
        "proxy must look like http://user:password@host:3128 or socks5://host:9050, with "
        "special characters in the password percent-encoded"
    )


def _belongs_to(cookie: Cookie, host: str) -> bool:
    # The start address may redirect to its twin with or without "www".
    twin = f".www.{host.removeprefix('www.')}"
    return twin.endswith(f".{cookie.domain.lstrip('.')}")
