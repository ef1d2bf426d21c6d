"""Prices, quantities, rates and ages: a number, and the words beside it that say which it is."""

import re
from collections.abc import Iterator
from functools import cache
from heapq import merge

from sentinel.analysis.meaning.lexicon import Vocabulary, word_lists
from sentinel.analysis.meaning.numbers import NUMERAL, SPELT, parse_number, parse_words
from sentinel.analysis.meaning.phrases import head_of
from sentinel.model.findings import Fact
from sentinel.model.rules import PER_US_DOLLAR

# A price list or a table says no more after this many.
MAX_FACTS = 200

_LOCAL_CURRENCY = {"zh": "CNY", "ja": "JPY"}
_VAGUE = ("price dollar", "price yuan", "price yen")
# Searching for spelt numbers is slow, and pointless without one of these.
_AFTER_SPELT = ("dollar", "buck", "euro", "pound", "quid", "yen", "yuan", "cent", "gram", "s old")
_RANGE = re.compile(r"[-–~～〜至到](\d[\d,.]{0,12})")
_SMALL_CHANGE = re.compile(r"(?<=[块塊])([1-9一二三四五六七八九])(?:[毛角]|(?![\d十百千万萬.]))")
_DAYS = re.compile(r"(?<!\d)(\d{1,3}) ?(?:days?\b|天|日で|日間)")
_CLAUSE_BREAK = re.compile(r"[，。；！？、;!?\n]|[,.](?!\d)")
_PERIOD_REACH = 32


def read_facts(text: str, language: str | None) -> list[Fact]:
    """The first MAX_FACTS facts that the text states, in order."""
    # İ is the one letter whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    facts: list[Fact] = []
    for number in _numbers(lowered):
        if facts and number.start() < facts[-1].end:
            continue
        if fact := _reader().read(lowered, number, language):
            fact.head = head_of(fact, text, language)
            facts.append(fact)
            if len(facts) == MAX_FACTS:
                break
    return facts


def _numbers(text: str) -> Iterator[re.Match[str]]:
    if any(word in text for word in _AFTER_SPELT):
        return merge(NUMERAL.finditer(text), SPELT.finditer(text), key=re.Match.start)
    return NUMERAL.finditer(text)


class _Reader:
    def __init__(self) -> None:
        words = word_lists("units")
        codes = {f"price {code}": code for code in PER_US_DOLLAR if code not in words["not_codes"]}
        self.prefixes = Vocabulary(codes, _flat(words["before"]))
        self.suffixes = Vocabulary(codes, _flat(words["after"]))
        self.periods = Vocabulary(words["periods"])
        self.period = re.compile(self.periods.pattern)
        self.interest = re.compile("[息利]")

    def read(self, text: str, number: re.Match[str], language: str | None) -> Fact | None:
        start, end = number.span()
        prefix = self.prefixes.before(text, start)
        suffix = self.suffixes.after(text, end)
        if suffix is None and (upper := _RANGE.match(text, end)):
            # In "300-500元" the unit serves both numbers.
            shared = self.suffixes.after(text, upper.end())
            suffix = (shared[0], end) if shared else None
        if not (prefix or suffix):
            return None
        kind, unit, start, end = _choose(prefix, suffix, start, end)
        written = number[0]
        if number.re is SPELT:
            value: float | None = parse_words(written)
        else:
            value = parse_number(
                written, language, continental=unit in ("EUR", "BRL", "IDR", "VND")
            )
        if value is None or kind == "idiom":
            return None
        if kind == "sum":
            if _continues_word(text, number):
                return None
            kind, unit = "price", _LOCAL_CURRENCY.get(language or "", "")
        if kind == "price":
            return _price(text, value, unit, start, end, language)
        if kind == "rate" or (kind == "interest" and self._is_interest(text, start)):
            period = self._period(text, start, end)
            value = round(value * float(unit), 10)
            return Fact(kind="rate", head=None, value=value, unit=period, start=start, end=end)
        if kind == "age" and value <= 120:
            return Fact(kind="age", head=None, value=value, start=start, end=end)
        # 一片 and 一本 are mostly the article "a".
        if kind == "quantity" or (kind == "count" and written != "一"):
            return Fact(kind="quantity", head=None, value=value, unit=unit, start=start, end=end)
        return None

    def _is_interest(self, text: str, start: int) -> bool:
        return bool(self.interest.search(text, max(0, start - 5), start))

    def _period(self, text: str, start: int, end: int) -> str | None:
        """The period that the rate's clause names nearest to it."""
        left = _CLAUSE_BREAK.split(text[max(0, start - _PERIOD_REACH) : start])[-1]
        right = _CLAUSE_BREAK.split(text[end : end + _PERIOD_REACH])[0]
        found = [
            (len(left) - match.end() if side is left else match.start(), -len(match[0]), match)
            for side in (left, right)
            for pattern in (_DAYS, self.period)
            for match in pattern.finditer(side)
        ]
        if not found:
            return None
        nearest = min(found, key=lambda entry: entry[:2])[2]
        if nearest.re is self.period:
            return self.periods.meanings[nearest[0]]
        return "day" if int(nearest[1]) <= 1 else f"{int(nearest[1])} days"


@cache
def _reader() -> _Reader:
    return _Reader()


def _flat(kinds: dict[str, dict[str, str]]) -> dict[str, str]:
    return {
        f"{kind} {unit}": words for kind, units in kinds.items() for unit, words in units.items()
    }


def _choose(
    prefix: tuple[str, int] | None, suffix: tuple[str, int] | None, start: int, end: int
) -> tuple[str, str, int, int]:
    """The kind, unit and span that the words on both sides agree on."""
    before, first = prefix or ("", start)
    after, last = suffix or ("", end)
    if before.startswith("price") and after.startswith("price"):
        # "$20 CAD" is Canadian, and "NT$50元" Taiwanese.
        meaning, start, end = before if after in _VAGUE else after, first, last
    elif before.startswith(("price", "rate")) and not after.startswith("rate"):
        meaning, start = before, first
    elif after:
        meaning, end = after, last
    else:
        meaning = before
    kind, _, unit = meaning.partition(" ")
    return kind, unit, start, end


def _continues_word(text: str, number: re.Match[str]) -> bool:
    """Whether a number without a unit counts something else, as in 送一杯 or "for 3 weeks"."""
    following = text[number.end() : number.end() + 1]
    lone_numeral = len(number[0]) == 1 and not number[0].isdecimal()
    return lone_numeral or (following.isascii() and following.isalpha())


def _price(text: str, value: float, unit: str, start: int, end: int, language: str | None) -> Fact:
    if change := _SMALL_CHANGE.match(text, end):
        following = text[change.end() : change.end() + 1]
        # 九块九 is 9.90, but 十块一张 is ten a piece.
        if change[1] != "一" or not following.isalpha():
            value, end = round(value + (parse_number(change[1]) or 0) / 10, 2), change.end()
    if unit == "cent":
        unit, value = "USD", value / 100
    elif unit == "dollar":
        unit = "USD"
    elif unit == "yuan":
        unit = "CNY"
    elif unit == "yen":
        unit = "CNY" if language == "zh" else "JPY"
    fact = Fact(kind="price", head=None, value=value, start=start, end=end)
    if unit in PER_US_DOLLAR:
        fact.currency = unit
    else:
        fact.unit = unit or None
    return fact
