"""What an unsaved topic would do to the stored posts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.topics import Topic
from sentinel.services.findings.history import matched_text
from sentinel.services.ingest.rescore import rescore
from sentinel.services.posts.batches import select_findings, select_posts
from sentinel.services.semantic.vectors import load_senses
from sentinel.services.topics.scoring import Scorer
from sentinel.store import Store

SHOWN = 50

# Shows the progress through some items, given a step's name and their number.
type Counting = Callable[[Iterable[Any], str, int], Iterable[Any]]


@dataclass(slots=True)
class TrialCount:
    count: int = 0
    first: list[Finding] = field(default_factory=list)

    def add(self, finding: Finding) -> None:
        self.count += 1
        if len(self.first) < SHOWN:
            self.first.append(replace(finding, text=None))


@dataclass(slots=True, kw_only=True)
class Trial:
    posts: int
    # As `sentinel rescore --dry-run` would count them once the topic is saved.
    gained: TrialCount = field(default_factory=TrialCount)
    lost: TrialCount = field(default_factory=TrialCount)
    # Confirmed findings stay whatever a topic says, but their like would no longer be found.
    missed: TrialCount = field(default_factory=TrialCount)


def run_trial(store: Store, topic: Topic, site: str | None, counting: Counting) -> Trial:
    trial = Trial(posts=store.count(Post, {"site": site} if site else None))
    posts = counting(select_posts(store, Filters(site=site)), "Scoring", trial.posts)
    for one in rescore(store, posts, [topic], dry_run=True):
        (trial.gained if one.change == "gained" else trial.lost).add(one.finding)
    scorer = Scorer([topic], load_senses([topic], store))
    confirmed = select_findings(store, Filters(site=site, topic=topic.name), ["confirmed"])
    for finding, post in confirmed:
        text = matched_text(store, finding, post) or finding.excerpt
        if finding.kind == "topic" and not scorer.assess(text).flagged:
            trial.missed.add(finding)
    return trial
