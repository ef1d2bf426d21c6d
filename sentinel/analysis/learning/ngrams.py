"""The default method: a weight for each run of characters, learnt by a linear SVM."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sentinel.analysis.fragments import fragment_text, length_factor
from sentinel.analysis.learning import svm
from sentinel.analysis.weighing import Scales
from sentinel.model.topics import Topic
from sentinel.text.normalise import normalise

# Up to five letters, or two characters of Chinese, Japanese or Korean, which say as much.
LONGEST_RUN = 5
NARROW_RUN = re.compile(r"[^\u2e80-\U0003ffff]{3,}")
# The price of an example on the wrong side of the margin.
COST = 5.0
MAX_FRAGMENTS = 20_000
# How far inside the innocent side a text with no evidence lies, in margins, at least.
PRESUMPTION = 0.75
# Rare runs may weigh more, but not by their full inverse document frequency.
RARITY_POWER = 0.8


class NgramLearner:
    """Learns what the topic's own terms, if it has any, get wrong."""

    def __init__(self, topic: Topic, texts: Sequence[str], labels: Sequence[bool]) -> None:
        self._topic = topic
        self._labels = np.array(labels)
        by_terms = Scales([topic])
        raw = [by_terms.raw(text) if topic.terms else 0.0 for text in texts]
        self._offsets = (np.array(raw) / topic.threshold - 1) * PRESUMPTION
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        columns, sizes, scales = array("q"), [], []
        for text in map(fragment_text, map(normalise, texts)):
            runs = _runs(text)
            columns.extend(map(numbers.__getitem__, runs))
            sizes.append(len(runs))
            scales.append(length_factor(text))
        self._runs = list(numbers)
        self._matrix = svm.Incidence(
            np.array(columns), np.array(sizes), np.array(scales), np.ones(len(numbers))
        )

    def learn(self, chosen: Sequence[bool]) -> Topic:
        wanted = np.array(chosen)
        rows, labels = self._matrix.rows(wanted), self._labels[wanted]
        prominence = _prominence(rows, labels)
        # Rows of length 1 on average, so that one cost suits every set of examples.
        rows.column_scales = prominence**2
        mean_square = np.mean(rows.times(np.ones(len(prominence))) * rows.row_scales)
        rows.column_scales = prominence / (np.sqrt(mean_square) or 1)
        costs = COST / np.where(labels, labels.mean(), 1 - labels.mean())
        problem = (rows, np.where(labels, 1.0, -1.0), self._offsets[wanted], costs)
        # The threshold may only rise, and not at all where people chose it to suit their terms.
        weights, bias = svm.fit(*problem, intercept=not self._topic.terms)
        if bias > 0:
            weights, bias = svm.fit(*problem, intercept=False)
        kept = np.argsort(-np.abs(weights), kind="stable")[:MAX_FRAGMENTS]
        margin = self._topic.threshold / PRESUMPTION
        weights = (weights * rows.column_scales * margin).round(4)
        ranked = sorted(kept[weights[kept] != 0], key=lambda index: -weights[index])
        return replace(
            self._topic,
            threshold=self._topic.threshold - bias * margin,
            fragments={self._runs[index]: float(weights[index]) for index in ranked},
        )


def _prominence(rows: svm.Incidence, labels: NDArray[np.bool_]) -> svm.Vector:
    """How freely each run may take weight: more if it is rare, and if it favours one label."""
    positive, negative = (
        np.bincount(rows.rows(side).columns, minlength=len(rows.column_scales))
        for side in (labels, ~labels)
    )
    spread = positive + negative
    rarity = 1 + np.log(len(labels) / (spread + 1))
    odds = (positive + 0.5) / (negative + 0.5) * (negative + 0.5).sum() / (positive + 0.5).sum()
    prominence: svm.Vector = rarity**RARITY_POWER * np.sqrt(1 + np.abs(np.log(odds)))
    return prominence * (spread > 1)


def _runs(text: str) -> dict[str, None]:
    """The distinct runs, in an order that does not vary from one process to the next."""
    runs = [*text, *map(str.__add__, text, text[1:])]
    for narrow in NARROW_RUN.findall(text):
        for size in range(3, LONGEST_RUN + 1):
            runs += [narrow[start : start + size] for start in range(len(narrow) - size + 1)]
    return dict.fromkeys(runs)
