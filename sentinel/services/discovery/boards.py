"""Learning which of a forum's links lead to listings."""

from collections.abc import Collection, Iterator

from sentinel.model.layout import ForumStructure
from sentinel.model.visit import Anchor
from sentinel.services.discovery.sample import Sample, Step
from sentinel.strategy.candidates import CandidatePattern, may_be_content, rank_candidates
from sentinel.strategy.induction import without_extras
from sentinel.strategy.paging import is_pager_link, next_page
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.urls import base_path, local_part

MAX_CANDIDATES = 8
PAGES_PER_CANDIDATE = 3
MAX_LONE_LINKS = 6


class BoardFinder:
    """A listing is a page that names threads, or boards, which other pages do not."""

    def __init__(
        self, sample: Sample, pattern: UrlPattern, threads: Collection[str], authors: set[str]
    ) -> None:
        self.sample = sample
        self.start = sample.site.url
        self.thread_pattern = pattern
        self.authors = authors
        self.patterns: list[UrlPattern] = []
        # A box of latest threads on every page makes none of them a listing.
        self._everywhere = set.intersection(self._listed(self.start), *map(self._listed, threads))

    def find(self, layout: ForumStructure) -> Step[None]:
        """Set the layout's listing patterns and lone listings."""
        tried: list[UrlPattern] = []
        while len(tried) < MAX_CANDIDATES:
            untried = [c for c in self._candidates() if c.pattern not in tried]
            if not untried:
                break
            best = max(untried, key=self._promise)
            tried.append(best.pattern)
            yield from self._try(best)
        # A category's page shows as one only once its boards' pattern is known.
        for candidate in self._candidates():
            if any(map(self._adds_boards, candidate.addresses(candidate.pattern))):
                self.patterns.append(candidate.pattern)
        layout.listing_patterns = [pattern.text for pattern in self.patterns]
        own_threads = self._listed(self.start) - self._everywhere
        layout.starts_at_board = len(own_threads) > len(self._boards(self.start))
        layout.lone_listings = yield from self._lone_listings()

    def _try(self, candidate: CandidatePattern) -> Step[None]:
        pattern = without_extras(candidate.pattern)
        urls = sorted(
            candidate.addresses(pattern), key=lambda url: url not in self.sample.responses
        )
        pages = yield from self.sample.fetch(urls[: 1 if self.patterns else PAGES_PER_CANDIDATE])
        # A switch of the view or the order leads back to a page that is known.
        own = [url for url, doc in pages.items() if pattern.match(doc.url) or len(urls) > 1]
        if any(self._lists_threads(url) or self._adds_boards(url) for url in own):
            self.patterns.append(pattern)
            self.sample.consult(pages)

    def _lone_listings(self) -> Step[list[str]]:
        links = dict.fromkeys(link.url for link in self._unexplained() if may_be_content(link))
        if not self.patterns and len(self._listed(self.start) - self._everywhere) < MAX_LONE_LINKS:
            yield from self.sample.fetch(list(links)[:MAX_LONE_LINKS])
        on_start = self._listed(self.start)
        # Beside boards, such a page is a portal or a list of recent posts.
        return [
            local_part(url)
            for url in links
            if self._adds_boards(url) or (not self.patterns and self._listed(url) - on_start)
        ]

    def _candidates(self) -> Iterator[CandidatePattern]:
        for candidate in rank_candidates(self._unexplained()):
            members = len(self.authors & {link.text for link in candidate.links.values()}) > 1
            # Beside numbered boards, pages that go by name are tools such as "recent posts".
            tools = not candidate.pattern.numeric and any(known.numeric for known in self.patterns)
            if not (members or tools or (self.patterns and self._is_loose(candidate))):
                yield candidate

    def _promise(self, candidate: CandidatePattern) -> tuple[bool, bool, int]:
        sampled = any(link.url in self.sample.responses for link in candidate.links.values())
        return not self._is_loose(candidate), sampled, len(candidate.links)

    def _is_loose(self, candidate: CandidatePattern) -> bool:
        return candidate.pattern.fits_anything(base_path(self.start))

    def _unexplained(self) -> Iterator[Anchor]:
        """The links of the start page and the listings that no known pattern fits."""
        known = [self.thread_pattern, *self.patterns, *self.sample.post_patterns]
        for url in self.sample.consulted:
            if url == self.start or self._lists_threads(url) or self._adds_boards(url):
                links = self.sample.links(url)
                following = next_page(url, 1, links)
                explained = {self.start, following and following.url}
                for link in links:
                    plain = not (link.has_fragment or is_pager_link(link) or link.url in explained)
                    if plain and not any(pattern.match(link.url) for pattern in known):
                        yield link

    def _listed(self, url: str) -> set[str]:
        ids = (self.thread_pattern.id_in(link.url) for link in self.sample.links(url))
        return set(filter(None, ids))

    def _lists_threads(self, url: str) -> bool:
        doc = self.sample.document(url)
        is_thread = doc is not None and self.thread_pattern.match(doc.url) is not None
        return not is_thread and bool(self._listed(url) - self._everywhere)

    def _adds_boards(self, url: str) -> bool:
        return not self._boards(url) <= self._boards(self.start)

    def _boards(self, url: str) -> set[str]:
        return {
            pattern.fill(values)
            for link in self.sample.links(url)
            for pattern in self.patterns
            if (values := pattern.match(link.url, exact=True))
        }
