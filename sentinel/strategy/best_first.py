"""Best-first search: which link to follow next, for the most similar pages within a budget.

A link must be fetched to be scored, so its score is guessed: from the pages that have it, from
its anchors, and from how the other links of those pages and the other pages of its site turned out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

# The most that one site gets, of the requests and of the list.
SITE_SHARE = 0.25
# How many times likelier a link is to be followed if the inputs use all of its words.
ANCHOR_BOOST = 3
# A first guess at the scores of a page's links, or a site's pages, counts as this many of them.
GUESS_WEIGHT = 2
# Lets anchors rank the links of pages that have nothing in common with the inputs.
LEAST_SCORE = 0.002
# Links are fetched together only if they promise this share of what the best one does.
NEARLY_AS_GOOD = 0.8
KEPT_LINKS = 1000
KEPT_SOURCES = 5


@dataclass(slots=True)
class ScoreTally:
    """The scores of some pages. A request that led to no page counts as 0."""

    total: float = 0
    count: int = 0

    def add(self, score: float) -> None:
        self.total += score
        self.count += 1

    def expected(self, guess: float) -> float:
        return (self.total + guess * GUESS_WEIGHT) / (self.count + GUESS_WEIGHT) + LEAST_SCORE


@dataclass(slots=True)
class CandidateLink:
    url: str
    site: str
    # The best pages that have the link.
    sources: list[str] = field(default_factory=list)
    affinity: float = 0


class BestFirst:
    def __init__(self, budget: int) -> None:
        self.requests_left = budget
        self._site_budget = ceil(budget * SITE_SHARE)
        self._site_requests: Counter[str] = Counter()
        self._origins: set[tuple[str, str]] = set()
        self._requested: set[str] = set()
        self._waiting: dict[str, CandidateLink] = {}
        self._followed: list[CandidateLink] = []
        self._scores: dict[str, float] = {}
        self.rescore({})

    def charge(self, url: str) -> None:
        """Count a request, and the one for robots.txt that the first to a host brings along."""
        cost = self._cost(url)
        self.requests_left -= cost
        self._site_requests[site_of(url)] += cost
        self._origins.add(urlsplit(url)[:2])
        self._requested.add(_key(url))

    def add_page(self, url: str, score: float, links: Mapping[str, float]) -> None:
        """`links` gives the affinity of each link's anchor, from 0 to 1."""
        self._scores[url] = score
        for target, affinity in links.items():
            self._offer(target, [url], affinity)

    def next_links(self, most: int) -> list[CandidateLink]:
        """The links to fetch now, none at the end. `finish` each before asking again."""
        promises = self._rank()
        chosen: list[CandidateLink] = []
        floor = 0.0
        for key, promise in promises.items():
            if len(chosen) == most or promise < floor:
                break
            link = self._waiting.pop(key)
            if self._may_request(link):
                self.charge(link.url)
                chosen.append(link)
                floor = max(floor, promise * NEARLY_AS_GOOD)
        return chosen

    def finish(self, link: CandidateLink, *, moved_to: str | None = None) -> None:
        """Call it after `add_page`, if the link led to a page."""
        if moved_to:
            self._offer(moved_to, link.sources, 1.0)
        else:
            self._followed.append(link)
            self._count(link)

    def rescore(self, scores: Mapping[str, float]) -> None:
        self._scores.update(scores)
        self._overall = ScoreTally()
        self._by_site: defaultdict[str, ScoreTally] = defaultdict(ScoreTally)
        self._by_source: defaultdict[str, ScoreTally] = defaultdict(ScoreTally)
        for link in self._followed:
            self._count(link)

    def _count(self, link: CandidateLink) -> None:
        sources = (self._by_source[source] for source in link.sources)
        for tally in (self._overall, self._by_site[link.site], *sources):
            tally.add(self._scores.get(link.url, 0))

    def _offer(self, url: str, sources: list[str], affinity: float) -> None:
        if (key := _key(url)) not in self._requested:
            link = self._waiting.setdefault(key, CandidateLink(url, site_of(url)))
            link.affinity = max(link.affinity, affinity)
            link.sources = sorted(
                dict.fromkeys(link.sources + sources), key=lambda source: -self._scores[source]
            )[:KEPT_SOURCES]

    def _rank(self) -> dict[str, float]:
        """Each waiting link's promise, the best first. Those that stand no chance are dropped."""
        promises = {key: self._promise(link) for key, link in self._waiting.items()}
        taken: Counter[str] = Counter()
        kept: dict[str, float] = {}
        for key in sorted(promises, key=promises.__getitem__, reverse=True):
            site = self._waiting[key].site
            taken[site] += 1
            room = min(self._site_budget - self._site_requests[site], KEPT_LINKS * SITE_SHARE)
            if taken[site] <= room and len(kept) < KEPT_LINKS:
                kept[key] = promises[key]
            else:
                del self._waiting[key]
        return kept

    def _promise(self, link: CandidateLink) -> float:
        sources = sum(self._by_source[url].expected(self._scores[url]) for url in link.sources)
        site = self._by_site[link.site].expected(self._overall.expected(0))
        return sources * site * (1 + ANCHOR_BOOST * link.affinity)

    def _may_request(self, link: CandidateLink) -> bool:
        return (
            self._site_requests[link.site] < self._site_budget
            and self._cost(link.url) <= self.requests_left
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


# A site's navigation is met on each of its pages.
_key = lru_cache(10_000)(canonicalize_url)


@lru_cache(10_000)
def _registered_domain(host: str) -> str:
    domain: str = _public_suffixes()(host).top_domain_under_public_suffix
    return domain or host


@cache
def _public_suffixes() -> Any:
    from tldextract import TLDExtract

    # The list that comes with the library: fetching a newer one would be a request of its own.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
