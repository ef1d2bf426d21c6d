"""Cross-validation: each example is scored by a topic that was learnt without it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from sentinel.analysis.learning.curve import Curve
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.model.topics import Topic

FOLDS = 5
# A threshold nearer to 0 than this share of the learner's own would flag any text by chance.
LOWEST_THRESHOLD = 0.1

Progress = Callable[[Sequence[int]], Iterable[int]]


class Learner(Protocol):
    def learn(self, chosen: Sequence[bool]) -> Topic:
        """A topic from the chosen examples, with a first guess at its threshold."""


def cross_validate(
    learner: Learner, texts: Sequence[str], labels: Sequence[bool], progress: Progress
) -> tuple[Topic, Curve]:
    """The topic that all examples give, and the curve to expect of it on other texts."""
    topic = learner.learn([True] * len(texts))
    folds = [0] * len(texts)
    for position, index in enumerate(sorted(range(len(texts)), key=labels.__getitem__)):
        folds[index] = position % FOLDS
    scores = [0.0] * len(texts)
    for held_out in progress(range(FOLDS)):
        partial = learner.learn([fold != held_out for fold in folds])
        topic_matcher, shift = TopicMatcher([partial]), topic.threshold - partial.threshold
        for index in (index for index, fold in enumerate(folds) if fold == held_out):
            scores[index] = topic_matcher.raw(texts[index]) + shift
    return topic, Curve(scores, labels, topic.threshold * LOWEST_THRESHOLD)
