"""Learning a topic and saving it, measuring it, and suggesting terms for it."""

from collections.abc import Mapping
from typing import Any

from sentinel.analysis.fragments import LONGEST_TEXT
from sentinel.analysis.learning import vocabulary
from sentinel.analysis.learning.curve import Curve
from sentinel.analysis.learning.validation import LOWEST_THRESHOLD
from sentinel.analysis.meaning import read_facts
from sentinel.analysis.topic_score import TopicMatcher, TopicScore
from sentinel.errors import InputError
from sentinel.model.topics import Topic, format_topic
from sentinel.services.semantic.vectors import load_senses
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import read_meaning
from sentinel.services.training import examples
from sentinel.services.training.drafts import Evaluation, Learnt, draft_description, draft_topic
from sentinel.store import Store
from sentinel.text.language import detect_language


def learn_topic(
    store: Store, name: str, given: Mapping[str, bool] | None = None, **options: Any
) -> Learnt:
    """Draft a topic, with the options of `draft_topic`, and save it."""
    return save_draft(store, draft_topic(store, name, given, **options))


def save_draft(store: Store, learnt: Learnt, note: str | None = None) -> Learnt:
    """Refused if the topic has changed since it was drafted."""
    name = learnt.topic.name
    learnt.topic = catalog.save_topic(
        store,
        name,
        format_topic(learnt.topic),
        learnt.curve,
        training=learnt.training,
        note=note
        or f"learnt with {learnt.verdicts:,} verdicts and {learnt.training.posts:,} posts",
        based_on=learnt.based_on,
    )
    if learnt.examples is not None:
        examples.keep_examples(store, name, learnt.examples)
    return learnt


def describe_topic(
    store: Store, name: str, description: str, *, replace_shipped: bool = False
) -> Topic:
    if not replace_shipped:
        catalog.protect_shipped(store, name)
    topic = draft_description(store, name, description)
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
    topic_matcher = TopicMatcher([topic], load_senses([topic], None))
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


def _filtered(text: str, scored: TopicScore) -> float:
    """The raw score, or 0 where the semantic filter rejects the text at any threshold."""
    if not scored.topic.meaning:
        return scored.raw
    language = detect_language(text)
    return scored.raw * read_meaning(text, language, scored, read_facts(text, language)).flagged
