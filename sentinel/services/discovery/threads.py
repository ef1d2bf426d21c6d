"""Learning which of a forum's links lead to threads, by fetching a sample of the likeliest."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import mean

from sentinel.errors import SiteTrouble
from sentinel.extract.html.document import Document
from sentinel.model.extracted import ExtractedPost
from sentinel.model.template import Template
from sentinel.services.discovery.previews import find_fuller_view
from sentinel.services.discovery.sample import Sample, Step
from sentinel.services.discovery.thread_sample import FIRST_SAMPLE, FULL_SAMPLE, ThreadSample
from sentinel.services.parsing.listing_rows import are_listing_rows
from sentinel.services.parsing.listings import listed_threads
from sentinel.services.parsing.outcomes import refusal, walled, whole_answer
from sentinel.strategy.candidates import (
    MAX_GROUP,
    CandidatePattern,
    may_be_content,
    rank_candidates,
    rate,
)
from sentinel.strategy.induction import induce, without_extras
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import clean_url, names_id

logger = logging.getLogger(__name__)

MAX_CANDIDATES = 10
MANY_TITLES = 20
LOWEST_WORTH = 0.1


@dataclass(slots=True)
class Confirmed:
    pattern: UrlPattern
    pages: dict[str, Document]
    template: Template
    # The share of its posts' authors and dates that were found. A site's other pages have few.
    bylines: float


class ThreadFinder(ThreadSample):
    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self._tried: list[CandidatePattern] = []
        self._confirmed: list[Confirmed] = []

    def find(self) -> Step[CandidatePattern | None]:
        """Sample the likeliest patterns until one convinces. A page that is no thread adds its
        links to the evidence, so a board leads to its threads.
        """
        for _ in range(MAX_CANDIDATES):
            if (candidate := self._next_to_try()) is None:
                break
            self._tried.append(candidate)
            confirmed = yield from self._confirm(candidate)
            logger.debug("Threads at %s: %s", candidate.pattern, bool(confirmed))
            if confirmed:
                self._confirmed.append(confirmed)
        if (best := self._best()) is None:
            return None
        self.pages, self.template = best.pages, best.template
        return self._rate(best.pattern)

    def find_whole_threads(
        self, candidate: CandidatePattern | None
    ) -> Step[CandidatePattern | None]:
        """The threads behind the confirmed pages, or behind the start page, if these only show
        parts of threads.
        """
        start = self.sample.document(self.sample.site.url)
        pages = self.pages or ({self.sample.site.url: start} if start else {})
        if self.options.pattern or not (texts := self._texts(pages)):
            return None
        pattern = candidate.pattern if candidate else None
        fuller = yield from find_fuller_view(self.sample, pattern, texts, self._texts)
        if fuller is None:
            return None
        previews = [url for url, found in texts.items() if len(found) > 1]
        self.sample.consult(previews)
        if pattern and not previews:
            self.sample.post_patterns.append(pattern)
        whole = rate(fuller, self.sample.evidence(), exact=False)
        found = yield from self._fetch(self._addresses(whole)[:FULL_SAMPLE])
        if (template := self.learn_template(found.values())) is None:
            return None
        self.pages, self.template = found, template
        return whole

    def widen(self, candidate: CandidatePattern) -> CandidatePattern | None:
        """The pattern in the light of more listings, which may show that a part of it is a
        board's name; None if they show that it was chance.
        """
        best = self._rate(candidate.pattern)
        if self.options.pattern:
            return best
        place = Counter(link.place for link in best.links.values()).most_common(1)[0][0]
        titles = {a.url for a in self.sample.evidence() if a.place == place and may_be_content(a)}

        def fitting(pattern: UrlPattern) -> int:
            return sum(pattern.match(url) is not None for url in titles)

        parameters = best.pattern.text.count("=")
        for other in dict.fromkeys(c.pattern for c in (*self._ranked(), *self._tried)):
            for wider in map(self._rate, (without_extras(other), other)):
                alike = wider.pattern.text.count("=") == parameters and best.fits(wider.pattern)
                # It must gain titles, and not only boards and menus.
                gained = fitting(wider.pattern) - fitting(best.pattern) if alike else 0
                # Scores count each ID once, so they miss boards that reuse each other's IDs.
                new_ids = len(wider.links) - len(best.links)
                reuses_ids = 2 * (gained - new_ids) > len(best.links)
                if gained > 0 and (wider.score > best.score or reuses_ids):
                    best = wider
        if 3 * fitting(best.pattern) > len(titles):
            return best
        if not any(len(self.posts(doc)) > 1 for doc in self.pages.values()):
            return None
        # Its links may be a few odd ones among titles, whose own pattern fits boards too.
        loose = induce(sorted(titles)[:MAX_GROUP]) if len(titles) >= FULL_SAMPLE else None
        if len(best.links) < MANY_TITLES and loose and all(map(loose.match, self.pages)):
            return self._rate(loose)
        fewest = FULL_SAMPLE if best.pattern.numeric else MANY_TITLES
        return best if len(best.links) >= fewest else None

    def check_for_wall(self) -> None:
        """A forum that shows its boards but none of its threads is not one without a pattern."""
        for best in self._ranked()[:1]:
            answers = filter(None, map(self.sample.responses.get, self._addresses(best)))
            refused = [refusal(fetched) for fetched in answers]
            walls = [outcome for outcome in refused if outcome and outcome.status != "missing"]
            if len(walls) == len(refused) > 1:
                raise SiteTrouble(walls[0].trouble.health, f"its threads: {walls[0].detail}")
            self._check_for_notice(self._addresses(best))

    def _check_for_notice(self, urls: Iterable[str]) -> None:
        pages = ((self.sample.responses.get(url), self.sample.document(url)) for url in urls)
        answers = [
            whole_answer(got, doc) for got, doc in pages if got and doc and got.status == 200
        ]
        if len(answers) >= FIRST_SAMPLE and len({answer.key for answer in answers}) == 1:
            raise SiteTrouble("blocked", f"its pages show {walled(answers[0]).detail}")

    def _best(self) -> Confirmed | None:
        return max(self._confirmed, key=self._worth, default=None)

    def _worth(self, one: Confirmed) -> float:
        return self._rate(one.pattern).score * (LOWEST_WORTH + one.bylines) ** 2

    def _next_to_try(self) -> CandidatePattern | None:
        untried = [c for c in self._ranked() if not any(_repeats(c, old) for old in self._tried)]
        if (best := self._best()) and (known := self._rate(best.pattern)).is_convincing:
            untried = [c for c in untried if c.score > known.score and not _same(c, known)]
        elif len(self.sample.consulted) == 1:
            # A start page's links into pages are to its boards' last posts; boards come first.
            untried.sort(key=lambda c: all(link.has_fragment for link in c.links.values()))
        return next(iter(untried), None)

    def _ranked(self) -> list[CandidatePattern]:
        forced = self.options.pattern and self._rate(url_pattern(self.options.pattern))
        return [forced] if forced and forced.links else rank_candidates(self.sample.evidence())

    def _rate(self, pattern: UrlPattern) -> CandidatePattern:
        links = self.sample.evidence()
        if not (pattern.numeric or self.options.pattern):
            links = list(filter(may_be_content, links))
        return rate(pattern, links, exact=False)

    def _confirm(self, candidate: CandidatePattern) -> Step[Confirmed | None]:
        forced = candidate.pattern.text == self.options.pattern
        simple = candidate.pattern if forced else without_extras(candidate.pattern)
        for pattern in dict.fromkeys([simple, candidate.pattern]):
            variant = self._rate(pattern)
            pages = yield from self._fetch(self._addresses(variant)[:FIRST_SAMPLE])
            if len(pages) < FIRST_SAMPLE:
                pages = yield from self._fetch(self._addresses(variant)[: 2 * FIRST_SAMPLE])
            template = (
                self.learn_template(pages.values()) if forced or not self.options.pattern else None
            )
            posts = {url: self.posts(doc, template) for url, doc in pages.items() if template}
            is_bare = all(len(found) < 2 for found in posts.values())
            if is_bare and pages and not self.options.pattern and not _has_listing(pages):
                # The first few may be announcements, or threads that nobody has answered.
                pages |= yield from self._fetch(self._most_answered(variant))
                template = self.learn_template(pages.values())
                posts = {url: self.posts(doc, template) for url, doc in pages.items() if template}
            if template and not forced and self._are_listings(pages, posts, template):
                posts = {}
            # Rules and profiles can pass for threads of one post.
            has_replies = any(len(found) > 1 for found in posts.values())
            if forced or variant.is_convincing or has_replies:
                threads = {url: pages[url] for url, found in posts.items() if found}
            else:
                threads = {}
            others = [url for url in pages if url not in threads]
            # Pages with few bylines may be boards after all.
            is_doubtful = threads and _bylines(posts.values()) < 0.5
            self.sample.consult(pages if is_doubtful else others)
            if template and threads:
                too_wide = any(self._lists_more(url, pattern) for url in others)
                if forced or not (too_wide or self._names_posts(pattern, threads, template)):
                    return Confirmed(pattern, threads, template, _bylines(posts.values()))
        return None

    def _are_listings(
        self,
        pages: Mapping[str, Document],
        posts: Mapping[str, list[ExtractedPost]],
        template: Template,
    ) -> bool:
        authors = {post.author or "" for found in posts.values() for post in found}
        listings = sum(are_listing_rows(doc, template, authors) for doc in pages.values())
        return 2 * listings > sum(len(found) > 1 for found in posts.values())

    def _lists_more(self, url: str, pattern: UrlPattern) -> bool:
        """Whether a page that fits the pattern is a listing, so that the pattern fits too much."""
        on_start = {link.url for link in self.sample.links(self.sample.site.url)}
        own = {link.url for link in self.sample.links(url)} - on_start
        return sum(pattern.match(link) is not None for link in own) > FIRST_SAMPLE

    def _names_posts(
        self, pattern: UrlPattern, pages: dict[str, Document], template: Template
    ) -> bool:
        """Whether the pattern's IDs are those of replies, and so not of threads."""
        named = 0
        for url, doc in pages.items():
            key = pattern.id_in(url) or ""
            replies = {post.source_id for post in self.posts(doc, template)[1:]}
            # A post's link may also redirect to its thread, whose address lacks the post's ID.
            named += key in replies or not names_id(clean_url(doc.url), key)
        return 2 * named > len(pages)


def _bylines(pages: Iterable[list[ExtractedPost]]) -> float:
    return mean(bool(field) for posts in pages for p in posts for field in (p.author, p.posted_at))


def _has_listing(pages: Mapping[str, Document]) -> bool:
    return any(map(listed_threads, pages.values()))


def _repeats(candidate: CandidatePattern, tried: CandidatePattern) -> bool:
    """A pattern may have failed only for its few examples or, without a number, its width."""
    if len(tried.links) < min(FIRST_SAMPLE, len(candidate.links)):
        return False
    if tried.pattern.numeric:
        grown = candidate.is_convincing and not tried.is_convincing
        return candidate.fits(tried.pattern, exact=True) and not grown
    return candidate.pattern.text == tried.pattern.text


def _same(candidate: CandidatePattern, known: CandidatePattern) -> bool:
    """Of two patterns for the same links, one that finds a number in them is the better."""
    return candidate.fits(known.pattern) and known.pattern.numeric >= candidate.pattern.numeric
