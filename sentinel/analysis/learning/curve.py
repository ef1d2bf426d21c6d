"""Precision and recall at each threshold, and the choice of one."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from statistics import mean

from sentinel.errors import InputError
from sentinel.model.topics import CurvePoint

STEPS = 400
# A few positive examples show less variety than the topic has, so a miss among them counts for
# more than a false alarm: three times as much up to this many of them, and less and less beyond.
FEW_POSITIVES = 150
# Negative examples are cheap, and their number alone must not push the threshold up. Together
# they count at most this many times as much as the positive ones.
MOST_NEGATIVES = 5


def steps(lowest: float, highest: float) -> list[float]:
    step = max(highest - lowest, 0) / STEPS
    return [float(f"{lowest + number * step:.4g}") for number in range(STEPS)]


class Curve:
    """The raw scores of labelled texts."""

    def __init__(self, scores: Sequence[float], labels: Sequence[bool], lowest: float) -> None:
        """Thresholds below `lowest` are out of the question."""
        pairs = sorted(zip(scores, labels, strict=True))
        self._positive = [score for score, label in pairs if label]
        self._negative = [score for score, label in pairs if not label]
        self._thresholds = steps(lowest, self._positive[-1])

    def at(self, threshold: float, positive_weight: float = 1) -> CurvePoint:
        found, false = (
            len(scores) - bisect_left(scores, threshold - 1e-9)
            for scores in (self._positive, self._negative)
        )
        precision = found * positive_weight / (found * positive_weight + false) if found else 0
        return CurvePoint(threshold, round(precision, 4), round(found / len(self._positive), 4))

    def points(self, including: float) -> list[CurvePoint]:
        """The highest threshold for each outcome, in rising order."""
        by_outcome = {(p.precision, p.recall): p for p in map(self.at, self._thresholds)}
        chosen = self.at(including)
        by_outcome[chosen.precision, chosen.recall] = chosen
        return sorted(by_outcome.values(), key=lambda point: point.threshold)

    def best_threshold(self) -> float:
        """The middle of those whose F1 is within a standard error of the best, which is luck."""
        positives = len(self._positive)
        weight = max(
            1 + 2 * min(1, FEW_POSITIVES / positives) ** 2,
            len(self._negative) / positives / MOST_NEGATIVES,
        )
        points = [self.at(threshold, weight) for threshold in self._thresholds]
        best = max(point.f1 for point in points)
        good_enough = best - math.sqrt(best * (1 - best) / positives)
        return float(f"{mean(p.threshold for p in points if p.f1 >= good_enough):.4g}")

    def threshold_for(self, precision: float) -> float:
        """The threshold with the most recall at this precision or better."""
        points = list(map(self.at, self._thresholds))
        if not (precise := [point for point in points if point.precision >= precision]):
            highest = max(point.precision for point in points)
            raise InputError(
                f"No threshold gives a precision of {precision}; the highest is {highest:.2f}. "
                "Ask for less, or add examples."
            )
        recall = max(point.recall for point in precise)
        return float(f"{mean(p.threshold for p in precise if p.recall == recall):.4g}")
