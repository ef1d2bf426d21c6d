"""The default method: a weight for each run of characters and each word, learnt by a linear SVM."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, count

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sentinel.analysis.fragments import BAR, fragment_text, length_factor, word_fragments
from sentinel.analysis.learning import svm
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.analysis.words import split_words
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
RARITY_POWER = 0.6
# A whole word says more than any one run within it.
WORD_BOOST = 1.4
# Some stored posts are on the topic, so the contrast must not take each at its word.
CONTRAST_COST = 1.0
# In margins: a text's fragments must take it this far towards the topic's side,
LEAST_CONTRAST = 0.12
# and must not leave it this deep in the ordinary side.
PLAINLY_ORDINARY = 0.5
MAX_CONTRAST = 5_000


class NgramLearner:
    """Learns what the topic's own terms, if it has any, get wrong.

    The negative examples may be nothing like the posts that the topic will meet. So a second set
    of weights, the contrast, tells the positive examples from `ordinary` posts.
    """

    def __init__(
        self,
        topic: Topic,
        texts: Sequence[str],
        labels: Sequence[bool],
        ordinary: Sequence[str] = (),
    ) -> None:
        self._topic = topic
        self._labels = np.array([*labels, *[False] * len(ordinary)])
        self._is_ordinary = np.arange(len(self._labels)) >= len(texts)
        by_terms = TopicMatcher([topic])
        raw = [by_terms.raw(text) if topic.terms else 0.0 for text in texts]
        self._offsets = (np.array(raw) / topic.threshold - 1) * PRESUMPTION
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        columns, sizes, topic_matcher = array("q"), [], []
        for text in map(fragment_text, map(normalise, [*texts, *ordinary])):
            fragments = _fragments(text)
            columns.extend(map(numbers.__getitem__, fragments))
            sizes.append(len(fragments))
            topic_matcher.append(length_factor(text))
        matrix = svm.SparseRows(
            np.array(columns), np.array(sizes), np.array(topic_matcher), np.ones(len(numbers))
        )
        # Most fragments are in one text only, and teach nothing.
        shared = np.bincount(matrix.columns, minlength=len(numbers)) > 1
        self._fragments = list(compress(numbers, shared.tolist()))
        self._matrix = matrix.only_columns(shared)
        self._boosts = np.array([WORD_BOOST if f[0] == BAR else 1 for f in self._fragments])

    def learn(self, chosen: Sequence[bool]) -> Topic:
        wanted = np.zeros_like(self._labels)
        wanted[: len(chosen)] = chosen
        offsets = self._offsets[np.array(chosen)]
        rows, signs, costs = self._problem(wanted, COST)
        # The threshold may only rise, and not at all where people chose it to suit their terms.
        weights, bias = svm.fit(rows, signs, offsets, costs, intercept=not self._topic.terms)
        if bias > 0:
            weights, bias = svm.fit(rows, signs, offsets, costs, intercept=False)
        margin = self._topic.threshold / PRESUMPTION
        return replace(
            self._topic,
            threshold=self._topic.threshold - bias * margin,
            fragments=self._weightiest(weights, rows.column_scales * margin, MAX_FRAGMENTS),
            contrast=self._contrast(wanted & self._labels) if self._is_ordinary.any() else {},
        )

    def _contrast(self, positives: NDArray[np.bool_]) -> dict[str, float]:
        rows, signs, costs = self._problem(positives | self._is_ordinary, CONTRAST_COST)
        weights, bias = svm.fit(rows, signs, np.zeros(len(signs)), costs, intercept=True)
        needed = max(LEAST_CONTRAST, -bias - PLAINLY_ORDINARY)
        return self._weightiest(weights, rows.column_scales / needed, MAX_CONTRAST)

    def _problem(
        self, wanted: NDArray[np.bool_], cost: float
    ) -> tuple[svm.SparseRows, svm.Vector, svm.Vector]:
        """The wanted texts' rows, their signs, and costs that give both labels the same say."""
        rows, labels = self._matrix.rows(wanted), self._labels[wanted]
        prominence = _prominence(rows, labels) * self._boosts
        # Rows of length 1 on average, so that one cost suits every set of examples.
        rows.column_scales = prominence**2
        mean_square = np.mean(rows.times(np.ones(len(prominence))) * rows.row_scales)
        rows.column_scales = prominence / (np.sqrt(mean_square) or 1)
        shares = np.where(labels, labels.mean(), 1 - labels.mean())
        return rows, np.where(labels, 1.0, -1.0), cost / shares

    def _weightiest(
        self, weights: svm.Vector, topic_matcher: svm.Vector, limit: int
    ) -> dict[str, float]:
        kept = np.argsort(-np.abs(weights), kind="stable")[:limit]
        scaled = (weights * topic_matcher).round(4)
        ranked = kept[np.argsort(-scaled[kept], kind="stable")]
        pairs = zip(ranked.tolist(), scaled[ranked].tolist(), strict=True)
        return {self._fragments[index]: weight for index, weight in pairs if weight}


def _prominence(rows: svm.SparseRows, labels: NDArray[np.bool_]) -> svm.Vector:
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


def _fragments(text: str) -> dict[str, None]:
    """The distinct ones, in an order that does not vary from one process to the next."""
    runs = [*text, *map(str.__add__, text, text[1:], strict=False)]
    for narrow in NARROW_RUN.findall(text):
        for size in range(3, LONGEST_RUN + 1):
            runs += [narrow[start : start + size] for start in range(len(narrow) - size + 1)]
    return dict.fromkeys(runs + word_fragments(split_words(text)))
