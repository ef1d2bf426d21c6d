"""Finds the pages most like some known ones, and keeps their sites as candidates for watching."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from sentinel.analysis.jaccard import Likeness, count_terms
from sentinel.errors import InputError, SiteError
from sentinel.extract.article import extract_article
from sentinel.extract.document import Document
from sentinel.model.arguments import parse_url
from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding
from sentinel.model.posts import Post, is_imported
from sentinel.model.record import utc_now
from sentinel.model.similar import Profile, SimilarPage, SimilarSite
from sentinel.model.sites import Site
from sentinel.services.topics import load_topics
from sentinel.services.web_answers import page_document
from sentinel.store import Store
from sentinel.strategy.best_first import BestFirst, Link, fair_list, site_of

MOST_INPUTS = 50
MOST_LINKS = 500
LONGEST_URL = 2000
LONGEST_ANCHOR = 200
# All scores are worked out anew whenever the pages seen have grown by this factor.
RESCORE_GROWTH = 1.5
MEDIA = re.compile(
    r"\.(?:7z|apk|avi|css|docx?|exe|gif|gz|iso|jpe?g|js|mkv|mov|mp[34]|pdf|png|rar|svg|web[mp]|zip)$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Reading:
    profile: Profile
    # Each link's anchor text.
    anchors: dict[str, str]


class SimilarSearch:
    def __init__(self, inputs: Sequence[Reading], frontier: BestFirst) -> None:
        self._frontier = frontier
        self._likeness = Likeness([reading.profile for reading in inputs])
        self._inputs = {reading.profile.url: reading.profile for reading in inputs}
        self._pages: dict[str, Profile] = {}
        self._contents = {_content_key(reading.profile) for reading in inputs}
        self._rescore_at = 0.0
        for reading in inputs:
            self._offer(reading)

    def visit(self, link: Link, fetched: Fetched | None) -> None:
        """Take in the answer to a link; None if there was none."""
        if fetched and fetched.status // 100 == 3:
            self._frontier.finish(link, moved_to=_address(fetched.url, fetched.header("Location")))
            return
        reading = _try_reading(fetched)
        if reading and (key := _content_key(reading.profile)) not in self._contents:
            self._contents.add(key)
            reading.profile.url = link.url
            self._pages[link.url] = reading.profile
            self._likeness.see(reading.profile)
            self._offer(reading)
        self._frontier.finish(link)
        if len(self._pages) >= self._rescore_at:
            self._rescore_at = len(self._pages) * RESCORE_GROWTH
            self._likeness.reweigh()
            scores = {url: self._likeness.score(page).combined for url, page in self._pages.items()}
            # An input is far more like itself than its links can be.
            best = max(scores.values(), default=0)
            self._frontier.rescore(scores | dict.fromkeys(self._inputs, best))

    def best_sites(self, count: int, like: list[str]) -> list[SimilarSite]:
        """The `count` most similar pages, rolled up by site, the best first."""
        self._likeness.reweigh()
        scores = {url: self._likeness.score(page) for url, page in self._pages.items()}
        ranked = sorted(scores, key=lambda url: -scores[url].combined)
        by_site = defaultdict(list)
        for url in fair_list((url for url in ranked if url not in self._inputs), count):
            if scores[url].combined > 0:
                by_site[site_of(url)].append(
                    SimilarPage(
                        url=url,
                        title=self._pages[url].title,
                        score=round(scores[url].combined, 4),
                        link_score=round(scores[url].links, 4),
                        term_score=round(scores[url].terms, 4),
                    )
                )
        return [
            SimilarSite(
                id=site,
                url=urljoin(pages[0].url, "/"),
                score=pages[0].score,
                pages=pages,
                like=like,
                found_at=utc_now(),
            )
            for site, pages in by_site.items()
        ]

    def _offer(self, reading: Reading) -> None:
        self._frontier.add_page(
            reading.profile.url,
            self._likeness.score(reading.profile).combined,
            {
                url: self._likeness.affinity(anchor)
                for url, anchor in reading.anchors.items()
                if not MEDIA.search(urlsplit(url).path)
            },
        )


def read_fetched(fetched: Fetched) -> Reading:
    return read_document(page_document(fetched))


def read_document(document: Document) -> Reading:
    anchors: dict[str, str] = {}
    for node in document.tree.css("a[href]"):
        link = _address(document.base, node.attributes["href"])
        if link and link != document.url:
            anchors[link] = anchors.get(link) or node.text(separator=" ").strip()[:LONGEST_ANCHOR]
        if len(anchors) == MOST_LINKS:
            break
    article = extract_article(document, utc_now())
    terms = count_terms(f"{article.title or ''}\n{article.text}")
    return Reading(
        Profile(url=document.url, title=article.title, terms=terms, links=frozenset(anchors)),
        anchors,
    )


def confirmed_inputs(store: Store, topic: str) -> tuple[list[Reading], list[Site]]:
    """A topic's best confirmed posts as they were stored, and the crawled sites that have them."""
    load_topics(store, [topic])
    where = {"flagged": {"$in": [True, False]}, "verdict": "confirmed", "topic": topic}
    keys = store.values(Finding, ["post"], where, order=["-score"], limit=MOST_INPUTS)
    posts = store.get_many(Post, (key for (key,) in keys)).values()
    if not posts:
        raise InputError(f"No finding of {topic} is confirmed. `sentinel review` confirms them.")
    readings = []
    for post in posts:
        url = _address("", post.url) or ""
        links = list(filter(None, (_address(url, link) for link in post.links)))
        terms = count_terms(f"{post.title or ''}\n{post.text}")
        profile = Profile(url=url, terms=terms, links=frozenset(links))
        # The post's own page is visited too, for the links around the post.
        own = "" if is_imported(post.id) else url
        readings.append(Reading(profile, dict.fromkeys(filter(None, [*links, own]), "")))
    return readings, list(store.get_many(Site, {post.site for post in posts}).values())


def save_candidates(store: Store, sites: Sequence[SimilarSite]) -> None:
    store.put(sites)


def candidates(store: Store, *, limit: int = 100, skip: int = 0) -> list[tuple[SimilarSite, bool]]:
    """The stored candidates, the best first, each with whether its host is being watched."""
    watched = {
        urlsplit(url).netloc for (url,) in store.values(Site, ["url"], {"watch": {"$ne": None}})
    }
    sites = store.find(SimilarSite, order=["-score"], limit=limit, skip=skip)
    return [(site, urlsplit(site.url).netloc in watched) for site in sites]


def dismiss_candidate(store: Store, site: str) -> None:
    store.delete(SimilarSite, {"id": site})


def _try_reading(fetched: Fetched | None) -> Reading | None:
    try:
        return read_fetched(fetched) if fetched else None
    except SiteError:
        return None


def _address(base: str, href: str | None) -> str | None:
    with suppress(InputError, ValueError):
        if href and len(href) <= LONGEST_URL:
            return parse_url(urljoin(base, href.strip()))
    return None


def _content_key(page: Profile) -> tuple[str, int]:
    """A site's aliases of one page are that page; a mirror elsewhere is worth reporting."""
    return site_of(page.url), hash(frozenset(page.terms.items()) or page.links)
