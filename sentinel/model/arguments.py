"""Typed values from the words that operators type, as in `-a strategy=ids`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import timedelta
from typing import Any, get_args, get_origin, get_type_hints
from urllib.parse import urlsplit

import msgspec

from sentinel.errors import InputError

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_536_000}
DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)\s*([smhdwy])", re.IGNORECASE | re.ASCII)
LONGEST_DURATION = 100 * SECONDS["y"]
BARE_HOST = re.compile(
    r"(?:(?P<local>localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\])"
    # These endings are those of files, and of no domain.
    r"|(?:[\w-]{1,63}\.)+(?!(?:txt|[ct]sv|xlsx?|jsonl?|html?|php)\b)(?:[^\W\d_]{2,}|xn--\w+))"
    r"(?::(?P<port>\d+))?(?:[/?#]\S*)?",
    re.IGNORECASE,
)


def parse_arguments[T](kind: type[T], given: Mapping[str, Any], also: Sequence[str] = ()) -> T:
    """Fill the dataclass `kind`. Lists are comma-separated, and durations look like `90d`.

    `also` names the arguments that the caller reads itself, for the message on an unknown one.
    """
    hints = get_type_hints(kind, include_extras=True)
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    values = {}
    for name, value in given.items():
        if name not in known:
            choices = ", ".join(dict.fromkeys([*known, *also]))
            raise InputError(f"Unknown argument {name!r}. The arguments are: {choices}")
        values[name] = _parse_value(name, value, hints[name])
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise InputError(
            str(error).replace("Object missing required field", "Missing argument")
        ) from error


def parse_duration(text: str) -> timedelta:
    match = DURATION.fullmatch(text.strip())
    seconds = float(match[1]) * SECONDS[match[2].lower()] if match else 0
    if not 0 < seconds <= LONGEST_DURATION:
        raise InputError(f"{text!r} is not a duration such as 45s, 30m, 12h, 90d, 2w or 1y")
    return timedelta(seconds=seconds)


def parse_url(text: str) -> str:
    """An http(s) address without its fragment."""
    url = text.strip().partition("#")[0]
    try:
        parts = urlsplit(url)
        valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if "@" in url.partition("://")[2].partition("/")[0]:
        raise InputError("A site's address must not hold a user name or password")
    if not valid or any(map(str.isspace, parts.netloc)):
        raise InputError(f"{text!r} is not a web address such as https://example.org/forum/")
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/").geturl()


def looks_like_address(text: str) -> bool:
    """Also true of a mistyped address, which must be refused and not passed over."""
    return ":/" in text or bool(BARE_HOST.fullmatch(_refanged(text)))


def complete_url(text: str) -> str:
    """Like `parse_url`, with a bare host read as browsers do: as https, unless it is an IP address
    or names another port.
    """
    url = _refanged(text)
    if bare := BARE_HOST.fullmatch(url):
        is_secure = bare["port"] == "443" if bare["port"] else not bare["local"]
        url = f"{'https' if is_secure else 'http'}://{url}"
    return parse_url(url)


def _refanged(text: str) -> str:
    """Analysts write hxxp://example[.]org, so that nobody opens it by accident."""
    return re.sub(r"^hxxp", "http", text.strip().replace("[.]", "."), flags=re.IGNORECASE)


def _parse_value(name: str, value: Any, hint: Any) -> Any:
    options = (hint, *get_args(hint))
    if isinstance(value, str) and timedelta in options:
        try:
            return parse_duration(value)
        except InputError as error:
            raise InputError(f"Bad value for {name}: {error}") from error
    if isinstance(value, str) and any(get_origin(option) is list for option in options):
        value = [item.strip() for item in value.split(",") if item.strip()]
    # Where a point groups thousands, 2.000 is not 2.
    if int in options and re.fullmatch(r"\d{1,3}\.000", str(value)):
        raise InputError(f"Bad value {value!r} for {name}: give a whole number")
    try:
        return msgspec.convert(value, hint, strict=False)
    except msgspec.ValidationError as error:
        choices = [option for option in get_args(hint) if isinstance(option, str)]
        wanted = f"choose from {', '.join(choices)}" if choices else _in_words(error)
        raise InputError(f"Bad value {value!r} for {name}: {wanted}") from error


def _in_words(error: msgspec.ValidationError) -> str:
    expected = str(error).partition(", got")[0]
    return re.sub(r"Expected `int[^`]*`", "give a whole number", expected)
