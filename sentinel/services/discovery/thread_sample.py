"""The threads that a forum is learnt from: choosing them, and the template that they teach."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC
from typing import Any

from sentinel.extract.html.document import Document
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.noise import count_possible_noise, noise_selector
from sentinel.extract.posts.read import extract_posts
from sentinel.model.extracted import ExtractedPost
from sentinel.model.layout import Paging
from sentinel.model.template import Template
from sentinel.model.visit import Anchor
from sentinel.services.discovery.sample import Sample, Step
from sentinel.services.parsing.listings import by_pattern, entries, site_links
from sentinel.services.parsing.outcomes import refusal
from sentinel.strategy.candidates import (
    CandidatePattern,
)
from sentinel.strategy.paging import next_page
from sentinel.strategy.shapes import is_safe_to_try
from sentinel.strategy.urls import clean_url

FIRST_SAMPLE = 3
FULL_SAMPLE = 7


class ThreadSample:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.options = sample.site.options
        # The sampled pages of the confirmed pattern, and what they have in common.
        self.pages: dict[str, Document] = {}
        self.template: Template | None = None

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

    def _most_answered(self, candidate: CandidatePattern) -> list[str]:
        """A row's smallest counter is likelier that of replies than of views."""
        replies: dict[str, int] = {}
        find = by_pattern(candidate.pattern)
        for doc in filter(None, map(self.sample.document, self.sample.consulted)):
            links = site_links(doc, self.sample.site.hosts)
            for row in entries("thread", links, lambda a: find(a.url), self.sample.now, UTC):
                if (fewest := min(row.counts, default=0)) and is_safe_to_try(Anchor(row.url, "")):
                    replies[row.url] = fewest
        return sorted(replies, key=replies.__getitem__, reverse=True)[:FIRST_SAMPLE]
