"""Reads cookies as browsers, their extensions and libraries export them. No error quotes one."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from sentinel.errors import InputError
from sentinel.model.access import Cookie

HTTP_ONLY = "#HttpOnly_"
LWP = "Set-Cookie3:"
LWP_PAIR = re.compile(r'([^\s=;]+)(?:=(?:"((?:\\.|[^"\\])*)"|([^;]*)))?')
HEADER = re.compile(r"(?:cookie:\s*)?([^\s=;:]+=.*)", re.IGNORECASE)
CONTROL = re.compile(r"[\0-\x1f\x7f\ud800-\udfff]")
FLAGS = {"true": True, "1": True, "false": False, "0": False}
FAR_FUTURE = 2**32
# Later than this, in seconds, a time must be meant in a smaller unit.
LATEST_SECONDS = 10**12
# Chromium's own files count microseconds from 1601.
CHROMIUM_MICROSECONDS = 10**16
SECONDS_FROM_1601 = 11_644_473_600


def parse_cookies(text: str, name: str, url: str) -> list[Cookie]:
    """Those of every host. A Cookie header names none, so its cookies are given to `url`."""
    entries = {
        number: line.strip(" \r")
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.strip().removeprefix(HTTP_ONLY).startswith(("#", "```"))
    }
    first = next(iter(entries.values()), "").lstrip()
    place = name
    try:
        if first.startswith(("[", "{")):
            return list(_from_json(json.loads("\n".join(entries.values()))))
        if len(entries) == 1 and (header := HEADER.fullmatch(first)):
            return list(_from_header(header[1], url))
        cookies = []
        for number, entry in entries.items():
            place = f"{name}, line {number}"
            cookies.append(_from_lwp(entry) if entry.startswith(LWP) else _from_netscape(entry))
    except ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError:
        raise InputError(
            f"{place}: not a cookie in Netscape's cookies.txt format (domain, subdomains, path, "
            "secure, expiry, name, value), in a JSON export, or in a Cookie header"
        ) from None
    return cookies


def _from_netscape(entry: str) -> Cookie:
    # Not MozillaCookieJar: it needs the header line and real tabs, and its errors quote cookies.
    line = entry.lstrip().removeprefix(HTTP_ONLY)
    cells = line.split("\t") if line.count("\t") >= 5 else line.split(None, 6)
    domain, subdomains, path, secure, expires, name, *value = map(str.strip, cells)
    fields = {"name": name, "value": value[0] if value else "", "path": path, "expires": expires}
    # Python writes a cookie without a value as one without a name.
    if not name:
        fields |= {"name": fields["value"], "value": ""}
    return _cookie(
        domain,
        shared=FLAGS[subdomains.lower()] or domain.startswith("."),
        fields=fields | {"secure": FLAGS[secure.lower()], "httponly": HTTP_ONLY in entry},
    )


def _from_lwp(entry: str) -> Cookie:
    pairs = LWP_PAIR.findall(entry.removeprefix(LWP))
    (name, value), *rest = ((k, re.sub(r"\\(.)", r"\1", quoted) or v) for k, quoted, v in pairs)
    fields = {key.lower(): value or True for key, value in rest} | {"name": name, "value": value}
    domain = str(fields["domain"])
    return _cookie(domain, shared=domain.startswith("."), fields=fields)


def _from_json(exported: Any) -> Iterator[Cookie]:
    """A list of cookies, or an object that holds one, such as Playwright's storage state."""
    for given in exported["cookies"] if isinstance(exported, dict) else exported:
        fields = {key.lower().replace("_", ""): value for key, value in given.items()}
        domain = fields.get("domain") or fields.get("host") or urlsplit(fields["url"]).hostname
        times = (fields.get(key) for key in ("expirationdate", "expiry", "expires"))
        fields["expires"] = next(filter(None, times), None)
        shared = domain.startswith(".") or fields.get("hostonly") is False
        yield _cookie(domain, shared=shared, fields=fields)


def _from_header(header: str, url: str) -> Iterator[Cookie]:
    address = urlsplit(url)
    domain = (address.hostname or "").removeprefix("www.")
    # The header does not say which were hidden from scripts or kept from plain HTTP.
    guarded = {"secure": address.scheme == "https", "httponly": True}
    for pair in filter(str.strip, header.split(";")):
        name, _, value = pair.strip().partition("=")
        yield _cookie(domain, shared=True, fields={"name": name, "value": value} | guarded)


def _cookie(domain: str, *, shared: bool, fields: Mapping[str, Any]) -> Cookie:
    name, value = fields["name"], str(fields["value"])
    if CONTROL.search(name + value):
        raise ValueError
    # wget adds the port, and Python ".local" to a name without dots.
    host = re.sub(r":\d+$|(?<=^localhost)\.local$", "", domain.lower().lstrip("."))
    return Cookie(
        name=name,
        value=value,
        domain="." * shared + host,
        path=str(fields.get("path") or "/"),
        secure=bool(fields.get("secure")),
        http_only=bool(fields.get("httponly")),
        expires=_expiry(str(fields.get("expires") or 0)),
    )


def _expiry(written: str) -> int | None:
    """Exporters mark a session cookie with nothing, 0, -1 or "Session"."""
    if written.lower() == "session":
        return None
    if re.match(r"\d{4}-", written):
        moment = datetime.fromisoformat(written)
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    time = int(float(written))
    if time >= CHROMIUM_MICROSECONDS:
        time = time // 10**6 - SECONDS_FROM_1601
    while time >= LATEST_SECONDS:
        time //= 1000
    return min(time, FAR_FUTURE) if time > 0 else None
