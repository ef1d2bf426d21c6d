"""Learning a topic without saving it, and working out what to expect of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from msgspec.structs import replace

from sentinel.analysis.fragments import LONGEST_TEXT
from sentinel.analysis.learning import senses, vocabulary
from sentinel.analysis.learning.lessons import Lesson, Texts, learn_among_posts, learn_labelled
from sentinel.analysis.learning.ngrams import NgramLearner
from sentinel.analysis.learning.rarity import ENOUGH_EXAMPLES
from sentinel.analysis.learning.validation import LOWEST_THRESHOLD, Learner, Progress
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.errors import InputError
from sentinel.model.topics import CurvePoint, Method, Outlook, Sense, Topic, Training, check_name
from sentinel.services.semantic.vectors import VectorStore, encoder_installed
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import Scorer
from sentinel.services.training import examples
from sentinel.services.training.material import ENOUGH_POSTS, Material, gather
from sentinel.store import Store

DEFAULT_CUTOFF = 0.9
# The share of posts that are kept as near misses, until the topic has had so many verdicts.
NEAR_MISSES = 0.02
ENOUGH_VERDICTS = 200
# The least share of the learner's own threshold, where few posts are stored.
CAUTIOUS_THRESHOLD = 0.25
USUAL_SPREAD = 0.35
EXAMPLES_JUDGED = 100
MOSTLY_TALK = 0.25
# Enough stored posts to place a description among them.
POSTS_FOR_A_DESCRIPTION = 500


@dataclass(slots=True, kw_only=True)
class Evaluation:
    topic: Topic
    curve: list[CurvePoint]
    # The texts that it was measured on; unknown for a stored curve.
    positives: int | None = None
    negatives: int | None = None

    @property
    def in_use(self) -> CurvePoint:
        return min(self.curve, key=lambda point: abs(point.threshold - self.topic.threshold))


@dataclass(slots=True, kw_only=True)
class Learnt(Evaluation):
    training: Training
    # How many of the examples are verdicts.
    verdicts: int
    # Whether the curve is for texts mixed like the examples, and not like posts.
    is_by_examples: bool
    # Those to keep for the next learning; None if the kept ones were used.
    examples: dict[str, bool] | None
    # The version that it started from; 0 for a new topic.
    based_on: int

    @property
    def outlook(self) -> Outlook | None:
        return self.training.outlook


def draft_topic(
    store: Store,
    name: str,
    given: Mapping[str, bool] | None = None,
    *,
    method: Method | None = None,
    cutoff: float = DEFAULT_CUTOFF,
    precision: float | None = None,
    replace_shipped: bool = False,
    progress: Progress = iter,
) -> Learnt:
    """Learn from the given examples, or else from the last ones given, and from all verdicts."""
    start = _starting_point(store, name, method)
    if not start.terms and not replace_shipped:
        catalog.protect_shipped(store, name)
    material = gather(store, name, given)
    lesson = _learn(start, material, cutoff, progress)
    topic, positive = lesson.topic, material.texts.positive
    if precision is not None:
        topic.threshold = lesson.curve.threshold_for(precision)
    elif not start.terms:
        is_blind = material.posts < ENOUGH_POSTS and not material.ordinary
        least = _cautious(lesson, material.texts) if is_blind else 0
        topic.threshold = max(lesson.curve.best_threshold(), least)
    # A rule asks for terms, which a text that is merely like the examples lacks.
    if encoder_installed() and topic.method == "ngrams" and not topic.rules:
        _add_sense(VectorStore(store), lesson, material, precision)
    if topic.meaning and not topic.terms:
        topic.meaning = not _are_talk(topic, list(compress(material.texts.labelled, positive)))
    has_posts = material.posts >= ENOUGH_POSTS
    if has_posts and material.verdicts < ENOUGH_VERDICTS:
        topic.near = _near(lesson, material.texts)
    outlook = _outlook(lesson, material.texts) if has_posts else None
    return Learnt(
        topic=topic,
        curve=lesson.curve.points(topic.threshold),
        positives=int(positive.sum()),
        negatives=len(material.negatives),
        training=Training(
            cutoff=cutoff, precision=precision, posts=material.posts, outlook=outlook
        ),
        verdicts=material.verdicts,
        is_by_examples=bool(material.ordinary),
        examples=None if given is None else material.examples,
        based_on=start.version - 1,
    )


def draft_description(store: Store, name: str, description: str) -> Topic:
    """A topic from a sentence or a paragraph that says what to look for."""
    check_name(name)
    if len(description) > LONGEST_TEXT:
        raise InputError(f"A description has at most {LONGEST_TEXT:,} characters.")
    shipped, stored = examples.shipped_background(), examples.background(store, name)
    topic = vocabulary.from_description(name, description, [*shipped, *stored])
    if encoder_installed() and topic.terms:
        ordinary = [*shipped, *stored[:POSTS_FOR_A_DESCRIPTION]]
        topic.sense = _place(VectorStore(store), [topic.description], ordinary)
    return topic


def _starting_point(store: Store, name: str, method: Method | None) -> Topic:
    """What people wrote in the topic stays, but frequency weights leave no room for their terms."""
    check_name(name)
    fresh = Topic(name=name, method=method or "ngrams")
    if name not in catalog.topic_names(store):
        return fresh
    current = catalog.load_topic(store, name)
    method = method or current.method or "ngrams"
    if "frequency" in (method, current.method) or not (current.terms or current.signs):
        kept = "description", "exceptions", "improve", "meaning"
        current = replace(fresh, version=current.version, **{k: getattr(current, k) for k in kept})
    unlearnt = replace(current, fragments={}, contrast={}, sense=None, near=None)
    return replace(unlearnt, method=method, version=current.version + 1)


def _learn(start: Topic, material: Material, cutoff: float, progress: Progress) -> Lesson:
    texts = material.texts
    strings, labels = list(texts.labelled), texts.positive.tolist()
    learner: Learner = (
        vocabulary.FrequencyLearner(start, strings, labels, cutoff)
        if start.method == "frequency"
        else NgramLearner(start, strings, labels, material.ordinary, material.negatives)
    )
    if material.ordinary:
        return learn_labelled(learner, texts, progress)
    # What people's own terms find must not be learnt as ordinary until a verdict says so.
    by_terms = TopicMatcher([start])
    spared = [
        label is None and bool(start.terms) and by_terms.raw(text) >= start.threshold
        for text, label in texts.labelled.items()
    ]
    return learn_among_posts(learner, texts, np.array(spared), progress)


def _cautious(lesson: Lesson, texts: Texts) -> float:
    """With little to set the examples against, a post must be as like them as they are alike."""
    scores = lesson.scores[texts.positive]
    typical = float(np.median(scores))
    # Examples cut from one pattern are more alike than their topic is.
    typical -= max(0, USUAL_SPREAD * typical - float(scores.std()))
    return float(f"{max(typical, CAUTIOUS_THRESHOLD * lesson.topic.threshold):.4g}")


def _place(vectors: VectorStore, positives: Sequence[str], ordinary: Sequence[str]) -> Sense:
    fingerprint = vectors.encoder.fingerprint
    return senses.place_examples(fingerprint, vectors.encode, positives, vectors.encode(ordinary))


def _add_sense(
    vectors: VectorStore, lesson: Lesson, material: Material, precision: float | None
) -> None:
    """Crawls go on using the fragments alone, so both ways of scoring get the same threshold."""
    topic, texts = lesson.topic, material.texts
    positives = list(compress(texts.labelled, texts.positive))
    ordinary = material.ordinary or list(compress(texts.labelled, lesson.used & ~texts.positive))
    sense = topic.sense = _place(vectors, positives, ordinary)
    if material.posts < ENOUGH_POSTS or topic.terms:
        return
    centred = vectors.encode(list(texts.labelled)) - np.array(sense.centre)
    direction, scores = senses.add_direction(lesson, texts, centred)
    curve = texts.rarity(scores, topic.threshold * LOWEST_THRESHOLD)
    threshold = curve.best_threshold() if precision is None else curve.threshold_for(precision)
    sense.share = round(topic.threshold / threshold, 5)
    sense.direction = (direction * sense.share).round(5).tolist()
    lesson.scores = scores * sense.share
    lesson.curve = texts.rarity(lesson.scores, topic.threshold * LOWEST_THRESHOLD * sense.share)


def _are_talk(topic: Topic, positives: Sequence[str]) -> bool:
    """Whether the topic is itself one of warnings or news, which the filter would set aside."""
    assessments = list(Scorer([topic]).assess_all(positives[:EXAMPLES_JUDGED]))
    cleared = sum(
        one.score >= topic.scale(topic.threshold) and not one.flagged for one in assessments
    )
    return cleared > MOSTLY_TALK * len(assessments)


def _near(lesson: Lesson, texts: Texts) -> float | None:
    threshold, scores = lesson.topic.threshold, lesson.scores[texts.is_post]
    if not len(below := scores[scores < threshold]):
        return None
    return float(f"{max(np.quantile(below, 1 - NEAR_MISSES), threshold * LOWEST_THRESHOLD):.4g}")


def _outlook(lesson: Lesson, texts: Texts) -> Outlook:
    threshold, positives = lesson.topic.threshold, int(texts.positive.sum())
    passing = np.flatnonzero(texts.is_post & (lesson.scores >= threshold))
    per_thousand = round(1000 * len(passing) / int(texts.is_post.sum()), 1)
    if positives < ENOUGH_EXAMPLES:
        return Outlook(per_thousand=per_thousand)
    point = lesson.curve.at(threshold)
    # No wrong finding among a few right ones does not show that there will be none.
    surest = (len(passing) + 1) / (len(passing) + 2)
    return Outlook(
        per_thousand=per_thousand,
        precision=round(min(point.precision, surest), 2),
        recall=round(point.recall, 2),
        margin=round(max(0.1, 1.1 / positives**0.5), 2),
    )
