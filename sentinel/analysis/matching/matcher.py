"""One pass over a text for any number of phrases."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, filterfalse

from ahocorasick_rs import AhoCorasick, Implementation

from sentinel.analysis.matching.candidate import CandidateSpan
from sentinel.analysis.matching.chinese import is_pun, is_word
from sentinel.analysis.matching.names import SHORTEST_NAME, Names, may_be_glued
from sentinel.analysis.matching.spelling import is_spelling, stands_apart
from sentinel.text import folding
from sentinel.text.disguise import find_disguises, undisguise
from sentinel.text.english import inflections
from sentinel.text.folding import STROKES, Skeleton
from sentinel.text.normalise import normalise
from sentinel.text.pinyin import EVERYDAY_READINGS
from sentinel.text.searchable import pairs

# A phrase as it is listed, and its span in the normalised text.
Match = tuple[str, int, int]
# Where each phrase ends, by its start and itself.
Ends = dict[tuple[int, str], int]

# Han, the syllabary that stands for its sounds, and the rare characters that some simplify to.
MAY_HOLD_HAN = re.compile("[\u3400-\ua48c\U00020000-\U0003ffff]")
NUMERALS = "一二三四五六七八九"
AS_DIGITS = str.maketrans(NUMERALS, "123456789")
# Texts that are folded in one go.
BATCH = 100
MOST_DISGUISES = 10


class Matcher:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._han_phrases: list[str] = []
        others: list[str] = []
        for phrase in phrases:
            (self._han_phrases if _needs_han(phrase) else others).append(phrase)
        self._without_han = [_Index(others)] if others else []

    def find(self, text: str) -> list[Match]:
        """Every occurrence of a phrase in a normalised text, overlapping ones too, in order."""
        return self.find_all([text])[0]

    def find_all(self, texts: Sequence[str]) -> list[list[Match]]:
        """Like `find` for each text, but faster."""
        found: list[list[Match]] = []
        for start in range(0, len(texts), BATCH):
            readings = list(map(self._readings, texts[start : start + BATCH]))
            skeletons = iter(folding.skeletons(list(chain(*readings))))
            found += [self._find(own, skeletons) for own in readings]
        return found

    def find_disguised(self, original: str) -> list[Match]:
        """Long names within disguised words, or one letter off them. Offsets are the original's."""
        return self._without_han[0].in_disguises(original) if self._without_han else []

    def _readings(self, text: str) -> list[str]:
        readings = folding.readings(text)
        may_hide = self._han_phrases and not text.isascii()
        if may_hide and (opened := folding.FILLER.sub(self._as_gap, text)) != text:
            readings.append(opened)
        return readings

    def _as_gap(self, filler: re.Match[str]) -> str:
        """Numbers stand between Chinese characters all the time, so only some are worth a look."""
        pair = filler.string[filler.start() - 1] + filler.string[filler.end()]
        return "*" * len(filler[0]) if pair in self._han_pairs else filler[0]

    @cached_property
    def _han_pairs(self) -> set[str]:
        long = (normalise(phrase) for phrase in self._han_phrases if len(phrase) > 2)
        return set(chain.from_iterable(map(pairs, long)))

    def _find(self, readings: list[str], skeletons: Iterator[Skeleton]) -> list[Match]:
        text = readings[0]
        may_hold_han = not text.isascii() and MAY_HOLD_HAN.search(text)
        indexes = self._with_han if may_hold_han else self._without_han
        ends: Ends = {}
        for reading in readings:
            skeleton = next(skeletons)
            for index in indexes:
                index.add_matches(ends, text, reading, skeleton)
        if not ends:
            return []
        return [(phrase, start, end) for (start, phrase), end in sorted(ends.items())]

    @cached_property
    def _with_han(self) -> list[_Index]:
        """Built only once a text needs it, since it loads dictionaries."""
        return self._without_han + ([_Index(self._han_phrases)] if self._han_phrases else [])


