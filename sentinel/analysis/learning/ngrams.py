"""The default method: a weight for each run of characters and each word, learnt by a linear SVM."""

import re
from array import array
from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import compress, count

import numpy as np
from msgspec.structs import replace

from sentinel.analysis.fragments import BAR, Reading, word_fragments
from sentinel.analysis.learning import svm
from sentinel.analysis.learning.validation import Mask
from sentinel.analysis.shapes import shape_runs
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.analysis.words import split_words
from sentinel.model.topics import Topic

# Up to five letters, or two characters of Chinese, Japanese or Korean, which say as much.
LONGEST_RUN = 5
NARROW_RUN = re.compile(r"[^\u2e80-\U0003ffff]{3,}")
# The price of an example on the wrong side of the margin.
COST = 5.0
# Where unlabelled posts count as negative, some wrongly.
UNLABELLED_COST = 0.3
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

    Negative examples may be nothing like the posts that the topic will meet. So a second set of
    weights, the contrast, tells the positive examples from `ordinary` posts.

    With no `ordinary` ones, the negative texts are such posts themselves. Only then do shapes
    count, which else tell mainly where a text was copied from, and so does the fragment of a
    single example.
    """

    def __init__(
        self,
        topic: Topic,
        texts: Sequence[str],
        labels: Sequence[bool],
        ordinary: Sequence[str] = (),
        rejected: Container[str] = (),
    ) -> None:
        self._topic, self._among_posts = topic, not ordinary
        self._labels = np.array([*labels, *[False] * len(ordinary)])
        self._is_ordinary = np.arange(len(self._labels)) >= len(texts)
        self._is_rejected = self._padded(np.array([text in rejected for text in texts]))
        by_terms = TopicMatcher([topic])
        self._by_terms = np.array([by_terms.raw(text) if topic.terms else 0.0 for text in texts])
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        columns, sizes, factors = array("q"), [], []
        for reading in map(Reading, [*texts, *ordinary]):
            fragments = _fragments(reading.text)
            if self._among_posts:
                fragments |= dict.fromkeys(shape_runs(reading.shape))
            columns.extend(map(numbers.__getitem__, fragments))
            sizes.append(len(fragments))
            factors.append(reading.length_factor)
        matrix = svm.SparseRows(
            np.array(columns), np.array(sizes), np.array(factors), np.ones(len(numbers))
        )
        useful = _prominence(matrix, self._labels, self._among_posts) > 0
        self._fragments = list(compress(numbers, useful.tolist()))
        self._matrix = matrix.only_columns(useful)
        self._boosts = np.array([WORD_BOOST if f[0] == BAR else 1 for f in self._fragments])

    def learn(self, chosen: Mask) -> Topic:
        weights, threshold, contrast = self._fit(chosen)
        return replace(
            self._topic,
            threshold=threshold,
            fragments=self._named(weights),
            contrast={} if contrast is None else self._named(contrast),
        )

    def margins(self, chosen: Mask, wanted: Mask) -> svm.Vector:
        weights, threshold, contrast = self._fit(chosen)
        rows = self._matrix.rows(self._padded(wanted))
        learnt = rows.times(weights)
        if contrast is not None:
            learnt[(learnt > 0) & (rows.times(contrast) < 1)] = 0
        return self._by_terms[wanted] + learnt - threshold

    def _fit(self, chosen: Mask) -> tuple[svm.Vector, float, svm.Vector | None]:
        """The fragments' weights, the threshold, and the contrast's weights."""
        wanted, margin = self._padded(chosen), self._topic.threshold / PRESUMPTION
        offsets = self._by_terms[chosen] / margin - PRESUMPTION
        rows, signs, costs = self._problem(wanted, UNLABELLED_COST if self._among_posts else COST)
        # The threshold may only rise, and not at all where people chose it to suit their terms.
        weights, bias = svm.fit(rows, signs, offsets, costs, intercept=not self._topic.terms)
        if bias > 0:
            weights, bias = svm.fit(rows, signs, offsets, costs, intercept=False)
        return (
            _weightiest(weights, rows.column_scales * margin, MAX_FRAGMENTS),
            self._topic.threshold - bias * margin,
            self._contrast(wanted & self._labels) if self._is_ordinary.any() else None,
        )

    def _contrast(self, positives: Mask) -> svm.Vector:
        rows, signs, costs = self._problem(positives | self._is_ordinary, CONTRAST_COST)
        weights, bias = svm.fit(rows, signs, np.zeros(len(signs)), costs, intercept=True)
        needed = max(LEAST_CONTRAST, -bias - PLAINLY_ORDINARY)
        return _weightiest(weights, rows.column_scales / needed, MAX_CONTRAST)

    def _padded(self, of_texts: Mask) -> Mask:
        return np.pad(of_texts, (0, len(self._labels) - len(of_texts)))

    def _problem(self, wanted: Mask, cost: float) -> tuple[svm.SparseRows, svm.Vector, svm.Vector]:
        """The wanted texts' rows, their signs, and costs that give both labels the same say."""
        rows, labels = self._matrix.rows(wanted), self._labels[wanted]
        prominence = _prominence(rows, labels, self._among_posts) * self._boosts
        # Rows of length 1 on average, so that one cost suits every set of examples.
        rows.column_scales = prominence**2
        mean_square = np.mean(rows.times(np.ones(len(prominence))) * rows.row_scales)
        rows.column_scales = prominence / (np.sqrt(mean_square) or 1)
        shares = np.where(labels, labels.mean(), 1 - labels.mean())
        # Among unlabelled posts, one that a person has ruled out says as much as an example.
        if self._among_posts and (rejected := self._is_rejected[wanted]).any():
            shares[rejected] = max(labels.mean(), rejected.mean())
        return rows, np.where(labels, 1.0, -1.0), cost / shares

    def _named(self, weights: svm.Vector) -> dict[str, float]:
        kept = np.flatnonzero(weights)
        ranked = kept[np.argsort(-weights[kept], kind="stable")].tolist()
        return {self._fragments[index]: float(weights[index]) for index in ranked}


def _weightiest(weights: svm.Vector, scales: svm.Vector, limit: int) -> svm.Vector:
    """The weights as a topic's file has them."""
    scaled = (weights * scales).round(4)
    scaled[np.argsort(-np.abs(weights), kind="stable")[limit:]] = 0
    return scaled


def _prominence(rows: svm.SparseRows, labels: Mask, singles: bool) -> svm.Vector:
    """How freely each run may take weight: more if it is rare, and if it favours one label."""
    positive, negative = (
        np.bincount(rows.rows(side).columns, minlength=len(rows.column_scales))
        for side in (labels, ~labels)
    )
    spread = positive + negative
    rarity = 1 + np.log(len(labels) / (spread + 1))
    # Most fragments are in one text only, and teach next to nothing.
    useful = (spread > 1) | ((positive > 0) & singles)
    balance = (negative + 0.5)[useful].sum() / (positive + 0.5)[useful].sum()
    odds = (positive + 0.5) / (negative + 0.5) * balance
    prominence: svm.Vector = rarity**RARITY_POWER * np.sqrt(1 + np.abs(np.log(odds)))
    return prominence * useful


def _fragments(text: str) -> dict[str, None]:
    """The distinct ones, in an order that does not vary from one process to the next."""
    runs = [*text, *map(str.__add__, text, text[1:], strict=False)]
    for narrow in NARROW_RUN.findall(text):
        for size in range(3, LONGEST_RUN + 1):
            runs += [narrow[start : start + size] for start in range(len(narrow) - size + 1)]
    return dict.fromkeys(runs + word_fragments(split_words(text)))
