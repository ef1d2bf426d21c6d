"""Learning a topic, measuring it, and improving it from analysts' verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from msgspec.structs import replace

from sentinel.analysis import meaning
from sentinel.analysis.fragments import LONGEST_TEXT
from sentinel.analysis.learning import vocabulary
from sentinel.analysis.learning.curve import Curve
from sentinel.analysis.learning.ngrams import NgramLearner
from sentinel.analysis.learning.validation import (
    FOLDS,
    LOWEST_THRESHOLD,
    Learner,
    Progress,
    cross_validate,
)
from sentinel.analysis.topic_score import TopicMatcher, TopicScore
from sentinel.errors import InputError
from sentinel.model.record import digest
from sentinel.model.topics import CurvePoint, Method, Topic, check_name, format_topic
from sentinel.services.topics import catalog
from sentinel.services.training import examples
from sentinel.store import Store
from sentinel.text.language import detect_language

DEFAULT_CUTOFF = 0.9
# Of each label. More would cost time and memory, and teach next to nothing.
MAX_CHARACTERS = 2_000_000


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
    # How many of the examples are verdicts, and ordinary posts.
    verdicts: int
    background: int
    # The share of the newest stored posts that reach the threshold; None if there are none.
    stored_share: float | None


def learn_topic(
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
    """Learn from the given examples, or else from the last ones given, and from all verdicts.

    Ordinary posts stand in for negative examples where none are given, and else for the posts
    that the negative examples do not cover.
    """
    start = _starting_point(store, name, method)
    if not start.terms and not replace_shipped:
        catalog.protect_shipped(store, name)
    labelled = _sample(examples.stored_examples(store, name) if given is None else given)
    verdicts = examples.verdict_examples(store, name)
    chosen = _sample(labelled | verdicts)
    _require_positives(name, sum(chosen.values()))
    stored = _sample(dict.fromkeys(examples.background(store, name), False))
    unlabelled = [text for text in stored if text not in chosen]
    ordinary = [*examples.shipped_background(), *_off_topic(start, chosen, unlabelled)]
    if list(labelled.values()).count(False) < FOLDS:
        _require_negatives(name, len(unlabelled) + list(chosen.values()).count(False))
        chosen, ordinary = dict.fromkeys(ordinary, False) | chosen, []
    texts, labels = list(chosen), list(chosen.values())
    learner: Learner = (
        vocabulary.FrequencyLearner(start, texts, labels, cutoff)
        if start.method == "frequency"
        else NgramLearner(start, texts, labels, ordinary)
    )
    topic, curve = cross_validate(learner, texts, labels, progress)
    if precision is not None:
        topic.threshold = curve.threshold_for(precision)
    elif not start.terms:
        topic.threshold = curve.best_threshold()
    points = curve.points(topic.threshold)
    topic = catalog.save_topic(store, name, format_topic(topic), points)
    if given is not None:
        examples.keep_examples(store, name, labelled)
    topic_matcher = TopicMatcher([topic])
    passing = [topic_matcher.raw(text) >= topic.threshold for text in stored]
    return Learnt(
        topic=topic,
        curve=points,
        positives=labels.count(True),
        negatives=labels.count(False),
        verdicts=len(chosen.keys() & verdicts.keys()),
        background=len(chosen.keys() - labelled.keys() - verdicts.keys()),
        stored_share=sum(passing) / len(passing) if passing else None,
    )


def describe_topic(
    store: Store, name: str, description: str, *, replace_shipped: bool = False
) -> Topic:
    """Start a topic from a paragraph that says what to look for."""
    if not replace_shipped:
        catalog.protect_shipped(store, name)
    if len(description) > LONGEST_TEXT:
        raise InputError(f"A description has at most {LONGEST_TEXT:,} characters.")
    ordinary = [*examples.shipped_background(), *examples.background(store, name)]
    topic = vocabulary.from_description(name, description, ordinary)
    return catalog.save_topic(store, name, format_topic(topic))


def evaluate_topic(store: Store, name: str, given: Mapping[str, bool] | None = None) -> Evaluation:
    """The curve on the given examples; else the one that learning found, or the verdicts' one."""
    topic = catalog.load_topic(store, name)
    if given is None and (stored := catalog.topic_curve(store, name)):
        return Evaluation(topic=topic, curve=stored)
    # Unlike in learning, every finding of a campaign counts: analysts had to see them all.
    judged = ((text, f.verdict == "confirmed") for f, text in examples.verdicts(store, name))
    labelled = list(judged if given is None else given.items())
    labels = [label for _, label in labelled]
    if len(set(labels)) < 2:
        raise InputError(
            f"To evaluate {name}, give rows of `text` and `label` with both labels, or confirm "
            "and reject some of its findings."
        )
    topic_matcher = TopicMatcher([topic])
    texts = {text for text, _ in labelled}
    scores = {text: sum(_filtered(text, w) for w in topic_matcher.weigh(text)) for text in texts}
    lowest = topic.threshold * LOWEST_THRESHOLD
    curve = Curve([scores[text] for text, _ in labelled], labels, lowest)
    return Evaluation(
        topic=topic,
        curve=curve.points(topic.threshold),
        positives=labels.count(True),
        negatives=labels.count(False),
    )


