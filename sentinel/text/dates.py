"""Finds a date, absolute or relative, inside a short text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from sentinel.text import date_words as words
from sentinel.text.width import CJK

MAX_LENGTH = 300
YEARS = range(1970, 2100)
# A site's calendar can be ahead of ours by its time zone.
AHEAD = timedelta(days=1)
MAX_OFFSET = timedelta(hours=14)


def _any_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices, key=len, reverse=True))


# Chinese and Japanese put no space around words, so only these letters continue one.
LETTER = "[a-zà-ỹа-я]"
WORD = r"[^\W\d_]{3,15}"
DAY = r"(?P<day>\d\d?)(?!\d|:\d)(?:st|nd|rd|th|er|º)?"
YEAR = r"(?P<year>(?:19|20)\d\d|['’]\d\d|(?<=[^\W\d]-)\d\d|\d\d(?=,? \d\d?:\d\d))(?!\d|:\d)"
DIGIT = re.compile(r"\d")
FIGURES = re.compile(r"\d ?[-/.月월] ?\d")
YEAR_FIGURES = re.compile(r"(?:19|20|['’-])\d\d")
ERA = re.compile(rf"({_any_of(words.ERAS)}) ?(\d{{1,3}}|元) ?(?=年)")
YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}|\d\d(?=年)) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d|\.\d)")
NO_YEAR = re.compile(
    r"(?<![\d/.-])(\d\d?)(?: ?[月월] ?(\d\d?) ?[日号일]|[-/](\d\d?)(?= \d\d?:\d\d))"
)
DAY_MONTH = re.compile(
    rf"(?<![\w:]){DAY}\.?[ /-]?(?:de |of )?(?P<month>{WORD})\b\.?(?:,?[ /-]?(?:de )?{YEAR})?"
)
MONTH_DAY = re.compile(
    rf"\b(?P<month>{WORD})\.?[ /-]?{DAY}(?:(?: \d\d:\d\d:\d\d(?: [a-z]{{3,4}})?)?,?[ -]?{YEAR})?"
)
YEAR_MONTH_DAY = re.compile(rf"(?P<year>(?:19|20)\d\d)\.?[ /-](?P<month>{WORD})\.?[ /-]{DAY}")
# Translated themes keep the English order around a month's number: "3月 14, 2026".
NUMBERED_MONTH = re.compile(
    rf"(?:(?<![\d年])({_any_of(words.NUMERALS)}) ?[月월]|tháng ({_any_of(words.NUMERALS)})\b)"
    r"(?: ?(\d\d?)日?)?(?=,? (?:năm )?\d{4}\b|, \d{4}年)(?: năm)?"
)
AMOUNT = (
    rf"(?<!\d)(?P<count>\d{{1,4}}|半|(?<!{LETTER})(?:{_any_of(words.ONE)})(?!{LETTER}))"
    r"[ '’]?[个個ヶかカ]?(?P<unit>[^\W\d_]{1,10}?)\.?"
)
AGO_WORD = re.compile(_any_of(words.AGO_BEFORE + words.AGO_AFTER))
AGO = (
    re.compile(rf"{AMOUNT}(?:,? \d\d? [^\W\d_]+)? ?(?:{_any_of(words.AGO_AFTER)})(?!{LETTER})"),
    re.compile(rf"\b(?:{_any_of(words.AGO_BEFORE)}) (?:etwa |environ )?{AMOUNT}\b"),
)
AGE = re.compile(r"(?P<count>\d\d?)(?P<unit>[hdwy]|mo|min)")
UNIT = re.compile(_any_of(words.UNIT_STEMS))
NAMED_DAY = re.compile(
    rf"(?<!{LETTER})(?:{_any_of([*words.DAYS_AGO, *words.WEEKDAYS, *words.JUST_NOW])})(?!{LETTER})"
)
ANY_WORD = re.compile(r"[^\W\d_]+")
# Most short texts have none of these, and so no relative date.
WORDS_OF_DATES = frozenset(
    ANY_WORD.findall(phrase)[-1]
    for phrase in (
        *words.DAYS_AGO,
        *words.WEEKDAYS,
        *words.JUST_NOW,
        *words.AGO_BEFORE,
        *words.AGO_AFTER,
    )
)
OFFSET = r"(?P<sign>[+−-]) ?(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:])"
CLOCK = re.compile(
    r"(?:(?P<half>上午|下午|晚上|凌晨|午前|午後|오전|오후) ?)?"
    r"(?<!\d)(?P<hour>\d\d?)(?:[:h时時.]|시 )(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)"
    r"(?: ?(?P<meridiem>[ap](?=\.? ?m\b)|[上下]午)(?:\.? ?m\b\.?)?)?"
    rf"(?: ?(?P<zone>{_any_of(words.ZONE_HOURS)})\b)?(?:(?: (?=[+−-]\d\d:?\d\d))?{OFFSET})?"
)
FULL_HOUR = re.compile(r"(?<=\d, )(?:(\d\d?)(?= ?[ap]\.?m\b)|(noon|midnight)\b)")
AFTERNOON = frozenset({"p", "下午", "晚上", "午後", "오후"})
# How many characters, such as ", at " or a weekday, may part a date from its time of day.
CLOCK_GAP = 10


class WrittenDate(Struct, frozen=True, kw_only=True):
    """A date as far as its text tells it. `start` and `end` are offsets in the folded text."""

    start: int
    end: int
    year: int | None = None
    month: int = 0
    day: int = 0
    # For a date in figures that begins with neither year nor month name: the order that its
    # figures prove, and whether the other one is possible too.
    day_first: bool | None = None
    ambiguous: bool = False
    # Whether its year has two figures, which in East Asia would come first.
    short_year: bool = False
    # Whether `day` is 1 because no day was given.
    month_only: bool = False
    ago: timedelta | None = None
    # The unit that `ago` was given in, in seconds.
    ago_unit: int = 60
    days_ago: int | None = None
    weekday: int | None = None
    clock: time | None = None

    @property
    def is_relative(self) -> bool:
        return not self.month

    @property
    def has_zone(self) -> bool:
        return self.clock is not None and self.clock.tzinfo is not None

    @property
    def precision(self) -> int:
        """Its smallest unit, in seconds."""
        if self.ago is not None:
            return self.ago_unit
        if self.month_only:
            return 31 * 86_400
        return 86_400 if self.clock is None else 1 if self.clock.second else 60

    def moment(
        self, now: datetime, zone: tzinfo = UTC, day_first: bool | None = None
    ) -> datetime | None:
        """The time in UTC, or None if the calendar has no such day."""
        if self.ago is not None:
            return (now - self.ago).astimezone(UTC)
        clock = self.clock or time()
        zone = clock.tzinfo or zone
        day = self._day(now.astimezone(zone).date(), day_first)
        return datetime.combine(day, clock, zone).astimezone(UTC) if day else None

    def with_year_first(self) -> WrittenDate:
        """26-03-14 as a day in 2026. Any other form of date stays as it is."""
        if not (self.short_year and self.year):
            return self
        first, second = (self.day, self.month) if self.day_first else (self.month, self.day)
        if not _date(2000 + first, second, self.year % 100):
            return self
        return replace(self, year=2000 + first, month=second, day=self.year % 100, ambiguous=False)

    def _day(self, today: date, day_first: bool | None) -> date | None:
        if self.days_ago is not None:
            return today - timedelta(self.days_ago)
        if self.weekday is not None:
            return today - timedelta((today.weekday() - self.weekday) % 7 or 7)
        orders = [(self.month, self.day)]
        if self.ambiguous:
            swapped = [(self.day, self.month)]
            if day_first is None:
                orders += swapped
            elif day_first != self.day_first:
                orders = swapped
        years = [self.year] if self.year else [today.year, today.year - 1]
        days = [day for order in orders for year in years if (day := _date(year, *order))]
        return next((day for day in days if day <= today + AHEAD), days[0] if days else None)


def parse_date(
    text: str, now: datetime, zone: tzinfo = UTC, day_first: bool | None = None
) -> datetime | None:
    """The first date in a short text, in UTC. `zone` applies where the text names none."""
    written = find_date(text)
    return written.moment(now, zone, day_first) if written else None


def find_date(text: str) -> WrittenDate | None:
    if len(text) > MAX_LENGTH:
        text = " ".join(text.split(maxsplit=MAX_LENGTH))[:MAX_LENGTH]
    return _find_date(text)


def read_offset(match: re.Match[str]) -> timedelta:
    """The offset from UTC in a match of a pattern that includes `OFFSET`."""
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return offset if match["sign"] == "+" else -offset


def is_zone_offset(difference: timedelta) -> bool:
    """Whether two times that are so far apart could be one moment in two time zones."""
    return abs(difference) <= MAX_OFFSET and not difference % timedelta(minutes=15)


@lru_cache(maxsize=4096)
def _find_date(text: str) -> WrittenDate | None:
    text = " ".join(text.lower().split())
    if not text.isascii():
        text = ERA.sub(_western_year, unicodedata.normalize("NFKC", text))
        text = NUMBERED_MONTH.sub(_english_month, text)
    if "," in text:
        text = FULL_HOUR.sub(_with_minutes, text)
    found = _candidates(text)
    if not found:
        return None
    first = min(found, key=lambda written: written.start)
    # In "Monday 10:30, 5 May 2025" or "#3 May 5, 2025" the fuller date is the one meant.
    fuller = (written for written in found if written.year and written.start <= first.end + 2)
    if first.weekday is not None:
        first = next((written for written in found if written.month), first)
    elif not first.year:
        first = next(fuller, first)
    if first.ago is None:
        first = _with_clock(first, text)
    # Without a time of day, "today" in a sentence or a lone weekday is only a word.
    is_alone = first.start <= CLOCK_GAP and first.end >= len(text) - 1
    wordy = first.weekday is not None or (first.days_ago is not None and not is_alone)
    return None if wordy and first.clock is None else first


def _candidates(text: str) -> list[WrittenDate]:
    """Each form is sought only where a quick look allows it."""
    found: list[WrittenDate] = []
    own_words = ANY_WORD.findall(text)
    if DIGIT.search(text):
        if FIGURES.search(text):
            found += _in_figures(text)
        has_month = not words.MONTHS.keys().isdisjoint(own_words)
        if has_month or (own_words and not found and YEAR_FIGURES.search(text)):
            found += _with_month_name(text)
    if not WORDS_OF_DATES.isdisjoint(own_words) or CJK.search(text) or AGE.fullmatch(text):
        found += _relative(text)
    return found


def _in_figures(text: str) -> Iterator[WrittenDate]:
    if match := YEAR_FIRST.search(text):
        year, month, day = _year(match[1]), int(match[2]), int(match[3])
        if _date(year, month, day):
            yield WrittenDate(start=match.start(), end=match.end(), year=year, month=month, day=day)
    elif match := YEAR_LAST.search(text):
        dotted = match[2] == "."
        is_version = dotted and len(match[0]) < len("01.02.03")
        if not is_version:
            yield from _in_either_order(match, int(match[1]), int(match[3]), match[4], dotted)
    elif match := NO_YEAR.search(text):
        month, day = int(match[1]), int(match[2] or match[3])
        if match[3]:
            yield from _in_either_order(match, month, day, None, day_first=False)
        elif _date(2000, month, day):
            yield WrittenDate(start=match.start(), end=match.end(), month=month, day=day)


def _in_either_order(
    match: re.Match[str], first: int, second: int, year: str | None, day_first: bool
) -> Iterator[WrittenDate]:
    ambiguous = first <= 12 and second <= 12
    day_first = day_first if ambiguous else first > 12
    day, month = (first, second) if day_first else (second, first)
    if _date(_year(year or "2000"), month, day):
        yield WrittenDate(
            start=match.start(),
            end=match.end(),
            year=_year(year) if year else None,
            month=month,
            day=day,
            day_first=day_first,
            ambiguous=ambiguous,
            short_year=len(year or "") == 2,
        )


def _with_month_name(text: str) -> Iterator[WrittenDate]:
    for pattern in (DAY_MONTH, MONTH_DAY, YEAR_MONTH_DAY):
        for match in pattern.finditer(text):
            name, day, year = match["month"], int(match["day"]), match["year"]
            month = words.MONTHS.get(name)
            if not month and year and (not name.isascii() or CLOCK.search(text, match.end())):
                month = words.MONTHS_WITH_YEAR.get(name)
            if not month or (not year and name in words.DOUBTFUL_MONTHS):
                continue
            if _date(_year(year or "2000"), month, day):
                yield WrittenDate(
                    start=match.start(),
                    end=match.end(),
                    year=_year(year) if year else None,
                    month=month,
                    day=day,
                )
                break


def _relative(text: str) -> Iterator[WrittenDate]:
    matches = [AGE.fullmatch(text)]
    if AGO_WORD.search(text):
        matches += [_search_age(pattern, text) for pattern in AGO]
    for match in filter(None, matches):
        unit, count = _seconds(match["unit"]), match["count"]
        ago = timedelta(
            seconds=unit * (int(count) if count.isdigit() else 0.5 if count == "半" else 1)
        )
        if unit and ago.days < 365 * 50:
            yield WrittenDate(start=match.start(), end=match.end(), ago=ago, ago_unit=unit)
    if named := NAMED_DAY.search(text):
        word = named[0]
        yield WrittenDate(
            start=named.start(),
            end=named.end(),
            ago=timedelta() if word in words.JUST_NOW else None,
            days_ago=words.DAYS_AGO.get(word),
            weekday=words.WEEKDAYS.get(word),
        )


def _search_age(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """The first match with a known unit: in "bob7 on 6 days ago", not the one from 7."""
    match = pattern.search(text)
    while match and not _seconds(match["unit"]):
        match = pattern.search(text, match.end("count"))
    return match


def _seconds(unit: str) -> int:
    stem = UNIT.match(unit)
    return words.UNIT_STEMS[stem[0]] if stem else words.UNIT_LETTERS.get(unit, 0)


def _with_clock(written: WrittenDate, text: str) -> WrittenDate:
    """Add the time of day that stands after the date or, failing that, inside or before it."""
    match = CLOCK.search(text, written.end)
    if not match or match.start() > written.end + CLOCK_GAP:
        match = CLOCK.search(text, max(0, written.start - 2 * CLOCK_GAP), written.end)
        if not match or ":" not in match[0]:
            return written
    hour, minute, second = int(match["hour"]), int(match["minute"]), int(match["second"] or 0)
    if half := match["meridiem"] or match["half"]:
        hour = hour % 12 + 12 * (half in AFTERNOON or hour > 12)
    if hour > 23 or minute > 59 or second > 59:
        return written
    zone = None
    if match["zone"] or match["minutes"]:
        named = timedelta(hours=words.ZONE_HOURS.get(match["zone"], 0))
        zone = timezone(named or read_offset(match))
    return replace(
        written,
        start=min(written.start, match.start()),
        end=max(written.end, match.end()),
        clock=time(hour, minute, second, tzinfo=zone),
    )


def _western_year(match: re.Match[str]) -> str:
    return str(words.ERAS[match[1]] + (1 if match[2] == "元" else int(match[2])))


def _english_month(match: re.Match[str]) -> str:
    number = words.NUMERALS[match[1] or match[2]]
    return f"{words.ENGLISH_MONTHS[number - 1]} {match[3] or ''}".strip()


def _with_minutes(match: re.Match[str]) -> str:
    return f"{match[1] or (12 if match[2] == 'noon' else 0)}:00"


def _year(figures: str) -> int:
    year = int(figures.lstrip("'’"))
    return year if year > 99 else year + (1900 if year >= 70 else 2000)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError:
        return None
