"""Learnt runs of characters: their score in a text, and the words that it comes from."""

import math
from collections.abc import Mapping
from heapq import nlargest

from ahocorasick_rs import AhoCorasick, Implementation

from sentinel.analysis.words import word_spans
from sentinel.model.findings import TermHit
from sentinel.text.normalise import Normalised

# Which digit or which kind of space says little; that there is one says much.
DIGITS_AND_SPACES = str.maketrans("123456789\t\n\r\f\v", "000000000     ")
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


class Fragments:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = list(weights.values())
        self._automaton = AhoCorasick(list(weights), implementation=Implementation.ContiguousNFA)

    def score(self, normalised: str) -> float:
        text = fragment_text(normalised)
        found = {match[0] for match in self._automaton.find_matches_as_indexes(text, True)}
        return sum(map(self._weights.__getitem__, found)) * length_factor(text)

    def explain(self, text: Normalised) -> list[TermHit]:
        """The words that weigh most. A word has the weight of the fragments that lie over it."""
        seen = fragment_text(text.text)
        matches = self._automaton.find_matches_as_indexes(seen, True)
        first_places = {index: (start, end) for index, start, end in reversed(matches)}
        shares = [0.0] * len(seen)
        for index, (start, end) in first_places.items():
            visible = [offset for offset in range(start, end) if seen[offset] != " "]
            for offset in visible:
                shares[offset - 1] += self._weights[index] / len(visible)
        spans = word_spans(text.text[:LONGEST_TEXT])
        weighed = (
            (sum(shares[start:end]) * length_factor(seen), start, end) for start, end in spans
        )
        hits = []
        for weight, *span in nlargest(WORDS_SHOWN, weighed):
            start, end = text.span(*map(int, span))
            hits.append(TermHit(text.original[start:end], start, end, round(weight, 3)))
        return [hit for hit in hits if hit.weight > 0]
