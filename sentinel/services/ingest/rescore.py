"""Applying topics to stored posts, for good or as a trial."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Literal

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.topics import Topic
from sentinel.services.findings.backfill import record_for_stored
from sentinel.services.findings.history import Plan
from sentinel.services.findings.recording import preview_findings
from sentinel.services.ingest.signs import mark_signs
from sentinel.services.posts.batches import BATCH
from sentinel.services.search.quotes import original_quotes
from sentinel.services.semantic.vectors import load_senses
from sentinel.services.topics.scoring import Scorer
from sentinel.store import Store


@dataclass(slots=True)
class FlagChange:
    """A post that a topic now flags and did not before, or the reverse."""

    change: Literal["gained", "lost"]
    finding: Finding


def rescore(
    store: Store,
    posts: Iterable[Post],
    topics: Sequence[Topic],
    *,
    dry_run: bool,
    every_topic: bool = False,
    alert: bool = False,
) -> Iterator[FlagChange]:
    """Score the posts again, a batch at a time. Verdicts stay, and by default none alerts.

    With `every_topic`, the findings of any topic but these, which must have been removed, go too.
    """
    scorer = Scorer(topics, load_senses(topics, store))
    names = None if every_topic else {topic.name for topic in topics}
    for batch in map(list, batched(posts, BATCH, strict=False)):
        mark_signs(store, batch)
        quoted = original_quotes(store, batch)
        found = [one for post in batch for one in scorer.findings(post, quoted.get(post.id))]
        if dry_run:
            plan = preview_findings(store, batch, found, kind="topic", topics=names)
        else:
            plan = record_for_stored(store, batch, found, kind="topic", topics=names, alert=alert)
        yield from _changes(plan)


def _changes(plan: Plan) -> Iterator[FlagChange]:
    """A finding with a verdict is neither gained nor lost: it stays as the analyst left it."""
    for step in plan.steps:
        was_open = step.before is not None and step.before.state == "open"
        if step.finding.state == "open" and not was_open:
            yield FlagChange("gained", step.finding)
        elif step.before and was_open and step.finding.state == "filtered":
            yield FlagChange("lost", step.before)
    yield from (FlagChange("lost", finding) for finding in plan.lapsed if finding.state == "open")
