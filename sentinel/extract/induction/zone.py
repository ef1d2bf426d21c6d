"""Learns a forum's time zone, from whatever shows one moment both as a local time and in UTC."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from sentinel.extract.html.document import Document
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.survey import SamplePage
from sentinel.model.template import Template
from sentinel.text.dates import (
    MAX_OFFSET,
    OFFSET,
    find_date,
    is_zone_offset,
    parse_date,
    read_offset,
)
from sentinel.text.vocabulary import any_phrase

STATED_OFFSET = re.compile(rf"\b(?:GMT|UTC)\b ?(?:{OFFSET})?")
STATED_NAME = re.compile(r"\b(?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Z][A-Za-z_/]+")
CURRENT_TIME = re.compile(any_phrase("posts.current_time"), re.IGNORECASE)
# As in attributes and scripts. Each begins with a literal, which makes the search quick.
UNIX_TIME = re.compile(r"""1(?<=["':= (]1)\d{9}(?=(?:\d{3})?\b)""")
ISO_TIME = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:?\d\d)")
# One zone for each widely used set of summer-time rules.
SUMMER_TIME_ZONES = """Europe/London Europe/Berlin Europe/Helsinki Europe/Moscow Europe/Istanbul
    America/New_York America/Chicago America/Denver America/Los_Angeles America/Anchorage
    America/Halifax America/St_Johns America/Mexico_City America/Sao_Paulo America/Santiago
    Asia/Jerusalem Asia/Tehran Africa/Cairo Australia/Sydney Australia/Adelaide Pacific/Auckland
    """.split()
MAX_LINE = 150
MAX_TIMES = 200
HALF_HOUR = timedelta(minutes=30)
MINUTE = timedelta(minutes=1)
# A page may be cached, or its server's clock a little off.
CLOCK_ERROR = timedelta(minutes=10)
# Two unrelated times of one day agree by chance about once in fifteen.
FEWEST_AGREEING = 3


class Sighting(NamedTuple):
    """A moment, and the offsets from UTC with which the page may be showing it."""

    at: datetime
    offsets: frozenset[timedelta]


def learn_zone(template: Template, pages: Sequence[SamplePage], now: datetime) -> None:
    """Set the template's zone. Pairs of times come first: only they can show summer time."""
    sightings = {
        sighting
        for page in pages
        for sighting in _sightings(_local_times(page.doc, template, now), _instants(page.doc, now))
    }
    lines = list(_theme_lines(pages))
    clock = _commonest(_clock_offsets(lines, now, template.day_first))
    offset = clock if clock is not None else _commonest(_stated_offsets(lines))
    zone = _fitting_zone(sightings, now, clock) or _named_zone(lines)
    _set_zone(template, zone or (None if offset is None else timezone(offset)))


def refine_zone(
    template: Template, docs: Iterable[Document], instants: Iterable[datetime], now: datetime
) -> None:
    """Set the zone by moments that are known from elsewhere, such as a feed's."""
    shown = {time for doc in docs for time in _local_times(doc, template, now)}
    if zone := _fitting_zone(set(_sightings(shown, instants)), now):
        _set_zone(template, zone)


def _set_zone(template: Template, zone: tzinfo | None) -> None:
    template.zone_name = zone.key if isinstance(zone, ZoneInfo) else None
    template.utc_offset = zone.utcoffset(None) // MINUTE if isinstance(zone, timezone) else None


def _local_times(doc: Document, template: Template, now: datetime) -> Iterator[datetime]:
    """The times of day that a page shows without a zone, read as if in UTC."""
    texts = [b.text for b in doc.blocks if ":" in b.text and len(b.text) < MAX_LINE]
    for written in filter(None, map(find_date, texts[:MAX_TIMES])):
        if written.clock is not None and not (written.has_zone or written.is_relative):
            written = written.with_year_first() if template.year_first else written
            if shown := written.moment(now, UTC, template.day_first):
                yield shown


def _instants(doc: Document, now: datetime) -> Iterator[datetime]:
    for found in islice(UNIX_TIME.finditer(doc.html), MAX_TIMES):
        yield datetime.fromtimestamp(int(found[0]), UTC)
    for found in islice(ISO_TIME.finditer(doc.html), MAX_TIMES):
        if moment := parse_date(found[0], now):
            yield moment


def _sightings(local_times: Iterable[datetime], instants: Iterable[datetime]) -> Iterator[Sighting]:
    shown = sorted({time.replace(second=0) for time in local_times})
    for at in {instant.replace(second=0) for instant in instants} if shown else ():
        near = shown[bisect_left(shown, at - MAX_OFFSET) : bisect_right(shown, at + MAX_OFFSET)]
        if near:
            yield Sighting(at, frozenset(filter(is_zone_offset, (time - at for time in near))))


def _fitting_zone(
    sightings: set[Sighting], now: datetime, clock: timedelta | None = None
) -> tzinfo | None:
    """The zone that explains most sightings. Summer time needs two more, or the forum's clock."""
    offsets = sorted({offset for sighting in sightings for offset in sighting.offsets})

    def explained(zone: tzinfo) -> int:
        return sum(at.astimezone(zone).utcoffset() in seen for at, seen in sightings)

    def merit(zone: tzinfo) -> int:
        fits_clock = now.astimezone(zone).utcoffset() == clock
        return explained(zone) + 2 * fits_clock - isinstance(zone, ZoneInfo)

    if not offsets:
        return None
    best = max([*map(timezone, offsets), *map(ZoneInfo, SUMMER_TIME_ZONES)], key=merit)
    return best if explained(best) >= max(FEWEST_AGREEING, len(sightings) / 2) else None


def _theme_lines(pages: Sequence[SamplePage]) -> Iterator[Block]:
    """The short texts outside the posts and their titles, where no member can write."""
    for page in pages:
        for block, aside in zip(page.doc.blocks, page.aside, strict=True):
            is_theme = not (aside or block.href or block.tag in ("h1", "h2"))
            if is_theme and 0 < len(block.text) < MAX_LINE:
                yield block


def _named_zone(lines: Sequence[Block]) -> ZoneInfo | None:
    names = [name for line in lines if "/" in line.text for name in STATED_NAME.findall(line.text)]
    known = available_timezones() if names else set()
    return next((ZoneInfo(name) for name in names if name in known), None)


def _stated_offsets(lines: Sequence[Block]) -> Iterator[timedelta]:
    """A statement often leaves out summer time, which a clock allows for."""
    return (read_offset(found) for line in lines if (found := STATED_OFFSET.search(line.text)))


def _clock_offsets(
    lines: Sequence[Block], now: datetime, day_first: bool | None
) -> Iterator[timedelta]:
    for line in filter(lambda line: CURRENT_TIME.search(line.text), lines):
        written = find_date(line.text) or find_date((line.parent or line).node.text())
        if written is None or written.clock is None:
            continue
        if shown := written.moment(now, day_first=day_first):
            offset = round((shown - now) / HALF_HOUR) * HALF_HOUR
            if abs(shown - now - offset) <= CLOCK_ERROR and abs(offset) <= MAX_OFFSET:
                yield offset


def _commonest(offsets: Iterable[timedelta]) -> timedelta | None:
    return next((offset for offset, _ in Counter(offsets).most_common(1)), None)
