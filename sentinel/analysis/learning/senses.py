"""Learning with the sentence encoder: where the examples lie, and which way from ordinary posts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sentinel.analysis.learning.lessons import Lesson, Texts
from sentinel.analysis.learning.svm import Vector
from sentinel.analysis.learning.validation import Mask, cross_validate
from sentinel.analysis.sense import Encode, Vectors, closeness
from sentinel.model.topics import MAX_SENSE_EXAMPLES, Sense
from sentinel.text.language import detect_language

LONGEST_EXAMPLE = 500
LEAST_CLOSENESS = 0.4
# With this many examples in a language, fragments know it better than closeness does.
EXAMPLES_OF_A_LANGUAGE = 8
# Towards equal variances, in mean variances: a few thousand posts cannot fix 384 by 384 of them.
SHRINKAGE = 2.0
# The encoder's say, where the fragments have 1.
SAY = 0.9


def place_examples(
    fingerprint: str, encode: Encode, examples: Sequence[str], ordinary: Vectors
) -> Sense:
    """A sense by which a text passes if it is closer to the examples than ordinary posts come."""
    kept = [text[:LONGEST_EXAMPLE] for text in examples[:MAX_SENSE_EXAMPLES]]
    centre = ordinary.mean(axis=0)
    # The very closest posts may be on the topic, so the tail is judged by those before it.
    middling, high = np.quantile(closeness(ordinary - centre, encode(kept) - centre), [0.75, 0.95])
    languages = Counter(filter(None, map(detect_language, examples)))
    return Sense(
        encoder=fingerprint,
        examples=kept,
        closeness=round(max(LEAST_CLOSENESS, float(high + 1.5 * (high - middling))), 3),
        languages=sorted(code for code, n in languages.items() if n >= EXAMPLES_OF_A_LANGUAGE),
        centre=centre.round(5).tolist(),
    )


def add_direction(lesson: Lesson, texts: Texts, vectors: Vectors) -> tuple[Vector, Vector]:
    """Fisher's discriminant, on the fragments' scale; and the held-out scores of both together.

    `vectors` are measured from the centre of ordinary posts.
    """
    positive = texts.positive

    def direction(chosen: Mask) -> Vector:
        ordinary = vectors[chosen & ~positive]
        spread = np.cov(ordinary.T)
        spread += np.eye(len(spread)) * SHRINKAGE * spread.diagonal().mean()
        way = np.linalg.solve(spread, vectors[chosen & positive].mean(axis=0))
        scaled: Vector = (
            way * SAY * _width(lesson.scores[chosen & ~positive]) / _width(ordinary @ way)
        )
        return scaled

    added = cross_validate(
        lambda chosen, wanted: vectors[wanted] @ direction(chosen), positive, lesson.used
    )
    return direction(lesson.used), lesson.scores + added


def _width(scores: Vector) -> float:
    return max(float(np.quantile(scores, 0.9) - np.median(scores)), 1e-6)
