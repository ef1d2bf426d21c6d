"""Learning a forum from a small sample of its pages. The caller does the fetching."""

import re
from urllib.parse import urljoin

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import offers_logout
from sentinel.model.layout import ForumStructure
from sentinel.model.sites import Site
from sentinel.services.discovery.boards import BoardFinder
from sentinel.services.discovery.ids import choose_strategy
from sentinel.services.discovery.sample import Sample, Step
from sentinel.services.discovery.threads import ThreadFinder
from sentinel.services.discovery.time_zone import zone_from_feed
from sentinel.services.parsing.outcomes import refusal
from sentinel.strategy.candidates import CandidatePattern, may_be_content
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.urls import local_part

# Raise it when learning improves so much that stored forums should be learnt again.
LEARNER_VERSION = 2
LONE_LINKS = 8
FORUM_WORDS = re.compile(
    r"forum|board|bbs|communit|discuss|topics|论坛|論壇|社区|掲示板", re.IGNORECASE
)


class StructureLearner:
    """Call `wanted`, put each response into `sample.responses`, and repeat until none is wanted."""

    def __init__(self, site: Site, *, has_login: bool = False) -> None:
        self.site = site
        self.sample = Sample(site)
        self.threads = ThreadFinder(self.sample)
        self.layout = ForumStructure(strategy="bfs")
        self._has_login = has_login
        self._steps = self._learn()

    def wanted(self) -> list[str]:
        return next(self._steps, [])

    def _learn(self) -> Step[None]:
        yield from self._fetch_start()
        if self.site.options.strategy != "bfs":
            candidate = yield from self.threads.find()
            if candidate is None:
                yield from self._explore()
                candidate = yield from self.threads.find()
            if whole := (yield from self.threads.find_whole_threads(candidate)):
                self.layout = yield from self._complete(whole, (yield from self._outline(whole)))
            elif candidate is None:
                self.threads.check_for_wall()
            else:
                self.layout = (yield from self._layout(candidate)) or self.layout
        self.layout.version = LEARNER_VERSION
        if self.layout.strategy == "bfs":
            if self.site.options.strategy in {"ids", "links"}:
                raise SiteTrouble(
                    "redesign", "no thread pattern was found; give one with -a pattern="
                )
            self.layout.template = self.threads.template or self.threads.learn_template([])

    def _fetch_start(self) -> Step[None]:
        yield from self.sample.fetch([self.site.url])
        fetched = self.sample.responses[self.site.url]
        if fetched and (refused := refusal(fetched)):
            health = "outage" if refused.status == "missing" else refused.trouble.health
            raise SiteTrouble(health, f"{self.site.url}: {refused.detail}")

    def _explore(self) -> Step[None]:
        """Try the start page's single links, for a portal or a forum with one board."""
        links = [link for link in self.sample.links(self.site.url) if may_be_content(link)]
        links.sort(key=lambda link: not FORUM_WORDS.search(f"{local_part(link.url)} {link.text}"))
        unseen = dict.fromkeys(link.url for link in links if link.url not in self.sample.consulted)
        self.sample.consult((yield from self.sample.fetch(list(unseen)[:LONE_LINKS])))

    def _layout(self, first: CandidatePattern) -> Step[ForumStructure | None]:
        layout = yield from self._outline(first)
        # The listings may show that the start page's links misled.
        confirmed = (yield from self.threads.find()) or first
        if confirmed.pattern.text != first.pattern.text:
            layout = yield from self._outline(confirmed)
        candidate = self.threads.widen(confirmed)
        if candidate is None or _fits_listings(candidate.pattern, layout):
            return None
        return (yield from self._complete(candidate, layout))

    def _complete(
        self, candidate: CandidatePattern, layout: ForumStructure
    ) -> Step[ForumStructure]:
        threads = self.threads
        layout.pattern = candidate.pattern.text
        layout.paging = yield from threads.study(
            candidate, self.site.layout.misread if self.site.layout else ()
        )
        layout.template = threads.template
        yield from zone_from_feed(threads)
        pages = filter(None, map(self.sample.responses.get, (self.site.url, *threads.pages)))
        layout.logged_in = self._has_login and all(offers_logout(page.text or "") for page in pages)
        yield from choose_strategy(threads, layout, candidate)
        return layout

    def _outline(self, threads: CandidatePattern) -> Step[ForumStructure]:
        """The structure as far as its listings."""
        origin = urljoin(threads.addresses(threads.pattern)[0], "/")
        layout = ForumStructure(strategy="links", origin=origin)
        pages = self.threads.pages
        authors = {post.author or "" for doc in pages.values() for post in self.threads.posts(doc)}
        yield from BoardFinder(self.sample, threads.pattern, pages, authors).find(layout)
        return layout


def _fits_listings(pattern: UrlPattern, layout: ForumStructure) -> bool:
    lone = (urljoin(layout.origin or "", address) for address in layout.lone_listings)
    return pattern.text in layout.listing_patterns or any(map(pattern.match, lone))
