"""Heads and modifiers: the noun groups of a sentence, and the concept phrases that they yield.

All three languages put the head last in a noun group, so they differ only in how groups are found.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from sentinel.analysis.meaning.lexicon import fold, word_lists
from sentinel.model.findings import Fact
from sentinel.text.segment import tagged_words

# How far from a number its head may stand, in characters.
_REACH = {"zh": 24, "ja": 24}
_DEFAULT_REACH = 60
# A longer run of nouns is a list of keywords, not a phrase.
_MAX_WORDS = 5
_PAUSES = tuple(",.!，。！")

_ENGLISH_WORD = re.compile(
    r"(?i:(?:US|U\.S\.|Hong Kong|Taiwan|Canadian|Australian) dollars?\b)"
    r"|[$£€¥]?\w+(?:['’.,-]\w+)*%?|\S"
)
_AMOUNT = re.compile(r"[$£€¥]?\d|[一二两兩三四五六七八九十百千].*[十百千万萬元块塊円]$")
_CIRCUMSTANCE = re.compile(r"\b(?:from|with|at|in|by|to|via) (?:the |an? |my |our )?$")
_JAPANESE_WORD = re.compile(
    r"\d[\d,.]*[十百千万億]*[円枚本個歳日割%％]?|[A-Za-zＡ-Ｚａ-ｚ][A-Za-zＡ-Ｚａ-ｚ\d]*|[ァ-ヶー]+"
    r"|[一-鿿々]+(?![一-鿿々])|."
)
# Endings of nouns that jieba tags as verbs: 正版, 合集.
_NOMINAL = tuple("版集品货片盘金帖")
# A lone kanji before these is the stem of a verb or an adjective: 売ります, 安い.
_OKURIGANA = re.compile("[いうえきくけげしすせちっつびみむめらりるれわん]")
_SURU = re.compile("し|す[るれ]|さ[れせ]|でき|いたし")


class PhraseWord(Struct):
    text: str
    start: int
    end: int


Group = list[PhraseWord]


def concept_phrases(text: str, language: str | None) -> list[str]:
    """Each head, the head with more and more of its modifiers, and groups joined by "of"."""
    phrases: list[str] = []
    previous: Group = []
    for group in _groups(text, language):
        end = group[-1].end
        if len(group) == 1 and group[0].text.isdecimal():
            continue
        for word in reversed(group):
            phrases.append(text[word.start : end])
        if previous and text[previous[-1].end : group[0].start].lower() in _words().joiners:
            phrases.append(text[previous[0].start : end])
        previous = group
    return list(dict.fromkeys(phrases))


def head_of(fact: Fact, text: str, language: str | None) -> str | None:
    """The noun that a fact describes."""
    reach = _REACH.get(language or "", _DEFAULT_REACH)
    before = text[max(0, fact.start - reach) : fact.start]
    if fact.start > reach and reach == _DEFAULT_REACH:
        before = before.partition(" ")[2]
    after = text[fact.end : fact.end + reach]
    # "40% weekly returns", "5 grams of cocaine" and "88元彩金" name the thing straight after.
    later = _groups(after, language)
    following = None if after.startswith(_PAUSES) else next(later, [])
    if following:
        gap = after[: following[0].start].strip().lower()
        if (gap == "" or gap in _words().links) and (head := _thing(following)):
            return head
    groups = list(_groups(before, language))[::-1]
    # In "the disc from the shop for $5", the shop is only a circumstance.
    main = (group for group in groups if not _is_aside(group, before))
    head = next(filter(None, map(_thing, chain(main, groups))), None)
    return head or _thing(next(later, []) if following is None else following)


def _is_aside(group: Group, text: str) -> bool:
    return bool(_CIRCUMSTANCE.search(text, max(0, group[0].start - 12), group[0].start))


def _thing(group: Group) -> str | None:
    """The group's head, unless it only names a number, like "price" or "dollars"."""
    for word in reversed(group):
        if not _is_number(word.text) and word.text.lower() not in _words().measures:
            return word.text
    return None


def _is_number(word: str) -> bool:
    return bool(_AMOUNT.match(word))


def _groups(text: str, language: str | None) -> Iterator[Group]:
    nouns = {"zh": _chinese_nouns, "ja": _japanese_nouns}.get(language or "", _english_nouns)
    group: Group = []
    for word in nouns(text):
        if group and (len(group) == _MAX_WORDS or text[group[-1].end : word.start].strip(" ")):
            yield group
            group = []
        group.append(word)
    if group:
        yield group


def _english_nouns(text: str) -> Iterator[PhraseWord]:
    """Every word but function words and verbs; a verb is known by the words around it."""
    words = _words()
    previous, after_noun = "", False
    for match in _ENGLISH_WORD.finditer(text):
        word = match[0].lower().replace("’", "'")
        participle = word.endswith("ed") and not word.endswith("eed")
        is_verb = (
            previous in words.before_verbs
            or (word in words.verbs and previous not in words.articles)
            or (participle and after_noun)
            or (previous in words.auxiliaries and (participle or word.endswith("ing")))
        )
        after_noun = not (is_verb or word in words.function) and word[-1:].isalnum()
        if after_noun or (word.endswith("%") and len(word) > 1):
            yield PhraseWord(match[0], *match.span())
        previous = word


def _chinese_nouns(text: str) -> Iterator[PhraseWord]:
    """Nouns and adjectives by jieba's tags."""
    start = 0
    for piece, tag in tagged_words(fold(text)):
        end = start + len(piece)
        if _is_chinese_noun(piece, tag):
            yield PhraseWord(text[start:end], start, end)
        start = end


@lru_cache(maxsize=50_000)
def _is_chinese_noun(word: str, tag: str) -> bool:
    is_nominal = tag.startswith(("n", "eng", "vn", "a", "b", "j")) or word.endswith(_NOMINAL)
    is_amount = word in _words().measures or _is_number(word)
    return (is_nominal or is_amount) and word not in _words().function


def _japanese_nouns(text: str) -> Iterator[PhraseWord]:
    """Runs of kanji, katakana or Latin letters; particles and endings are in hiragana."""
    for match in _JAPANESE_WORD.finditer(text):
        word, (start, end) = match[0], match.span()
        if not word[0].isalnum() or "ぁ" <= word[0] <= "ゖ" or word in _words().function:
            continue
        if not (_OKURIGANA if len(word) == 1 else _SURU).match(text, end):
            yield PhraseWord(word, start, end)


class _Words(NamedTuple):
    articles: frozenset[str]
    auxiliaries: frozenset[str]
    before_verbs: frozenset[str]
    function: frozenset[str]
    verbs: frozenset[str]
    measures: frozenset[str]
    links: frozenset[str]
    joiners: frozenset[str] = frozenset([" of ", " of the ", " of a ", "的", "の"])


@cache
def _words() -> _Words:
    lists = {name: frozenset(words.split()) for name, words in word_lists("grammar").items()}
    lists["function"] |= lists["articles"] | lists["auxiliaries"] | lists["before_verbs"]
    lists["measures"] |= {"us dollars", "us dollar"}
    return _Words(**lists)
