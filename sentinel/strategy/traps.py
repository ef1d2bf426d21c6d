"""Noticing endless spaces of pages, such as calendars and facets, by their lack of new text."""

import re
from collections.abc import Iterable
from zlib import crc32

from sentinel.strategy.urls import split_url

MAX_DEPTH = 50
MAX_FOLDERS = 12
MAX_PARAMETERS = 6
# Pages of one kind in a row with nothing new, after which no more of that kind are fetched.
PATIENCE = 25
MAX_REMEMBERED_LINES = 200_000
MAX_KINDS = 2000
CALENDAR = re.compile(
    r"\b(?:19|2\d)\d\d[-/]\d\d?\b|calendar|\b(?:date|day|month|week|year)=", re.IGNORECASE
)


def line_hashes(url: str, lines: Iterable[str]) -> set[int]:
    """On a calendar's page, other numbers alone are nothing new."""
    if CALENDAR.search(url):
        lines = (re.sub(r"\d+", "", line) for line in lines)
    return {crc32(line.strip().encode(errors="replace")) for line in lines}


class Traps:
    def __init__(self, barren: dict[str, int]) -> None:
        self._barren = barren
        self._lines: set[int] = set()

    def admits(self, url: str, depth: int) -> bool:
        path, parameters = split_url(url)
        if depth > MAX_DEPTH or path.count("/") > MAX_FOLDERS or len(parameters) > MAX_PARAMETERS:
            return False
        return all(self._barren.get(kind, 0) < PATIENCE for kind in _kinds(url))

    def is_fresh(self, lines: set[int]) -> bool:
        return not lines <= self._lines

    def remember(self, lines: set[int]) -> None:
        if len(self._lines) > MAX_REMEMBERED_LINES:
            self._lines.clear()
        self._lines |= lines

    def observe(self, url: str, lines: set[int]) -> None:
        """Note the first visit of a page."""
        fresh = self.is_fresh(lines)
        self.remember(lines)
        for kind in _kinds(url):
            if fresh:
                self._barren.pop(kind, None)
            elif kind in self._barren or len(self._barren) < MAX_KINDS:
                self._barren[kind] = self._barren.get(kind, 0) + 1


def _kinds(url: str) -> list[str]:
    """The path's shape with each parameter, so that one bad facet ends all its combinations."""
    path, parameters = split_url(url)
    shape = re.sub(r"\d+", "0", path)
    return [f"{shape}?{name}" for name in parameters] or [shape]
