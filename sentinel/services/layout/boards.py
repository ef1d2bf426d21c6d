"""Learning which of a forum's links lead to listings."""

from collections.abc import Collection, Iterator
from urllib.parse import urljoin

from sentinel.model.layout import Layout
from sentinel.model.visit import Anchor
from sentinel.services.layout.sample import Sample, Step
from sentinel.strategy.candidates import Candidate, may_be_content, rank_candidates
from sentinel.strategy.induction import without_extras
from sentinel.strategy.paging import is_pager_link
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import local_part

MAX_CANDIDATES = 8
SAMPLE = 3
MAX_LONE_LINKS = 6


def find_listings(
    sample: Sample, layout: Layout, seen: list[str], threads: Collection[str]
) -> Step[None]:
    """Set the layout's listing patterns and lone listings, and add their pages to `seen`."""
    thread_pattern = url_pattern(layout.pattern or "")
    start = sample.site.url
    accepted: list[UrlPattern] = []
    tried: list[UrlPattern] = []

    def listed(url: str) -> set[str]:
        return {key for anchor in sample.links(url) if (key := thread_pattern.id_in(anchor.url))}

    # A box of latest threads on every page makes none of them a listing.
    everywhere = set.intersection(listed(start), *map(listed, threads))

    def lists_threads(url: str) -> bool:
        return bool(listed(url) - everywhere) and not is_thread(url)

    def is_thread(url: str) -> bool:
        fetched = sample.responses.get(url)
        return fetched is not None and thread_pattern.match(fetched.url) is not None

    def unexplained() -> Iterator[Anchor]:
        for url in seen:
            for anchor in sample.links(url) if url == start or lists_threads(url) else ():
                known = any(pattern.match(anchor.url) for pattern in (thread_pattern, *accepted))
                if not (known or anchor.has_fragment or is_pager_link(anchor)):
                    yield anchor

    def adds_boards(url: str) -> bool:
        known = {anchor.url for anchor in sample.links(start)}
        links = (anchor.url for anchor in sample.links(url) if anchor.url not in known)
        return any(pattern.match(link, exact=True) for link in links for pattern in accepted)

    for _ in range(MAX_CANDIDATES):
        candidates = [c for c in rank_candidates(unexplained()) if c.pattern not in tried]
        if not candidates:
            break
        best = max(candidates, key=lambda c: (_was_sampled(sample, c), len(c.links)))
        tried.append(best.pattern)
        pattern = without_extras(best.pattern)
        urls = _urls(best, pattern)
        urls.sort(key=lambda url: url not in sample.responses)
        pages = yield from sample.fetch(urls[: 1 if accepted else SAMPLE])
        if any(lists_threads(url) or adds_boards(url) for url in pages):
            accepted.append(pattern)
            seen += [url for url in pages if url not in seen]
    layout.listing_patterns = [pattern.text for pattern in accepted]
    # Pages that were sampled on the way to the threads, or all there is to try.
    lone = [
        anchor.url for anchor in unexplained() if may_be_content(anchor) and anchor.url != start
    ]
    sampled = [url for url in lone if url in seen]
    if not accepted and len(listed(start) - everywhere) < SAMPLE * 2:
        sampled += yield from sample.fetch(list(dict.fromkeys(lone))[:MAX_LONE_LINKS])
    layout.lone_listings = [
        local_part(url)
        for url in dict.fromkeys(sampled)
        if listed(url) - listed(start) or adds_boards(url)
    ]
    # Category pages, which lead only to boards, lie between the start page and those.
    for candidate in rank_candidates(unexplained()):
        if any(url in seen and adds_boards(url) for url in _urls(candidate, candidate.pattern)):
            layout.listing_patterns.append(candidate.pattern.text)


def _urls(candidate: Candidate, pattern: UrlPattern) -> list[str]:
    links = (anchor.url for anchor in candidate.links.values())
    return [urljoin(url, pattern.fill(pattern.match(url) or {})) for url in links]


def _was_sampled(sample: Sample, candidate: Candidate) -> bool:
    return any(anchor.url in sample.responses for anchor in candidate.links.values())
