"""Prices, quantities, rates and ages: a number, and the words beside it that say which it is."""

import re
from collections.abc import Iterator
from functools import cache
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

from sentinel.analysis.meaning.lexicon import UnitWords, whole, word_lists
from sentinel.analysis.meaning.numbers import CLASSIFIERS, NUMERAL, SPELT, parse_number, parse_words
from sentinel.analysis.meaning.phrases import head_of
from sentinel.model.findings import Fact
from sentinel.model.rules import PER_US_DOLLAR

# A price list or a table says no more after this many.
MAX_FACTS = 200
_MAX_AGE = 120
_PERIOD_REACH = 32

_LOCAL = {"zh": "CNY", "ja": "JPY"}
# What a sign or word that several currencies share stands for when nothing says more.
_USUAL = {"dollar": "USD", "cent": "USD", "yuan": "CNY", "yen": "JPY"}
_VAGUE = {f"price {unit}" for unit in _USUAL}
# Beside these, 1.500 is fifteen hundred.
_CONTINENTAL = ("EUR", "BRL", "IDR", "VND")
# Searching for spelt numbers is slow, and pointless without one of these.
_AFTER_SPELT = re.compile("dollar|buck|euro|pound|quid|yen|yuan|cent|gram|s old")

_RANGE = re.compile(r"[-–~～〜至到]\d[\d,.]{0,12}")
_SIGN_OF_NEXT = re.compile(r"[$＄£€¥￥₩a-z]\d")
# 九块九 is 9.90, but 十块三张 is three for ten, and 十块一箱 ten a box, whatever the classifier.
_SMALL_CHANGE = re.compile(
    r"(?<=[块塊])(?!一(?![毛角])[一-鿿])([1-9一二三四五六七八九])"
    rf"(?:[毛角]|(?=包[邮郵])|(?![\d十百千万萬.{CLASSIFIERS}]))"
)
_INTEREST = re.compile("[息利]")
_DAYS = r"(?<!\d)(?P<days>\d{1,3}) ?(?:days?\b|天|日で|日間)"
_CLAUSE_BREAK = re.compile(r"[，。；！？、;!?\n]|[,.](?!\d)")


class _Label(NamedTuple):
    """A kind and unit of data/meaning/units.toml, and the span of the number with its words."""

    kind: str
    unit: str
    start: int
    end: int


class _Units(NamedTuple):
    before: UnitWords
    after: UnitWords
    periods: dict[str, str]
    period: re.Pattern[str]


def read_facts(text: str, language: str | None) -> list[Fact]:
    """The first MAX_FACTS facts that the text states, in order."""
    # İ is the one letter whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    facts: list[Fact] = []
    read_until = 0
    for number in _numbers(lowered):
        label = _label(lowered, number, read_until) if number.start() >= read_until else None
        if label and (fact := _fact(lowered, number, label, language)):
            fact.head = head_of(fact, text, language)
            facts.append(fact)
            read_until = fact.end
            if len(facts) == MAX_FACTS:
                break
    return facts


def _numbers(text: str) -> Iterator[re.Match[str]]:
    if _AFTER_SPELT.search(text):
        return merge(NUMERAL.finditer(text), SPELT.finditer(text), key=re.Match.start)
    return NUMERAL.finditer(text)


def _label(text: str, number: re.Match[str], read_until: int) -> _Label | None:
    """What the words on both sides of a number agree that it is."""
    start, end = number.span()
    leading, trailing = _units().before.ending_at(text, start), _unit_after(text, end)
    if not (leading or trailing):
        return None
    before, first = leading or ("", start)
    after, last = trailing or ("", end)
    if first < read_until:
        before = ""
    if before.startswith("price") and after.startswith("price"):
        # "$20 CAD" is Canadian, and "NT$50元" Taiwanese.
        meaning, start, end = before if after in _VAGUE else after, first, last
    elif before.startswith(("price", "rate")) and not after.startswith("rate"):
        meaning, start = before, first
    elif after:
        meaning, end = after, last
    elif before:
        meaning = before
    else:
        return None
    kind, _, unit = meaning.partition(" ")
    return _Label(kind, unit, start, end)


