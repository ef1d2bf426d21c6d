"""Applying topics to stored posts, for good or as a trial."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.topics import Topic
from sentinel.services.findings import findings_of, record_findings
from sentinel.services.scoring import Scorer
from sentinel.services.search import index_posts
from sentinel.services.selection import BATCH, select_posts
from sentinel.store import Store


@dataclass(slots=True)
class Change:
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
) -> Iterator[Change]:
    """Score the posts again, a batch at a time. Verdicts stay, and nothing raises an alert.

    With `every_topic`, the findings of any topic but these, which must have been removed, go too.
    """
    scorer = Scorer(topics)
    names = None if every_topic else {topic.name for topic in topics}
    remaining = iter(posts)
    while batch := list(islice(remaining, BATCH)):
        after = {finding.id: finding for post in batch for finding in scorer.findings(post)}
        before = {
            finding.id: finding
            for finding in findings_of(store, [post.id for post in batch])
            if finding.kind == "topic" and (names is None or finding.topic in names)
        }
        changes = [
            *(Change("gained", finding) for finding in _flagged_only_in(after, before)),
            *(Change("lost", finding) for finding in _flagged_only_in(before, after)),
        ]
        touched = {finding.post for finding in (*before.values(), *after.values())}
        if touched and not dry_run:
            _record(store, [post for post in batch if post.id in touched], after, names)
        yield from changes


def try_topic(store: Store, topic: Topic, filters: Filters, posts: int = 5000) -> list[Change]:
    """What an unsaved topic would gain and lose among some of the stored posts."""
    return list(rescore(store, islice(select_posts(store, filters), posts), [topic], dry_run=True))


def _flagged_only_in(these: dict[str, Finding], those: dict[str, Finding]) -> list[Finding]:
    """A finding with a verdict is neither gained nor lost: it stays as the analyst left it."""
    return [
        finding
        for key, finding in these.items()
        if finding.state == "open" and (key not in those or those[key].state == "filtered")
    ]


def _record(
    store: Store, posts: list[Post], findings: dict[str, Finding], names: set[str] | None
) -> None:
    with store.batch():
        record_findings(store, posts, [*findings.values()], kind="topic", topics=names, alert=False)
        # Search filters by topic.
        index_posts(store, posts)
