"""Learnt runs of characters, words and shapes: a text's score, and the words that it comes from."""

import math
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise

from ahocorasick_rs import AhoCorasick, Implementation

from sentinel.analysis.shapes import shape_of, shape_offsets
from sentinel.analysis.words import split_words, word_spans
from sentinel.model.findings import TermHit
from sentinel.model.topics import Topic
from sentinel.text.disguise import Undisguised
from sentinel.text.normalise import Normalised

# Which digit or which kind of space says little; that there is one says much.
DIGITS_AND_SPACES = str.maketrans("123456789\t\n\r\f\v", "000000000     ")
# Sets off whole words, as in ｜free｜entry｜. No normalised text has this wide form.
BAR = "｜"
# Below this length, a text gains little by being shorter.
SHORT_TEXT = 20
# Only the start of a longer text is learnt from, and scored by what was learnt.
LONGEST_TEXT = 20_000
WORDS_SHOWN = 12


class Reading:
    """A text as fragments see it: undisguised, and as a shape. Each starts one character early."""

    __slots__ = ("plain", "shape", "text")

    def __init__(self, original: str) -> None:
        self.plain = Undisguised(original[:LONGEST_TEXT])
        self.text = f" {self.plain.text[:LONGEST_TEXT].translate(DIGITS_AND_SPACES)} "
        self.shape = shape_of(self.plain.original)

    @property
    def length_factor(self) -> float:
        return 1 / math.sqrt(len(self.text) + SHORT_TEXT)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the original of `text[start:end]`, less the spaces at the text's ends."""
        start, end = max(start - 1, 0), min(end - 1, len(self.text) - 2)
        return self.plain.span(start, end) if start < end else (0, 0)


def word_fragments(words: Sequence[str]) -> list[str]:
    """Those of each word, then those of each word with the next."""
    singles = [f"{BAR}{word}{BAR}" for word in words]
    return singles + [
        f"{BAR}{first}{second}" for first, second in zip(words, singles[1:], strict=False)
    ]


class Fragments:
    def __init__(self, topic: Topic) -> None:
        self._weights, self._contrast = topic.fragments, topic.contrast
        self._runs = [run for run in self._weights | self._contrast if run[0] != BAR]
        self._automaton = AhoCorasick(self._runs, implementation=Implementation.ContiguousNFA)

    def score(self, original: str) -> float | None:
        """None if the text would gain weight, but reads like an ordinary post."""
        reading = Reading(original)
        matches = self._automaton.find_matches_as_indexes(reading.text + reading.shape, True)
        found = [
            *map(self._runs.__getitem__, {match[0] for match in matches}),
            *dict.fromkeys(word_fragments(split_words(reading.text))),
        ]
        score, contrast = (
            _total(weights, found) * reading.length_factor
            for weights in (self._weights, self._contrast)
        )
        return None if score > 0 and self._contrast and contrast < 1 else score

    def explain(self, text: Normalised) -> list[TermHit]:
        """The words that weigh most. A word has the weight of the fragments that lie over it."""
        original = text.original
        reading = Reading(original)
        spans = list(word_spans(reading.text))
        shares = [0.0] * len(reading.plain.original)
        for fragment, (start, end) in dict(reversed([*self._places(reading, spans)])).items():
            places = range(max(start, 0), min(end, len(shares)))
            visible = [offset for offset in places if not original[offset].isspace()]
            for offset in visible:
                shares[offset] += self._weights.get(fragment, 0) / len(visible)
        words = dict.fromkeys(reading.span(*span) for span in spans)
        weighed = ((sum(shares[start:end]), start, end) for start, end in words)
        hits = [
            TermHit(original[start:end], start, end, round(share * reading.length_factor, 3))
            for share, start, end in nlargest(WORDS_SHOWN, weighed)
        ]
        return [hit for hit in hits if hit.weight > 0]

    def _places(
        self, reading: Reading, spans: list[tuple[int, int]]
    ) -> Iterator[tuple[str, tuple[int, int]]]:
        """The fragments that the text has, with their offsets in the original."""
        for index, start, end in self._automaton.find_matches_as_indexes(reading.text, True):
            yield self._runs[index], reading.span(start, end)
        offsets = shape_offsets(reading.plain.original)
        for index, start, end in self._automaton.find_matches_as_indexes(reading.shape, True):
            yield self._runs[index], (offsets[start], offsets[end])
        pairs = [(first[0], second[1]) for first, second in pairwise(spans)]
        words = [reading.text[start:end] for start, end in spans]
        for fragment, span in zip(word_fragments(words), spans + pairs, strict=True):
            yield fragment, reading.span(*span)


def _total(weights: dict[str, float], found: Iterable[str]) -> float:
    return sum(filter(None, map(weights.get, found)))
