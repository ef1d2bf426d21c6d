"""Template filters that turn values into plain text."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any
from unicodedata import east_asian_width
from urllib.parse import unquote

from sentinel.errors import InputError
from sentinel.model.arguments import SECONDS, parse_url
from sentinel.model.record import utc_now

UNITS = {"y": "year", "d": "day", "h": "hour", "m": "minute", "s": "second"}


def number(value: float) -> str:
    return f"{value:,.10g}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def duration(span: timedelta | float) -> str:
    seconds = abs(span.total_seconds() if isinstance(span, timedelta) else span)
    unit = next((unit for unit in UNITS if seconds >= 2 * SECONDS[unit]), "s")
    return counted(round(seconds / SECONDS[unit]), UNITS[unit])


def from_now(moment: datetime) -> str:
    span = moment - utc_now()
    return f"in {duration(span)}" if span > timedelta() else f"{duration(span)} ago"


def is_web_address(url: str | None) -> bool:
    """Whether a crawled address may be a link: it is http(s) from its very first character."""
    try:
        return bool(url and url.lower().startswith(("http://", "https://")) and parse_url(url))
    except InputError:
        return False


def clipped(text: str, columns: int) -> str:
    """For SVG, which cannot clip by itself. A Chinese character takes two columns."""
    widths = accumulate(1 + (east_asian_width(sign) in "WF") for sign in text[: columns + 1])
    fitting = sum(width <= columns for width in widths)
    return text if fitting == len(text) else f"{text[: fitting - 1]}…"


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (number, counted, duration, from_now, is_web_address, clipped, unquote)
}
