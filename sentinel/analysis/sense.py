"""A topic's score for a text once the sentence encoder has its say, and the nearest example."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sentinel.model.topics import Sense
from sentinel.text.language import detect_language

Vectors = NDArray[np.float64]
Encode = Callable[[Sequence[str]], Vectors]

# In UTF-8. The vector of a word or two is close to too much.
SHORTEST_TEXT = 15
EXAMPLE_SHOWN = 80
# Texts are scored in batches, and their reasons given afterwards.
REMEMBERED = 1000


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def closeness(vectors: Vectors, examples: Vectors) -> Vectors:
    """The cosine to the examples' middle. All are measured from the centre of ordinary posts."""
    cosines: Vectors = unit(vectors) @ unit(unit(examples).mean(axis=0))
    return cosines


class SenseMatcher:
    def __init__(self, sense: Sense, threshold: float, encode: Encode) -> None:
        self._sense, self._threshold, self._encode = sense, threshold, encode
        self._centre, self._direction = np.array(sense.centre), np.array(sense.direction)
        self._vector = lru_cache(REMEMBERED)(lambda text: encode([text])[0] - self._centre)

    def weigh(self, text: str, raw: float) -> float:
        """`raw` is what its terms and fragments weigh."""
        if not text.strip():
            return raw
        if self._sense.direction:
            raw = raw * self._sense.share + float(self._vector(text) @ self._direction)
        is_short = len(text.encode(errors="replace")) < SHORTEST_TEXT
        if is_short or detect_language(text) in self._sense.languages:
            return raw
        reach = float(closeness(self._vector(text), self._examples)) / self._sense.closeness
        return max(raw, reach * self._threshold) if reach >= 1 else raw

    def reason(self, text: str) -> str:
        nearest = self._sense.examples[(unit(self._examples) @ self._vector(text)).argmax()]
        words = " ".join(nearest.split())
        return f"like the example “{words[:EXAMPLE_SHOWN]}{'…' * (len(words) > EXAMPLE_SHOWN)}”"

    @cached_property
    def _examples(self) -> Vectors:
        return self._encode(self._sense.examples) - self._centre
