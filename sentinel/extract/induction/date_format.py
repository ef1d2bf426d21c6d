"""Reads from a forum's pages how it writes dates: its time zone and its order of day and month."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from sentinel.extract.html.outline import Block
from sentinel.extract.induction.features import SamplePage
from sentinel.text.dates import OFFSET, WrittenDate, find_date, read_offset
from sentinel.text.vocabulary import any_phrase
from sentinel.text.width import CJK

STATED_ZONE = re.compile(rf"\b(?:GMT|UTC)\b ?(?:{OFFSET})?")
CURRENT_TIME = re.compile(any_phrase("posts.current_time"), re.IGNORECASE)
MAX_LINE = 150
MAX_LABEL = 50
HALF_HOUR = timedelta(minutes=30)
# A page may be cached, or its server's clock a little off.
CLOCK_ERROR = timedelta(minutes=10)


def utc_offset(pages: Sequence[SamplePage], now: datetime, day_first: bool | None) -> int | None:
    """Minutes east of UTC, if the pages state them or show a clock."""
    shown, stated = Counter[timedelta](), Counter[timedelta]()
    for block in _theme_lines(pages):
        if zone := STATED_ZONE.search(block.text):
            stated[read_offset(zone)] += 1
        if CURRENT_TIME.search(block.text):
            line = block if find_date(block.text) else block.parent or block
            shown.update(_clock_offset(line.node.text(), now, day_first))
    # A clock allows for summer time, which a statement often leaves out.
    offsets = shown or stated
    return offsets.most_common(1)[0][0] // timedelta(minutes=1) if offsets else None


def day_comes_first(dates: Sequence[WrittenDate], pages: Sequence[SamplePage]) -> bool | None:
    """The order that the posts' dates prove; else other dates, such as of joining; else custom."""
    if all(written.day_first is None for written in dates):
        return None
    labels = (b.text for page in pages for b in page.doc.blocks if 5 < len(b.text) < MAX_LABEL)
    for evidence in (dates, filter(None, map(find_date, labels))):
        proven = Counter(written.day_first for written in evidence if not written.ambiguous)
        if proven[True] != proven[False]:
            return proven[True] > proven[False]
    root = pages[0].doc.tree.root
    language = ((root.attrs.get("lang") if root else None) or "").lower()
    has_no_custom = language in ("", "en", "en-us") or language.startswith(("zh", "ja", "ko"))
    return None if has_no_custom else True


def year_comes_first(dates: Sequence[WrittenDate], pages: Sequence[SamplePage]) -> bool:
    """Whether years of two figures stand first, as they do in Chinese, Japanese and Korean."""
    is_east_asian = 2 * sum(bool(CJK.search(page.doc.title or "")) for page in pages) > len(pages)
    return is_east_asian and any(written.short_year for written in dates)


def _theme_lines(pages: Sequence[SamplePage]) -> Iterator[Block]:
    """The short texts outside the posts and their titles, where no member can write."""
    for page in pages:
        for block, aside in zip(page.doc.blocks, page.aside, strict=True):
            is_theme = not (aside or block.href or block.tag in ("h1", "h2"))
            if is_theme and 0 < len(block.text) < MAX_LINE:
                yield block


def _clock_offset(line: str, now: datetime, day_first: bool | None) -> Iterator[timedelta]:
    written = find_date(line)
    if (
        written
        and written.clock is not None
        and (shown := written.moment(now, day_first=day_first))
    ):
        offset = round((shown - now) / HALF_HOUR) * HALF_HOUR
        if abs(shown - now - offset) <= CLOCK_ERROR and abs(offset) <= timedelta(hours=14):
            yield offset
