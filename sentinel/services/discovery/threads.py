"""Learning which of a forum's links lead to threads, by fetching a sample of the likeliest."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sentinel.errors import SiteTrouble
from sentinel.extract.html.document import Document
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.noise import count_possible_noise, noise_selector
from sentinel.extract.posts.read import extract_posts
from sentinel.model.extracted import ExtractedPost
from sentinel.model.layout import Paging
from sentinel.model.template import Template
from sentinel.services.discovery.previews import are_listing_rows, find_fuller_view
from sentinel.services.discovery.sample import Sample, Step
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
from sentinel.strategy.paging import next_page
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import clean_url, names_id

logger = logging.getLogger(__name__)

MAX_CANDIDATES = 10
FIRST_SAMPLE = 3
FULL_SAMPLE = 7
MANY_TITLES = 20


@dataclass(slots=True)
class Confirmed:
    pattern: UrlPattern
    pages: dict[str, Document]
    template: Template


class ThreadFinder:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.options = sample.site.options
        # The sampled pages of the confirmed pattern, and what they have in common.
        self.pages: dict[str, Document] = {}
        self.template: Template | None = None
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
        self.sample.parts_of_threads |= texts.keys() - previews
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
        if best.is_convincing and len(best.links) >= MANY_TITLES:
            return best
        # Its links were a few odd ones among titles, whose own pattern may fit boards too.
        loose = induce(sorted(titles)[:MAX_GROUP]) if len(titles) >= FULL_SAMPLE else None
        return self._rate(loose) if loose and all(map(loose.match, self.pages)) else None

    def study(self, candidate: CandidatePattern, misread: Iterable[str]) -> Step[Paging | None]:
        """Learn the template from more threads and a second page, and give the paging."""
        self.pages |= yield from self._fetch([*misread, *self._addresses(candidate)[:FULL_SAMPLE]])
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
        old = self.sample.site.layout
        templates = [self.learn_template(self.pages.values()) or self.template]
        # Badly read pages may be no threads at all, and then teach a worse template.
        if old and old.misread:
            templates.insert(0, old.template)
        self.template = (
            max(templates, key=self._fields_read) if len(templates) > 1 else templates[0]
        )
        yield from self._find_noise()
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
            self._check_for_notice(self._addresses(best))

    def _check_for_notice(self, urls: Iterable[str]) -> None:
        pages = ((self.sample.responses.get(url), self.sample.document(url)) for url in urls)
        answers = [
            whole_answer(got, doc) for got, doc in pages if got and doc and got.status == 200
        ]
        if len(answers) >= FIRST_SAMPLE and len({answer.key for answer in answers}) == 1:
            raise SiteTrouble("blocked", f"its pages show {walled(answers[0]).detail}")

    def _find_noise(self) -> Step[None]:
        """Fetch the page with the most styled text again, and see which of it is random."""
        if (template := self.template) is None or not self.pages:
            return
        counts = {url: count_possible_noise(doc, template) for url, doc in self.pages.items()}
        url = max(counts, key=counts.__getitem__)
        if counts[url] > 1:
            # The fragment is never sent; it keeps the two responses apart in the sample.
            for again in (yield from self._fetch([f"{url}#again"])).values():
                template.noise = noise_selector(self.pages[url], again, template)

    def _fields_read(self, template: Template | None) -> int:
        posts = (post for doc in self.pages.values() for post in self.posts(doc, template))
        return sum(1 + bool(post.author) + bool(post.posted_at) for post in posts)

    def _texts(self, pages: Mapping[str, Document]) -> dict[str, set[str]]:
        template = self.template if pages is self.pages else self.learn_template(pages.values())
        found = ((url, self.posts(doc, template)) for url, doc in pages.items() if template)
        return {url: {post.text for post in posts} for url, posts in found if posts}

    def _best(self) -> Confirmed | None:
        return max(self._confirmed, key=lambda one: self._rate(one.pattern).score, default=None)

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
            if template is None and variant.is_convincing and not self._rules_out(pages):
                # The first few may be announcements without replies.
                pages = yield from self._fetch(self._addresses(variant)[: 3 * FIRST_SAMPLE])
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
            self.sample.consult(others)
            if template and threads:
                too_wide = any(self._lists_more(url, pattern) for url in others)
                if forced or not (too_wide or self._names_posts(pattern, threads, template)):
                    return Confirmed(pattern, threads, template)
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

    def _fetch(self, urls: Iterable[str]) -> Step[dict[str, Document]]:
        pages = yield from self.sample.fetch(urls)
        answers = ((url, self.sample.responses[url]) for url in pages)
        return {url: pages[url] for url, fetched in answers if fetched and not refusal(fetched)}

    def _addresses(self, candidate: CandidatePattern) -> list[str]:
        """Long threads, which have the most links, in turn with short ones: a template must fit
        both a full page and a single post.
        """
        pattern = candidate.pattern
        mentions = Counter(pattern.id_in(link.url) for link in self.sample.evidence())
        urls = sorted(candidate.addresses(pattern), key=lambda url: -mentions[pattern.id_in(url)])
        return list(
            dict.fromkeys(url for pair in zip(urls, urls[::-1], strict=True) for url in pair)
        )

    def _rules_out(self, pages: Mapping[str, Document]) -> bool:
        """Whether there is no such page, or one is a listing."""
        return not pages or bool(self.options.pattern) or any(map(listed_threads, pages.values()))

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
