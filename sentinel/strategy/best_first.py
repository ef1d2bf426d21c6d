"""Best-first search: which link to follow next, for the most similar pages within a budget.

A link must be fetched to be scored. So a page's links are tried one at a time, and the page keeps
its place in the queue only while they turn out as well as it did.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from heapq import heapify, heappop, heappush
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

# The most that one site gets, of the requests and of the list.
SITE_SHARE = 0.25
# How many times likelier a link is to be followed if the inputs use all of its words.
ANCHOR_BOOST = 3
# Lets anchors rank the links of pages that have nothing in common with the inputs.
LEAST_PROMISE = 0.002
# Links are fetched together only if they promise this share of what the best one does.
NEARLY_AS_GOOD = 0.7


@dataclass(slots=True)
class Source:
    """A fetched page, with its untried links and their anchors' affinity, the best last."""

    url: str
    links: list[tuple[float, str]]
    # The pages that its links have led to; None for a link that led nowhere.
    tried: list[str | None] = field(default_factory=list)


@dataclass(slots=True)
class Step:
    url: str
    source: Source


class BestFirst:
    def __init__(self, budget: int) -> None:
        self.requests_left = budget
        self._site_budget = ceil(budget * SITE_SHARE)
        self._site_requests: Counter[str] = Counter()
        self._origins: set[tuple[str, str]] = set()
        self._requested: set[str] = set()
        self._scores: dict[str, float] = {}
        self._queue: list[tuple[float, int, Source]] = []
        self._pushes = 0

    def charge(self, url: str) -> None:
        """Count a request, and the one for robots.txt that the first to a host brings along."""
        cost = self._cost(url)
        self.requests_left -= cost
        self._site_requests[site_of(url)] += cost
        self._origins.add(urlsplit(url)[:2])
        self._requested.add(canonicalize_url(url))

    def add_page(self, url: str, score: float, links: Mapping[str, float]) -> None:
        """`links` gives the affinity of each link's anchor, from 0 to 1."""
        self._scores[url] = score
        # Among equals, links to other sites come first: a site's own are mostly navigation.
        site = site_of(url)
        ranked = sorted(links, key=lambda link: (-links[link], site_of(link) == site))
        self._push(Source(url, [(links[link], link) for link in reversed(ranked)]))

    def next_steps(self, most: int) -> list[Step]:
        """The links to fetch now, none at the end. `finish` each before asking again."""
        steps: list[Step] = []
        floor = 0.0
        while self._queue and len(steps) < most and -self._queue[0][0] >= floor:
            priority, _, source = heappop(self._queue)
            url = source.links.pop()[1]
            if self._may_request(url):
                self.charge(url)
                steps.append(Step(url, source))
                floor = max(floor, -priority * NEARLY_AS_GOOD)
            elif self.requests_left > 0:
                self._push(source)
        return steps

    def finish(self, step: Step, *, moved_to: str | None = None) -> None:
        """Call it after `add_page`, if the step led to a page."""
        if moved_to:
            step.source.links.append((1.0, moved_to))
        else:
            step.source.tried.append(step.url if step.url in self._scores else None)
        self._push(step.source)

    def rescore(self, scores: Mapping[str, float]) -> None:
        """Take new scores for the pages, between steps."""
        self._scores.update(scores)
        self._queue = [(-self._priority(entry[2]), *entry[1:]) for entry in self._queue]
        heapify(self._queue)

    def _push(self, source: Source) -> None:
        if source.links:
            self._pushes += 1
            heappush(self._queue, (-self._priority(source), self._pushes, source))

    def _priority(self, source: Source) -> float:
        outcomes = [self._scores[url] if url else 0.0 for url in (source.url, *source.tried)]
        promise = sum(outcomes) / len(outcomes)
        return (promise + LEAST_PROMISE) * (1 + ANCHOR_BOOST * source.links[-1][0])

    def _may_request(self, url: str) -> bool:
        return (
            self._site_requests[site_of(url)] < self._site_budget
            and self._cost(url) <= self.requests_left
            and canonicalize_url(url) not in self._requested
        )

    def _cost(self, url: str) -> int:
        return 1 if urlsplit(url)[:2] in self._origins else 2


def fair_list(ranked_urls: Iterable[str], count: int) -> list[str]:
    """The first `count`, skipping those of a site that has had its share."""
    taken: Counter[str] = Counter()
    chosen = []
    for url in ranked_urls:
        taken[site_of(url)] += 1
        if taken[site_of(url)] <= ceil(count * SITE_SHARE):
            chosen.append(url)
    return chosen[:count]


def site_of(url: str) -> str:
    """The registered domain, so that subdomains share one budget; else the host."""
    return _registered_domain(urlsplit(url).netloc.lower())


@lru_cache(10_000)
def _registered_domain(host: str) -> str:
    domain: str = _public_suffixes()(host).top_domain_under_public_suffix
    return domain or host


@cache
def _public_suffixes() -> Any:
    from tldextract import TLDExtract

    # The list that comes with the library: fetching a newer one would be a request of its own.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
