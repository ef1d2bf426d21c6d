"""Cuts a text into dictionary words, longest first, and gives their senses in another language."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from sentinel.analysis.translation.entries import LONGEST_HEADWORD, LONGEST_PHRASE, MOST_SENSES
from sentinel.model.search import Sense
from sentinel.text.english import SMALL_WORDS
from sentinel.text.normalise import normalise
from sentinel.text.searchable import UNSPACED, Folded, is_run, needle

LANGUAGES = ("en", "zh", "ja")
# A word's senses in a table of analysis.translation.entries.
Dictionary = Callable[[str], list[Sense]]

UNIT = re.compile(rf"[{UNSPACED}]|[^ ]+")
# Particles, pronouns and question words, whose definitions explain grammar.
GRAMMAR = frozenset(
    """
    的 地 得 了 着 过 是 在 有 和 与 及 或 被 把 对 为 于 从 以 之 其 所 这 那 个 些 也 都 就 而
    吗 呢 吧 啊 谁 哪 何 几 中 会 要 将 由 到 向 他 她 它 我 你 什么 哪里 哪个 哪些 哪儿 多少
    怎么 怎样 如何 为什么 为何 何时 什么时候 一个 这个 那个 这些 那些
    他们 它们 我们 是否 可以 第
    """.split()
)
KANA_ENDING = re.compile(
    "[\u3041-\u3096]{1,2}|[\u3041-\u3096]*(?:ます|まし|です|でし|ませ)[\u3041-\u3096]*"
)
# Too short to be a compound: the カジ in カジノ is another word.
LOAN_WORD = re.compile("[\u30a1-\u30fc]{3,5}")
PIVOTS = 4


@dataclass(slots=True)
class Word:
    """A word as typed, and its place in the text."""

    text: str
    needle: str
    start: int
    end: int

    @property
    def is_small(self) -> bool:
        plain = normalise(self.text)
        return plain in SMALL_WORDS or plain in GRAMMAR or bool(KANA_ENDING.fullmatch(plain))


class Translator:
    """From one language to another. Between Chinese and Japanese it goes by way of English."""

    def __init__(self, source: str, target: str, dictionaries: Mapping[str, Dictionary]) -> None:
        self.source = source
        self.target = target
        self._first = dictionaries[target if source == "en" else source]
        self._second = None if "en" in (source, target) else dictionaries[target]

    def senses(self, word: Word) -> list[Sense]:
        key = word.needle.strip()
        if not self._is_source(key):
            return []
        senses = self._first(key)
        if self._second is None:
            return senses
        found: dict[str, Sense] = {}
        for english in senses[:PIVOTS]:
            for sense in self._second(english.needle.strip()):
                # Two routes to one word confirm it.
                before = found[sense.needle].weight if sense.needle in found else 0
                weight = before + english.weight * sense.weight
                found[sense.needle] = Sense(sense.word, sense.needle, weight)
        return sorted(found.values(), key=lambda sense: -sense.weight)[:MOST_SENSES]

    def words(self, text: str, usable: Callable[[Word], bool] | None = None) -> Iterator[Word]:
        """Each time the longest dictionary word that is `usable`, or else one word or character."""
        folded = Folded(text)
        units = [unit.span() for unit in UNIT.finditer(folded.text)]
        longest = LONGEST_PHRASE if self.source == "en" else LONGEST_HEADWORD
        position = 0
        while position < len(units):
            start = units[position][0]
            for last in reversed(range(position, min(position + longest, len(units)))):
                key = folded.text[start : units[last][1]]
                if last == position or (self._is_source(key) and self._first(key)):
                    span = folded.span(start, units[last][1])
                    word = Word(text[slice(*span)], needle(key.split()), *span)
                    is_whole = last == position or word.is_small or LOAN_WORD.fullmatch(key)
                    if is_whole or usable is None or usable(word):
                        break
            yield word
            position = last + 1

    def gloss(self, text: str) -> str:
        """The text word by word: the first sense of each, less the small words."""
        glossed = []
        for word in self.words(text):
            if not word.is_small:
                senses = self.senses(word)
                glossed.append(senses[0].word if senses else word.text)
        return " ".join(glossed)

    def _is_source(self, key: str) -> bool:
        return bool(is_run(key)) != (self.source == "en")
