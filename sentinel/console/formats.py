"""Template filters that turn values into plain text."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any
from unicodedata import east_asian_width
from urllib.parse import unquote

from sentinel.console.pages import reader_language
from sentinel.errors import InputError
from sentinel.model.arguments import SECONDS, parse_url
from sentinel.model.record import utc_now
from sentinel.services.search.glossing import gloss
from sentinel.text.cards import mask_cards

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
    """For SVG, which cannot clip by itself. Both ends stay, as either may tell two hosts apart."""
    if _fitting(text, columns) == len(text):
        return text
    start, end = _fitting(text, columns // 3), _fitting(text[::-1], columns - columns // 3 - 1)
    return f"{text[:start]}…{text[-end:]}"


def _fitting(text: str, columns: int) -> int:
    """A Chinese character takes two columns."""
    widths = accumulate(1 + (east_asian_width(sign) in "WF") for sign in text[: columns + 1])
    return sum(width <= columns for width in widths)


def glossed(text: str, language: str | None) -> str | None:
    return gloss(text, language, reader_language())


def without_cards(value: Any) -> Any:
    """Applied to all that a template prints. What people are editing is escaped first."""
    return mask_cards(value) if type(value) is str else value


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (number, counted, duration, from_now, is_web_address, clipped, glossed, unquote)
}
