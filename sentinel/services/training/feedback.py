"""Learning again as verdicts come in, and asking for those that teach most."""

import logging
from datetime import datetime
from typing import TYPE_CHECKING

from sentinel.errors import SentinelError
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.topics import Training
from sentinel.services.semantic.vectors import encoder_installed
from sentinel.services.topics import catalog
from sentinel.store import Store

if TYPE_CHECKING:
    from sentinel.services.training.drafts import Learnt

logger = logging.getLogger(__name__)

NEW_VERDICTS = 10
# A topic that met too few posts is learnt again once so many more are stored.
NEW_POSTS = 400
# Every topic has its threshold at this score.
THRESHOLD = 0.5
# Findings that are read on each side of it for each one wanted, since many are copies.
READ_AHEAD = 10


def topics_due(store: Store) -> list[str]:
    """The learnt topics that have enough new to learn from."""
    return [name for name in catalog.topic_names(store) if _news(store, name)]


def improve_topics(store: Store) -> list[Learnt]:
    """Learn each of those again, as a new version."""
    improved = []
    for name in catalog.topic_names(store):
        if (news := _news(store, name)) and (training := catalog.topic_training(store, name)):
            try:
                improved.append(_improve(store, name, training, news))
            except SentinelError as error:
                # Nobody asked for it, so it must not fail what they did ask for.
                logger.warning("Topic %s was not learnt again: %s", name, error)
    return improved


def teaching_order(store: Store, topic: str, limit: int = 20) -> list[Finding]:
    """The unreviewed findings that the topic is least sure of, one of each campaign."""
    catalog.require_topic(store, topic)
    where, reach = {"verdict": None, "topic": topic}, limit * READ_AHEAD
    sides = [({"$gte": THRESHOLD}, "score"), ({"$lt": THRESHOLD}, "-score")]
    nearby = [
        finding
        for side, order in sides
        for finding in store.find(Finding, {**where, "score": side}, order=[order], limit=reach)
        if finding.kind == "topic"
    ]
    chosen: dict[str, Finding] = {}
    for finding in sorted(nearby, key=lambda finding: abs(finding.score - THRESHOLD)):
        chosen.setdefault(finding.campaign or finding.id, finding)
    return list(chosen.values())[:limit]


def _news(store: Store, name: str) -> str | None:
    """What the topic has yet to learn from, if it may and that is enough."""
    if not (training := catalog.topic_training(store, name)):
        return None
    saved_at = catalog.topic_versions(store, name)[0].saved_at
    since = {"first_seen": {"$gt": saved_at}}
    if (verdicts := _verdicts_since(store, name, saved_at)) >= NEW_VERDICTS:
        news = f"{verdicts:,} new verdicts"
    elif not training.outlook and store.find(Post, since, limit=1, skip=NEW_POSTS - 1):
        news = "the first stored posts"
    else:
        return None
    topic = catalog.load_topic(store, name)
    # A machine without the encoder would drop what was learnt with it.
    return news if topic.improve and (encoder_installed() or not topic.sense) else None


def _verdicts_since(store: Store, name: str, time: datetime) -> int:
    where = {"topic": name, "kind": "topic", "reviewed_at": {"$gt": time}, "carried": {"$ne": True}}
    return sum(store.count(Finding, {"verdict": one, **where}) for one in ("confirmed", "rejected"))


def _improve(store: Store, name: str, training: Training, news: str) -> Learnt:
    # Learning is slow to load, and most calls find nothing to do.
    from sentinel.services.training import drafts, train

    draft = drafts.draft_topic(store, name, cutoff=training.cutoff, precision=training.precision)
    return train.save_draft(store, draft, f"learnt from {news}")
