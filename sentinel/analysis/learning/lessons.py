"""Learning a topic and its threshold: from labelled texts alone, or among unlabelled posts."""

from dataclasses import dataclass

import numpy as np

from sentinel.analysis.learning.curve import Curve
from sentinel.analysis.learning.rarity import USUAL_SHARE, RarityCurve, apparent_share
from sentinel.analysis.learning.svm import Vector
from sentinel.analysis.learning.validation import (
    LOWEST_THRESHOLD,
    Learner,
    Mask,
    Progress,
    cross_validate,
)
from sentinel.model.topics import Topic

# For each post that may be on the topic, so many of the likeliest are not learnt as ordinary.
SUSPECTS = 1.5
# A topic that is this common misleads the first draft, so others follow.
COMMON = 0.05
MOST_DRAFTS = 3


@dataclass(slots=True)
class Texts:
    """What there is to learn from. A text with no label has None."""

    labelled: dict[str, bool | None]
    # Which of them stand for the posts that the topic will meet.
    is_post: Mask
    # How many of those drafts took to be on the topic.
    share: float = 0

    @property
    def positive(self) -> Mask:
        return np.array([label is True for label in self.labelled.values()])

    @property
    def known(self) -> Vector:
        return np.array(list(self.labelled.values()), float)

    def rarity(self, scores: Vector, lowest: float) -> RarityCurve:
        examples, posts = scores[self.positive], self.is_post
        return RarityCurve(examples, scores[posts], self.known[posts], lowest, self.share)


@dataclass(slots=True)
class Lesson:
    topic: Topic
    curve: Curve
    # Each text's held-out raw score, and whether it was learnt from.
    scores: Vector
    used: Mask


def learn_labelled(learner: Learner, texts: Texts, progress: Progress) -> Lesson:
    """The curve holds for texts that are mixed like the examples."""
    used = np.ones_like(texts.positive)
    topic = learner.learn(used)
    scores = cross_validate(learner.margins, texts.positive, used, progress) + topic.threshold
    curve = Curve(scores.tolist(), texts.positive.tolist(), topic.threshold * LOWEST_THRESHOLD)
    return Lesson(topic, curve, scores, used)


def learn_among_posts(learner: Learner, texts: Texts, spared: Mask, progress: Progress) -> Lesson:
    """Unlabelled posts count as negative, but for the spared and a draft's likeliest."""
    positive, unlabelled = texts.positive, np.flatnonzero(np.isnan(texts.known))
    used = ~spared
    for _ in range(MOST_DRAFTS if len(unlabelled) else 0):
        draft = cross_validate(learner.margins, positive, used)
        texts.share = max(texts.share, apparent_share(draft[positive], draft[texts.is_post]))
        expected = max(texts.share, USUAL_SHARE) * texts.is_post.sum()
        suspects = np.ceil(SUSPECTS * expected) - positive[texts.is_post].sum()
        likeliest = unlabelled[np.argsort(-draft[unlabelled], kind="stable")]
        used = ~spared
        used[likeliest[: max(0, int(suspects))]] = False
        if texts.share < COMMON:
            break
    topic = learner.learn(used)
    scores = cross_validate(learner.margins, positive, used, progress) + topic.threshold
    return Lesson(topic, texts.rarity(scores, topic.threshold * LOWEST_THRESHOLD), scores, used)
