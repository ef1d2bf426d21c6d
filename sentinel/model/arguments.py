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


def _parse_value(name: str, value: Any, hint: Any) -> Any:
    options = (hint, *get_args(hint))
    if isinstance(value, str) and timedelta in options:
        try:
            return parse_duration(value)
        except InputError as error:
            raise InputError(f"Bad value for {name}: {error}") from error
    if isinstance(value, str) and any(get_origin(option) is list for option in options):
        value = [item.strip() for item in value.split(",") if item.strip()]
    try:
        return msgspec.convert(value, hint, strict=False)
    except msgspec.ValidationError as error:
        choices = [option for option in get_args(hint) if isinstance(option, str)]
        wanted = f"choose from {', '.join(choices)}" if choices else _in_words(error)
        raise InputError(f"Bad value {value!r} for {name}: {wanted}") from error


def _in_words(error: msgspec.ValidationError) -> str:
    expected = str(error).partition(", got")[0]
    return re.sub(r"Expected `int[^`]*`", "give a whole number", expected)
