"""Cross-validation: each text is scored by a topic that was learnt without it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sentinel.analysis.learning.svm import Vector
from sentinel.model.topics import Topic

FOLDS = 5
# A threshold nearer to 0 than this share of the learner's own would flag any text by chance.
LOWEST_THRESHOLD = 0.1

Mask = NDArray[np.bool_]
Progress = Callable[[Sequence[int]], Iterable[int]]


class Learner(Protocol):
    def learn(self, chosen: Mask) -> Topic:
        """A topic from the chosen texts, with a first guess at its threshold."""

    def margins(self, chosen: Mask, wanted: Mask) -> Vector:
        """How far above that topic's threshold each of the wanted texts is."""


def cross_validate(
    margins: Callable[[Mask, Mask], Vector], labels: Mask, usable: Mask, progress: Progress = iter
) -> Vector:
    """Each text's margin, as learnt from the usable texts of the other folds."""
    folds = np.empty(len(labels), int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % FOLDS
    held_out = np.zeros(len(labels))
    for fold in progress(range(FOLDS)):
        held_out[folds == fold] = margins(usable & (folds != fold), folds == fold)
    return held_out
