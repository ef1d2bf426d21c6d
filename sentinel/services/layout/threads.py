"""Learning which of a forum's links lead to threads, by fetching a sample of the likeliest."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sentinel.errors import SiteTrouble
from sentinel.extract.document import Document
from sentinel.extract.learning import learn_template
from sentinel.extract.posts import extract_posts
from sentinel.model.extracted import ExtractedPost
from sentinel.model.layout import Paging
from sentinel.model.template import Template
from sentinel.services.layout.sample import Sample, Step
from sentinel.services.visits.outcomes import refusal
from sentinel.strategy.candidates import Candidate, may_be_content, rank_candidates, rate
from sentinel.strategy.induction import without_extras
from sentinel.strategy.paging import next_page
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import clean_url, names_id

MAX_CANDIDATES = 8
FIRST_SAMPLE = 3
FULL_SAMPLE = 7


class ThreadFinder:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.options = sample.site.options
        # The sampled pages of the confirmed pattern, and what they have in common.
        self.pages: dict[str, Document] = {}
        self.template: Template | None = None
        self._tried: list[UrlPattern] = []
        self._confirmed: Candidate | None = None

    def find(self) -> Step[Candidate | None]:
        """Sample the likeliest pattern. If it is not threads, its pages show better ones.

        Called again with more evidence, it tries only what may beat the confirmed pattern.
        """
        tried, confirmed = self._tried, self._confirmed
        for _ in range(MAX_CANDIDATES):
            untried = [c for c in self._ranked() if not any(c.fits(p, exact=True) for p in tried)]
            if confirmed:
                known = self._rate(confirmed.pattern)
                untried = [
                    c for c in untried if c.score > known.score and not c.fits(known.pattern)
                ]
            if not untried:
                break
            if len(self.sample.consulted) == 1:
                # A start page's links into pages are to its boards' last posts; boards come first.
                untried.sort(key=lambda c: all(link.has_fragment for link in c.links.values()))
            tried.append(untried[0].pattern)
            confirmed = (yield from self._confirm(untried[0])) or confirmed
        self._confirmed = confirmed
        return confirmed

    def widen(self, candidate: Candidate) -> Candidate | None:
        """The pattern in the light of more listings, which may show that a part of it is a
        board's name; None if they show that it was chance.
        """
        best = self._rate(candidate.pattern)
        if self.options.pattern:
            return best
        parameters = best.pattern.text.count("=")
        for other in self._ranked():
            for wider in map(self._rate, (without_extras(other.pattern), other.pattern)):
                alike = wider.pattern.text.count("=") == parameters and best.fits(wider.pattern)
                if alike and len(wider.links) > len(best.links) and wider.score > best.score:
                    best = wider
        place = Counter(link.place for link in best.links.values()).most_common(1)[0][0]
        titles = {a.url for a in self.sample.evidence() if a.place == place and may_be_content(a)}
        fitting = sum(best.pattern.match(url) is not None for url in titles)
        return best if 3 * fitting > len(titles) else None

    def study(self, candidate: Candidate) -> Step[Paging | None]:
        """Learn the template from more threads and a second page, and give the paging."""
        self.pages |= yield from self._fetch(self._addresses(candidate)[:FULL_SAMPLE])
        paging = None
        for url, doc in list(self.pages.items()):
            thread_id = candidate.pattern.id_in(url)
            following = next_page(
                clean_url(doc.url), 1, self.sample.links(url), thread_id=thread_id
            )
            if following and (second := (yield from self._fetch([following.url]))):
                self.pages |= second
                paging = following.paging
                break
        self.template = self.learn_template(self.pages.values()) or self.template
        return paging

    def learn_template(self, docs: Iterable[Document]) -> Template | None:
        """What the pages teach, overridden by the operator's selectors."""
        pages = list(docs)
        given: dict[str, Any] = self.options.selectors
        if "post" in given:
            template = Template(**given)
            return (
                template if not pages or any(self.posts(doc, template) for doc in pages) else None
            )
        learnt = learn_template(pages, self.sample.now) if pages else None
        return learnt and replace(learnt, **given)

    def posts(self, doc: Document | None, template: Template | None = None) -> list[ExtractedPost]:
        template = template or self.template
        return (
            extract_posts(doc, self.sample.now, self.options.zone, template)
            if doc and template
            else []
        )

    def check_for_wall(self) -> None:
        """A forum that shows its boards but none of its threads is not one without a pattern."""
        for best in self._ranked()[:1]:
            answers = filter(None, map(self.sample.responses.get, self._addresses(best)))
            refused = [refusal(fetched) for fetched in answers]
            walls = [outcome for outcome in refused if outcome and outcome.status != "missing"]
            if len(walls) == len(refused) > 1:
                raise SiteTrouble(walls[0].trouble.health, f"its threads: {walls[0].detail}")

    def _ranked(self) -> list[Candidate]:
        forced = self.options.pattern and self._rate(url_pattern(self.options.pattern))
        return [forced] if forced and forced.links else rank_candidates(self.sample.evidence())

    def _rate(self, pattern: UrlPattern) -> Candidate:
        return rate(pattern, self.sample.evidence(), exact=False)

    def _confirm(self, candidate: Candidate) -> Step[Candidate | None]:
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
            threads = {
                url: doc for url, doc in pages.items() if template and self.posts(doc, template)
            }
            others = [url for url in pages if url not in threads]
            self.sample.consult(others)
            if template and threads:
                too_wide = any(self._lists_more(url, pattern) for url in others)
                if forced or not (too_wide or self._names_posts(pattern, threads, template)):
                    self.pages, self.template = threads, template
                    return variant
        return None

    def _fetch(self, urls: Iterable[str]) -> Step[dict[str, Document]]:
        pages = yield from self.sample.fetch(urls)
        answers = ((url, self.sample.responses[url]) for url in pages)
        return {url: pages[url] for url, fetched in answers if fetched and not refusal(fetched)}

    def _addresses(self, candidate: Candidate) -> list[str]:
        """Long threads, which have the most links, in turn with short ones: a template must fit
        both a full page and a single post.
        """
        pattern = candidate.pattern
        mentions = Counter(pattern.id_in(link.url) for link in self.sample.evidence())
        urls = sorted(candidate.addresses(pattern), key=lambda url: -mentions[pattern.id_in(url)])
        return list(
            dict.fromkeys(url for pair in zip(urls, urls[::-1], strict=True) for url in pair)
        )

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
