"""Pages and sites that are like the ones an analyst knows."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Profile:
    """What is compared of a page."""

    url: str
    title: str | None = None
    terms: dict[str, int]
    links: frozenset[str] = field(default_factory=frozenset)


class Scores(NamedTuple):
    links: float
    terms: float

    @property
    def combined(self) -> float:
        return (self.links + self.terms) / 2


@dataclass(slots=True, kw_only=True)
class SimilarPage:
    url: str
    title: str | None
    score: float
    link_score: float
    term_score: float


@dataclass(slots=True, kw_only=True)
class SimilarSite(Record):
    """A site to consider watching. Its `id` is its registered domain, or else its host."""

    collection = "similar_sites"
    indexes = (("-score",),)

    # The address to watch: the front page of the host that has the best page.
    url: str
    # Its best page's.
    score: float
    pages: list[SimilarPage]
    # What the search started from: addresses, or a topic's name.
    like: list[str]
    found_at: datetime
    # True once somebody has turned it down, which a later search respects.
    dismissed: bool = False
