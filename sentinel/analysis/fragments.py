"""Learnt runs of characters: the text that they are taken from, and their score in one."""

import math
import re
from collections.abc import Mapping

from ahocorasick_rs import AhoCorasick, Implementation

# Which digit or which kind of space says nothing; that there is one says much.
DIGITS_AND_SPACES = str.maketrans("123456789\t\n\r\f\v", "000000000     ")
SPACES = re.compile(" {2,}")
# The length below which a text gains little by being shorter.
SHORT_TEXT = 20


def fragment_text(normalised: str) -> str:
    """The text as fragments see it. It starts one character early, with a space."""
    return f" {normalised.translate(DIGITS_AND_SPACES)} "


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
