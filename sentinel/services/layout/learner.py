"""Learning a forum from a small sample of its pages. The caller does the fetching."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from urllib.parse import urljoin

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import offers_logout
from sentinel.extract.document import Document
from sentinel.extract.learning import learn_template
from sentinel.extract.posts import extract_posts
from sentinel.model.layout import Layout, Paging
from sentinel.model.sites import Site
from sentinel.model.template import Template
from sentinel.model.visit import Anchor
from sentinel.services.layout.boards import find_listings
from sentinel.services.layout.ids import choose_strategy
from sentinel.services.layout.sample import Sample, Step
from sentinel.services.visits.outcomes import refusal
from sentinel.strategy.candidates import Candidate, may_be_content, rank_candidates, rate
from sentinel.strategy.induction import without_extras
from sentinel.strategy.paging import next_page
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import base_path, clean_url, local_part

MAX_CANDIDATES = 8
FIRST_SAMPLE = 3
THREAD_SAMPLE = 7
LONE_LINKS = 8
FORUM_WORDS = re.compile(
    r"forum|board|bbs|communit|discuss|topics|论坛|論壇|社区|掲示板", re.IGNORECASE
)


class Learner:
    """Call `wanted`, put each response into `sample.responses`, and repeat until none is wanted."""

    def __init__(self, site: Site, *, has_login: bool = False) -> None:
        self.site = site
        self.sample = Sample(site)
        self.layout = Layout(strategy="bfs")
        # The sampled pages of the confirmed thread pattern.
        self.threads: dict[str, Document] = {}
        self._has_login = has_login
        # The sampled pages whose links are evidence.
        self._seen: list[str] = [site.url]
        self._steps = self._learn()

    def wanted(self) -> list[str]:
        return next(self._steps, [])

    @property
    def now(self) -> datetime:
        start = self.sample.responses[self.site.url]
        assert start
        return start.date

    def _learn(self) -> Step[None]:
        options = self.site.options
        start = (yield from self.sample.fetch([self.site.url])).get(self.site.url)
        self._check_start()
        if options.strategy == "bfs" and start:
            self.layout.template = self._template([start])
            return
        candidate = yield from self._find_threads()
        if candidate is None and (yield from self._explore()):
            candidate = yield from self._find_threads()
        if candidate is None:
            self._check_for_wall()
            self.layout.template = self._template([]) if options.selectors else None
            return
        layout = self.layout
        layout.pattern = candidate.pattern.text
        layout.origin = urljoin(next(iter(candidate.links.values())).url, "/")
        layout.logged_in = self._has_login and all(
            offers_logout(fetched.text or "")
            for url in (self.site.url, *self.threads)
            if (fetched := self.sample.responses[url])
        )
        yield from find_listings(self.sample, layout, self._seen, self.threads)
        candidate = self._widen(candidate)
        layout.pattern = candidate.pattern.text
        if not options.pattern and not self._explains_listings(candidate):
            self.layout = Layout(strategy="bfs", template=layout.template)
            return
        yield from self._sample_threads(candidate, THREAD_SAMPLE)
        layout.paging = yield from self._learn_paging(candidate.pattern)
        layout.template = self._template(self.threads.values()) or layout.template
        yield from choose_strategy(self.sample, layout, candidate, self.threads, self.now)

    def _check_start(self) -> None:
        fetched = self.sample.responses[self.site.url]
        if fetched and (refused := refusal(fetched)):
            health = "outage" if refused.status == "missing" else refused.trouble.health
            raise SiteTrouble(health, f"{self.site.url}: {refused.detail}")

    def _check_for_wall(self) -> None:
        """A forum that shows its boards but none of its threads is not one without a pattern."""
        best = next(iter(self._candidates()), None)
        answers = (self.sample.responses.get(url) for url in (self._urls(best) if best else ()))
        refused = [refusal(fetched) for fetched in answers if fetched]
        if len(refused) > 1 and all(r and r.status != "missing" for r in refused) and refused[0]:
            raise SiteTrouble(refused[0].trouble.health, f"its threads: {refused[0].detail}")

    def _links(self) -> list[Anchor]:
        links = [anchor for url in self._seen for anchor in self.sample.links(url)]
        # Two forums may share a host; but the start page may also be one board of a forum.
        folder = base_path(self.site.url) + "/"
        inside = [anchor for anchor in links if local_part(anchor.url).startswith(folder)]
        return inside if 2 * len(inside) > len(links) else links

    def _candidates(self) -> list[Candidate]:
        candidates = rank_candidates(self._links())
        if forced := self.site.options.pattern:
            wanted = rate(url_pattern(forced), self._links(), exact=False)
            return [wanted] if wanted.links else candidates
        return candidates

    def _find_threads(self) -> Step[Candidate | None]:
        """Sample the likeliest pattern. If it is not threads, its pages show better ones."""
        forced = self.site.options.pattern
        tried: list[UrlPattern] = []
        confirmed: Candidate | None = None
        for _ in range(MAX_CANDIDATES):
            ranked = self._candidates()
            if confirmed:
                known = rate(confirmed.pattern, self._links(), exact=False)
                ranked = [
                    c for c in ranked if c.score > known.score and not _covers(known.pattern, c)
                ]
            untried = [
                c for c in ranked if not any(_covers(pattern, c, exact=True) for pattern in tried)
            ]
            # Links into pages are mostly to a board's last post; boards come first.
            untried.sort(key=lambda c: len(self._seen) == 1 and _points_at_posts(c))
            if not untried:
                break
            tried.append(untried[0].pattern)
            if found := (yield from self._confirm(untried[0], forced)):
                confirmed = found
        return confirmed

    def _confirm(self, candidate: Candidate, forced: str | None) -> Step[Candidate | None]:
        is_forced = candidate.pattern.text == forced
        simple = candidate.pattern if is_forced else without_extras(candidate.pattern)
        for pattern in dict.fromkeys([simple, candidate.pattern]):
            variant = rate(pattern, self._links(), exact=False)
            pages = yield from self.sample.fetch(self._urls(variant)[:FIRST_SAMPLE])
            if len(pages) < FIRST_SAMPLE or any(map(self._is_refused, pages)):
                pages = yield from self.sample.fetch(self._urls(variant)[: 2 * FIRST_SAMPLE])
            pages = {url: doc for url, doc in pages.items() if not self._is_refused(url)}
            template = (
                self._template(pages.values()) if pages and (is_forced or not forced) else None
            )
            threads = {
                url: doc
                for url, doc in pages.items()
                if template and extract_posts(doc, self.now, None, template)
            }
            others = [url for url in pages if url not in threads]
            mixed = any(self._lists_more(url, pattern) for url in others)
            self._seen += [url for url in others if url not in self._seen]
            if (
                template
                and threads
                and (is_forced or not (mixed or self._names_posts(pattern, threads, template)))
            ):
                self.threads, self.layout.template = threads, template
                return variant
        return None

    def _lists_more(self, url: str, pattern: UrlPattern) -> bool:
        """Whether a page that fits the pattern is a listing, so that the pattern fits too much."""
        on_start = {anchor.url for anchor in self.sample.links(self.site.url)}
        own = {anchor.url for anchor in self.sample.links(url)} - on_start
        return sum(pattern.match(link) is not None for link in own) > FIRST_SAMPLE

    def _is_refused(self, url: str) -> bool:
        fetched = self.sample.responses[url]
        return fetched is None or refusal(fetched) is not None

    def _urls(self, candidate: Candidate) -> list[str]:
        """The candidate's pages. The most linked come first, as long threads are."""
        pattern = candidate.pattern
        mentions = Counter(pattern.id_in(anchor.url) for anchor in self._links())
        ids = sorted(candidate.links, key=lambda key: -mentions[key])
        # Alternate with the least linked, since a template must also fit a one-post thread.
        mixed = dict.fromkeys(key for pair in zip(ids, reversed(ids), strict=True) for key in pair)
        links = (candidate.links[key].url for key in mixed)
        return [urljoin(url, pattern.fill(pattern.match(url) or {})) for url in links]

    def _template(self, docs: Iterable[Document]) -> Template | None:
        pages = list(docs)
        given = self.site.options.selectors
        learnt = learn_template(pages, self.now) if pages else None
        if "post" in given:
            template = Template(**{"body": "", **given})  # type: ignore[arg-type]
            template.body = template.body or (learnt.body if learnt else "")
            fits = not pages or any(extract_posts(doc, self.now, None, template) for doc in pages)
            return template if fits else None
        return replace(learnt, **given) if learnt else None  # type: ignore[arg-type]

    def _names_posts(
        self, pattern: UrlPattern, pages: dict[str, Document], template: Template
    ) -> bool:
        """Whether the pattern's IDs are those of replies, and so not of threads."""
        named = 0
        for url, doc in pages.items():
            replies = extract_posts(doc, self.now, None, template)[1:]
            key = pattern.id_in(url) or ""
            # A post's link may also redirect to its thread, whose address lacks the post's ID.
            left = not re.search(rf"(?<!\d){re.escape(key)}(?!\d)", local_part(clean_url(doc.url)))
            named += left or key in {post.source_id for post in replies}
        return 2 * named >= len(pages)

    def _explore(self) -> Step[bool]:
        """Try the start page's single links, for a portal or a forum with one board."""
        links = [
            a
            for a in self.sample.links(self.site.url)
            if may_be_content(a) and a.url not in self._seen
        ]
        links.sort(
            key=lambda anchor: not FORUM_WORDS.search(f"{local_part(anchor.url)} {anchor.text}")
        )
        pages = yield from self.sample.fetch(list(dict.fromkeys(a.url for a in links))[:LONE_LINKS])
        self._seen += pages
        return bool(pages)

    def _widen(self, candidate: Candidate) -> Candidate:
        """More listings may have shown that a part of the pattern is a board's name."""
        best = rate(candidate.pattern, self._links(), exact=False)
        if self.site.options.pattern:
            return best
        for other in self._candidates():
            simple = rate(without_extras(other.pattern), self._links(), exact=False)
            same_ids = all(simple.pattern.id_in(a.url) == key for key, a in best.links.items())
            if same_ids and len(simple.links) > len(best.links) and simple.score > best.score:
                best = simple
        return best

    def _explains_listings(self, candidate: Candidate) -> bool:
        """Whether the pattern fits most titles that stand where its own do, and no listing."""
        place = Counter(anchor.place for anchor in candidate.links.values()).most_common(1)[0][0]
        titles = {a.url for a in self._links() if a.place == place and may_be_content(a)}
        fitting = sum(candidate.pattern.match(url) is not None for url in titles)
        return 3 * fitting > len(titles) and self.layout.pattern not in self.layout.listing_patterns

    def _sample_threads(self, candidate: Candidate, count: int) -> Step[None]:
        pages = yield from self.sample.fetch(self._urls(candidate)[:count])
        self.threads |= {url: doc for url, doc in pages.items() if not self._is_refused(url)}

    def _learn_paging(self, pattern: UrlPattern) -> Step[Paging | None]:
        for url, doc in list(self.threads.items()):
            links = self.sample.links(url)
            following = next_page(clean_url(doc.url), 1, links, thread_id=pattern.id_in(url))
            if following and (second := (yield from self.sample.fetch([following.url]))):
                self.threads |= second
                return following.paging
        return None


def _covers(pattern: UrlPattern, candidate: Candidate, *, exact: bool = False) -> bool:
    """Whether the pattern reads the same IDs in the candidate's links."""
    found = ((key, pattern.match(link.url, exact=exact)) for key, link in candidate.links.items())
    return all(values and values["id"] == key for key, values in found)


def _points_at_posts(candidate: Candidate) -> bool:
    return all(anchor.has_fragment for anchor in candidate.links.values())
