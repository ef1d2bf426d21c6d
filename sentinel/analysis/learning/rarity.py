"""What a threshold gives among a store's posts, of which few are on the topic and few labelled.

The high scores of the posts are taken as a mixture. Those on the topic are spread like the
examples' scores, and the others thin out as they rise. Expectation-maximisation finds the shares.
"""

import numpy as np

from sentinel.analysis.learning.curve import Curve, steps
from sentinel.analysis.learning.svm import Vector
from sentinel.model.topics import CurvePoint

# The share of posts on a topic that is assumed, and how many posts it takes to outweigh that.
USUAL_SHARE = 0.01
WEIGHT_OF_USUAL = 700
# The share of the ordinary posts whose scores count as high.
TAIL = 0.05
# The shape of their generalised Pareto distribution. At 0 it would be exponential, but every forum
# has a few posts that come far closer to a topic than that allows.
HEAVINESS = 0.2
ROUNDS = 50
# Fewer examples cannot tell a common topic from one that they describe badly. Nor can any number
# if most posts seem to be on it.
ENOUGH_EXAMPLES = 10
MOST_SHARE = 0.5
# Examples cut from one pattern are more alike than their topic is.
LEAST_SPREAD = 0.2
# A logistic distribution's scale, in standard deviations.
LOGISTIC_SCALE = 0.551


def apparent_share(examples: Vector, posts: Vector) -> float:
    """How many of the posts seem to be on the topic, from how many score like the best examples."""
    if len(examples) < ENOUGH_EXAMPLES:
        return USUAL_SHARE
    recalls = np.array([0.25, 0.5])
    reached = (posts[:, None] >= np.quantile(examples, 1 - recalls)).mean(axis=0)
    share = float((reached / recalls).min())
    return share if share <= MOST_SHARE else USUAL_SHARE


class RarityCurve(Curve):
    """From held-out scores. `known` is 1 or 0 for a post with a label, and else NaN."""

    def __init__(
        self, examples: Vector, posts: Vector, known: Vector, lowest: float, share: float = 0
    ) -> None:
        """`share` is an earlier guess at how many of the posts are on the topic."""
        apparent = max(apparent_share(examples, posts), share)
        self._cut = float(np.quantile(posts, 1 - TAIL - apparent))
        self._centre = float(examples.mean())
        gap = max(self._centre - float(np.median(posts)), lowest)
        spread = float(examples.std(ddof=1)) * (1 + 1 / len(examples)) ** 0.5
        self._scale = max(spread, LEAST_SPREAD * gap) * LOGISTIC_SCALE
        self._fit(posts, known, apparent, least_decay=lowest / 10)
        start = max(lowest, self._cut)
        self._thresholds = steps(start, max(float(examples.max()), float(posts.max()), 2 * start))

    def at(self, threshold: float, positive_weight: float = 1) -> CurvePoint:
        recall = float(self._recall(np.array(threshold)))
        found = self.share * recall * positive_weight
        false = self._tail * self._spread(np.array(max(0, threshold - self._cut))) ** (
            -1 / HEAVINESS
        )
        return CurvePoint(threshold, round(float(found / (found + false)), 4), round(recall, 4))

    def best_threshold(self) -> float:
        return max(map(self.at, self._thresholds), key=lambda point: point.f1).threshold

    def _fit(self, posts: Vector, known: Vector, apparent: float, least_decay: float) -> None:
        high, labels, count = posts[posts > self._cut], known[posts > self._cut], len(posts)
        excess, recalls = high - self._cut, self._recall(high)
        density = recalls * (1 - recalls) / self._scale
        reach = count * float(self._recall(np.array(self._cut)))
        # The usual share gives way where the posts plainly show a larger one.
        assumed = max(USUAL_SHARE, apparent - USUAL_SHARE)
        self.share, self._tail = max(apparent, USUAL_SHARE), TAIL
        self._decay = max(float(np.quantile(excess, 0.4)) if len(high) else 0, least_decay)
        for _ in range(ROUNDS):
            on_topic = self.share * density
            spread = self._spread(excess)
            ordinary = self._tail * spread ** (-1 / HEAVINESS - 1) / self._decay
            chances = np.where(np.isnan(labels), on_topic / (on_topic + ordinary + 1e-300), labels)
            share = (chances.sum() + WEIGHT_OF_USUAL * assumed) / (reach + WEIGHT_OF_USUAL)
            self.share = min(float(share), 2 * max(apparent, USUAL_SHARE))
            others = float((1 - chances).sum()) + 1
            self._tail = others / count
            decay = (1 + HEAVINESS) * float((1 - chances) @ (excess / spread)) / others
            self._decay = max(decay, least_decay)

    def _spread(self, excess: Vector) -> Vector:
        return 1 + HEAVINESS * excess / self._decay

    def _recall(self, thresholds: Vector) -> Vector:
        return 1 / (1 + np.exp(np.clip((thresholds - self._centre) / self._scale, -30, 30)))