class _Index:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[str, list[str]] = {}
        literal: dict[str, list[str]] = {}
        for phrase in phrases:
            plain = " ".join(normalise(phrase).split())
            # Symbols at an end, as in "c++" or an emoji, are the point of such a phrase.
            if len(folding.skeleton(plain[:1] + plain[-1:])) == 2:
                for form in _forms(plain):
                    self._phrases.setdefault(form, []).append(phrase)
            elif plain:
                literal.setdefault(plain, []).append(phrase)
        self._by_skeleton: dict[str, list[str]] = {}
        for skeleton, form in _skeletons(self._phrases):
            self._by_skeleton.setdefault(skeleton, []).append(form)
        self._forms = list(self._by_skeleton.values())
        self._is_han = list(map(_are_han, self._forms))
        self._resembled = lru_cache(maxsize=50_000)(self._find_resembled)
        self._automaton = _automaton(self._by_skeleton)
        self._names = Names(self._phrases)
        self._literal_phrases = list(literal.values())
        self._literal_automaton = _automaton(literal) if literal else None

    def add_matches(self, ends: Ends, text: str, reading: str, skeleton: Skeleton) -> None:
        found = self._find_forms(text, reading, skeleton)
        if self._names.stems and reading is text:
            found += self._names.find_misspelt(text)
        for form, start, end in found:
            for phrase in self._phrases[form]:
                ends[start, phrase] = end
        if self._literal_automaton and reading is text:
            for index, start, end in self._literal_automaton.find_matches_as_indexes(text, True):
                if stands_apart(text, start, end):
                    for phrase in self._literal_phrases[index]:
                        ends[start, phrase] = end

    def in_disguises(self, original: str) -> list[Match]:
        disguises = find_disguises(original)[:MOST_DISGUISES] if self._names.long else []
        return [
            (phrase, start, end)
            for _, start, end in disguises
            if " " not in (word := undisguise(original[start:end]))
            for name in self._names.find_disguised(word)
            for phrase in self._phrases[name]
        ]

    def _find_forms(self, text: str, reading: str, skeleton: Skeleton) -> list[Match]:
        found: list[Match] = []
        written = skeleton.written
        for index, first, after in self._automaton.find_matches_as_indexes(skeleton.text, True):
            # Nearly all candidates are settled before the cost of examining them.
            if after - first == 2 and reading is text:
                if not (forms := self._resembled(written[first:after])):
                    continue
            else:
                forms = self._forms[index]
            start, end = skeleton.offset(first), skeleton.offset(after - 1) + 1
            if not self._is_han[index]:
                if not stands_apart(reading, start, end):
                    if after - first < SHORTEST_NAME:
                        continue
                    forms = [form for form in forms if may_be_glued(form, reading, start, end)]
                if reading is text and forms == [text[start:end]] and forms[0].isascii():
                    found.append((forms[0], start, end))
                    continue
            elif reading is not text:
                if reading[start:end] == text[start:end]:
                    continue
            elif (plain := text[start:end]) in forms:
                if is_word(text, start, end):
                    found.append((plain, start, end))
                continue
            candidate = CandidateSpan(
                text, reading, list(map(skeleton.offset, range(first, after)))
            )
            for form in forms:
                if is_spelling(candidate, form):
                    found.append((form, start, candidate.end))
        return found

    def _find_resembled(self, pair: str) -> Sequence[str]:
        """The forms that two characters may stand for. Very many pairs only sound like one."""
        forms = self._by_skeleton[folding.skeleton(pair)]
        if not _are_han(forms) or max(map(len, forms)) > 2:
            return forms
        near = (form for form in forms if pair[0] == form[0] or pair[1] == form[1])
        return tuple(form for form in near if form == pair or is_pun(pair, form))


def _needs_han(phrase: str) -> bool:
    """Strokes are read as gaps, and a lone numeral may be written as a digit."""
    han = (
        [] if phrase.isascii() else [c for c in filter(folding.is_han, phrase) if c not in STROKES]
    )
    return len(han) > 1 or "".join(han) not in NUMERALS


def _are_han(forms: list[str]) -> bool:
    return not forms[0].isascii() and all(map(folding.is_han, "".join(forms)))


def _automaton(patterns: Iterable[str]) -> AhoCorasick:
    return AhoCorasick(list(patterns), implementation=Implementation.ContiguousNFA)


def _forms(phrase: str) -> set[str]:
    """The phrase, and its forms with a digit for a numeral, or the first or last word inflected."""
    if not phrase.isascii():
        # 6合彩 is 六合彩, but 3公 is the start of 3公里, and 3中3 a score.
        has_one_numeral = len(phrase) > 2 and sum(map(phrase.count, NUMERALS)) == 1
        return {phrase, phrase.translate(AS_DIGITS)} if has_one_numeral else {phrase}
    *others, last = phrase.split(" ")
    endings = inflections(last) or [f"{last}s"] * (bool(others) and last.isalpha())
    if others and last.endswith("s") and not last.endswith("ss") and len(last) > 3:
        endings = [last[:-3] + "y", last[:-2], last[:-1]] if last.endswith("es") else [last[:-1]]
    firsts = [others[0], *inflections(others[0])] if others else []
    middle = " ".join(["", *others[1:], ""])
    heads = [first + middle for first in firsts] or [""]
    return {heads[0] + ending for ending in endings} | {
        head + ending for head in heads for ending in [last, *endings[:1]]
    }


def _skeletons(forms: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each form with its skeleton, and with those that its characters' other readings give."""
    if latin := list(filter(str.isascii, forms)):
        # Inflections are many, so they are folded in one go; no normalised text has a capital.
        yield from zip(folding.skeleton("X".join(latin)).split("X"), latin, strict=True)
    for form in filterfalse(str.isascii, forms):
        spellings = [form] + [
            form.replace(character, folding.syllable(reading))
            for character in EVERYDAY_READINGS.keys() & set(form)
            for reading in EVERYDAY_READINGS[character].split()
        ]
        for skeleton in set(map(folding.skeleton, spellings)):
            yield skeleton, form