def _unit_after(text: str, at: int) -> tuple[str, int] | None:
    if unit := _units().after.starting_at(text, at):
        # In "Office 2019 $5" the sign belongs to the next number.
        return None if _SIGN_OF_NEXT.match(text, unit[1] - 1) else unit
    # In "300-500元" the unit serves both numbers.
    upper = _RANGE.match(text, at)
    shared = _units().after.starting_at(text, upper.end()) if upper else None
    return (shared[0], at) if shared else None


def _fact(text: str, number: re.Match[str], label: _Label, language: str | None) -> Fact | None:
    kind, unit, start, end = label
    if number.re is SPELT:
        value: float | None = parse_words(number[0])
    else:
        value = parse_number(number[0], language, continental=unit in _CONTINENTAL)
    if value is None:
        return None
    if kind == "price":
        return _price(text, value, label, language)
    if kind == "sum" and not _counts_something_else(text, number):
        return _price(text, value, label._replace(unit=_LOCAL.get(language or "", "")), language)
    if kind == "rate" or (kind == "interest" and _INTEREST.search(text, max(0, start - 5), start)):
        value, period = round(value * float(unit), 10), _period(text, start, end)
        return Fact(kind="rate", head=None, value=value, unit=period, start=start, end=end)
    if kind == "age" and value <= _MAX_AGE:
        return Fact(kind="age", head=None, value=value, unit=unit, start=start, end=end)
    # 一片 and 一本 are mostly the article "a".
    if kind == "quantity" or (kind == "count" and number[0] != "一"):
        return Fact(kind="quantity", head=None, value=value, unit=unit, start=start, end=end)
    return None


def _counts_something_else(text: str, number: re.Match[str]) -> bool:
    """Whether a number without a currency is no money, as in 送一杯 or "price 3x"."""
    following = text[number.end() : number.end() + 1]
    is_lone_numeral = len(number[0]) == 1 and not number[0].isdecimal()
    return is_lone_numeral or (following.isascii() and following.isalpha())


def _price(text: str, value: float, label: _Label, language: str | None) -> Fact:
    _, unit, start, end = label
    if change := _SMALL_CHANGE.match(text, end):
        value, end = round(value + (parse_number(change[1]) or 0) / 10, 2), change.end()
    if unit == "cent":
        value /= 100
    unit = "CNY" if (unit, language) == ("yen", "zh") else _USUAL.get(unit, unit)
    if unit in PER_US_DOLLAR:
        return Fact(kind="price", head=None, value=value, currency=unit, start=start, end=end)
    return Fact(kind="price", head=None, value=value, unit=unit or None, start=start, end=end)


def _period(text: str, start: int, end: int) -> str | None:
    """The period that a rate's clause names nearest to it."""
    periods = _units().periods
    left = _CLAUSE_BREAK.split(text[max(0, start - _PERIOD_REACH) : start])[-1]
    right = _CLAUSE_BREAK.split(text[end : end + _PERIOD_REACH])[0]
    found = [
        *((len(left) - match.end(), match) for match in _units().period.finditer(left)),
        *((match.start(), match) for match in _units().period.finditer(right)),
    ]
    if not found:
        return None
    nearest = min(found, key=itemgetter(0))[1]
    if nearest["days"] is None:
        return periods[nearest[0]]
    return "day" if int(nearest["days"]) <= 1 else f"{int(nearest['days'])} days"


@cache
def _units() -> _Units:
    lists = word_lists("units")
    codes = {code.lower(): f"price {code}" for code in PER_US_DOLLAR}
    leading = {code: codes[code] for code in codes if code.upper() not in lists["only_after"]}
    periods = _meanings(lists["periods"])
    names = (whole(re.escape(word), word) for word in sorted(periods, key=len, reverse=True))
    return _Units(
        UnitWords(leading | _meanings_by_kind(lists["before"])),
        UnitWords(codes | _meanings_by_kind(lists["after"])),
        periods,
        re.compile("|".join([_DAYS, *names])),
    )


def _meanings(table: dict[str, str]) -> dict[str, str]:
    return {word.strip(): key for key, words in table.items() for word in words.split(",")}


def _meanings_by_kind(kinds: dict[str, dict[str, str]]) -> dict[str, str]:
    return {
        word: f"{kind} {unit}"
        for kind, units in kinds.items()
        for word, unit in _meanings(units).items()
    }
