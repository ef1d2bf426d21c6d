"""Learnt runs of characters and words: their score in a text, and the words that it comes from."""

import math
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise

from ahocorasick_rs import AhoCorasick, Implementation

from sentinel.analysis.words import split_words, word_spans
from sentinel.model.findings import TermHit
from sentinel.model.topics import Topic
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


def fragment_text(normalised: str) -> str:
    """The text as fragments see it. It starts one character early, with a space."""
    return f" {normalised[:LONGEST_TEXT].translate(DIGITS_AND_SPACES)} "


def length_factor(text: str) -> float:
    return 1 / math.sqrt(len(text) + SHORT_TEXT)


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

    def score(self, normalised: str) -> float | None:
        """None if the text would gain weight, but reads like an ordinary post."""
        text = fragment_text(normalised)
        matches = self._automaton.find_matches_as_indexes(text, True)
        found = [
            *map(self._runs.__getitem__, {match[0] for match in matches}),
            *dict.fromkeys(word_fragments(split_words(text))),
        ]
        score = _total(self._weights, found) * length_factor(text)
        if score > 0 and self._contrast and _total(self._contrast, found) * length_factor(text) < 1:
            return None
        return score

    def explain(self, text: Normalised) -> list[TermHit]:
        """The words that weigh most. A word has the weight of the fragments that lie over it."""
        seen = fragment_text(text.text)
        spans = list(word_spans(seen))
        shares = [0.0] * len(seen)
        for fragment, (start, end) in dict(reversed([*self._places(seen, spans)])).items():
            visible = [offset for offset in range(start, end) if seen[offset] != " "]
            for offset in visible:
                shares[offset] += self._weights.get(fragment, 0) / len(visible)
        weighed = ((sum(shares[start:end]), start, end) for start, end in spans)
        hits = []
        for share, first, after in nlargest(WORDS_SHOWN, weighed):
            start, end = text.span(first - 1, after - 1)
            weight = round(share * length_factor(seen), 3)
            hits.append(TermHit(text.original[start:end], start, end, weight))
        return [hit for hit in hits if hit.weight > 0]

    def _places(
        self, text: str, spans: list[tuple[int, int]]
    ) -> Iterator[tuple[str, tuple[int, int]]]:
        for index, start, end in self._automaton.find_matches_as_indexes(text, True):
            yield self._runs[index], (start, end)
        pairs = [(first[0], second[1]) for first, second in pairwise(spans)]
        words = [text[start:end] for start, end in spans]
        yield from zip(word_fragments(words), spans + pairs, strict=True)


def _total(weights: dict[str, float], found: Iterable[str]) -> float:
    return sum(filter(None, map(weights.get, found)))