def suggest_terms(store: Store, name: str, limit: int = 20) -> list[vocabulary.Suggestion]:
    """Terms that the topic lacks, and that tell its confirmed findings from other posts."""
    topic = catalog.load_topic(store, name)
    verdicts = examples.verdict_examples(store, name)
    labelled = dict.fromkeys(examples.background(store, name), False) | verdicts
    confirmed, others = (
        [text[:LONGEST_TEXT] for text, label in labelled.items() if label is wanted]
        for wanted in (True, False)
    )
    return vocabulary.suggest(topic, confirmed, others, limit)


def _starting_point(store: Store, name: str, method: Method | None) -> Topic:
    """What people wrote in the topic stays, but frequency weights leave no room for their terms."""
    check_name(name)
    fresh = Topic(name=name, meaning=False, method=method or "ngrams")
    if name not in catalog.topic_names(store):
        return fresh
    current = catalog.load_topic(store, name)
    method = method or current.method or "ngrams"
    if "frequency" in (method, current.method) or not current.terms:
        kept = {"description": current.description, "exceptions": current.exceptions}
        return replace(fresh, method=method, version=current.version + 1, **kept)
    return replace(current, method=method, version=current.version + 1, fragments={}, contrast={})


def _sample(labelled: Mapping[str, bool]) -> dict[str, bool]:
    """As many texts of each label as are worth learning from, in a shuffled but stable order."""
    sample: dict[str, bool] = {}
    for wanted in (True, False):
        texts = [text[:LONGEST_TEXT] for text, label in labelled.items() if label is wanted]
        texts.sort(key=digest)
        sizes = accumulate(map(len, texts))
        sample |= {
            t: wanted for t, size in zip(texts, sizes, strict=True) if size <= MAX_CHARACTERS
        }
    return sample


def _require_positives(name: str, positives: int) -> None:
    if positives < 2:
        raise InputError(
            f"Learning {name} needs at least 2 positive examples or confirmed findings, and has "
            f"{positives}. A hundred are better."
        )


def _require_negatives(name: str, negatives: int) -> None:
    if negatives < FOLDS:
        raise InputError(
            f"Learning {name} needs texts that are not about it, and has {negatives}. Add rows "
            "with 0 in a column called `label`, or crawl or import some ordinary posts first."
        )


def _off_topic(start: Topic, labelled: Mapping[str, bool], posts: list[str]) -> list[str]:
    """The posts, less those that a first draft finds: they must not be learnt as ordinary."""
    if not posts:
        return []
    known = dict.fromkeys(examples.shipped_background(), False) | dict(labelled)
    draft = NgramLearner(start, list(known), list(known.values())).learn([True] * len(known))
    topic_matcher = TopicMatcher([draft])
    return [post for post in posts if topic_matcher.raw(post) < draft.threshold]


def _filtered(text: str, scored: TopicScore) -> float:
    """The raw score, or 0 where the semantic filter rejects the text at any threshold."""
    topic = scored.topic
    if (
        topic.meaning
        and not meaning.judge(text, detect_language(text), scored.hits, topic.rules).flagged
    ):
        return 0.0
    return scored.raw
