"""What learning considered, for a person who asks why a page was read as it was."""

from dataclasses import dataclass, field
from heapq import nlargest

from sentinel.extract.html.text import one_line
from sentinel.extract.induction.bodies import body_features
from sentinel.extract.induction.classify import thread_features
from sentinel.extract.induction.field_selectors import MAX_RUNS, FieldTrials
from sentinel.extract.induction.records import PostGroup
from sentinel.extract.induction.weights import Features
from sentinel.model.template import Template

MAX_SELECTORS = 3
MAX_EXAMPLE = 80


@dataclass(slots=True, kw_only=True)
class FieldCandidate:
    selector: str
    score: float
    # The text and the features of its first match.
    example: str
    features: Features


@dataclass(slots=True, kw_only=True)
class PostCandidate:
    # Each round looks for another kind of post, in what the earlier ones left.
    round: int
    post: str
    body: str
    count: int
    score: float | None
    example: str
    # Those of the group, and of its first body.
    features: Features
    rejected: str | None
    fields: dict[str, list[FieldCandidate]] = field(default_factory=dict)


@dataclass(slots=True)
class Explanation:
    verdict: str = ""
    template: Template | None = None
    candidates: list[PostCandidate] = field(default_factory=list)

    def add_group(self, layout: PostGroup, round_number: int, rejection: str | None) -> None:
        first = layout.records[0]
        candidate = PostCandidate(
            round=round_number,
            post=layout.post,
            body=layout.body,
            count=len(layout.records),
            score=layout.score and round(layout.score, 2),
            example=one_line(first.body.node, " ")[:MAX_EXAMPLE],
            features=_present({**thread_features(layout), **body_features(first.page, first.body)}),
            rejected=rejection,
        )
        self.candidates.append(candidate)

    def add_fields(self, trials: FieldTrials) -> None:
        """The best selectors within the group that was added last."""
        for part in ("author", "date"):
            merits = trials.merits[part]
            # Of the selectors for one element, only the best is of interest.
            best: dict[str, FieldCandidate] = {}
            for selector in nlargest(MAX_RUNS, merits, key=merits.__getitem__):
                example, features = trials.example(part, selector)
                candidate = FieldCandidate(
                    selector=selector,
                    score=round(merits[selector] / len(trials.records), 2),
                    example=example[:MAX_EXAMPLE],
                    features=_present(features),
                )
                best.setdefault(example, candidate)
            self.candidates[-1].fields[part] = list(best.values())[:MAX_SELECTORS]


def _present(features: Features) -> Features:
    return {name: round(float(value), 2) for name, value in features.items() if value}
