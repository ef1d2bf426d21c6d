"""Finds the pages most like some known ones, and keeps their sites as candidates for watching."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urljoin, urlsplit

from sentinel.analysis.jaccard import Likeness, count_terms
from sentinel.errors import InputError, SiteError
from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding
from sentinel.model.posts import Post, is_imported
from sentinel.model.record import utc_now
from sentinel.model.similar import Profile, SimilarPage, SimilarSite
from sentinel.model.sites import Site
from sentinel.services.history.log import record
from sentinel.services.parsing.profiles import MEDIA, ProfiledPage, page_address, read_document
from sentinel.services.parsing.web_pages import page_document
from sentinel.services.topics.catalog import load_topics
from sentinel.store import Store
from sentinel.strategy.best_first import BestFirst, CandidateLink, fair_list, site_of

MOST_INPUTS = 50
# All scores are worked out anew whenever the pages seen have grown by this factor.
RESCORE_GROWTH = 1.5
# These lead to one kind of page, and are no front page.
CONTENT_FOLDERS = frozenset(
    "t d p c topic topics thread threads post posts discussion questions article articles".split()
)


class SimilarSearch:
    def __init__(self, inputs: Sequence[ProfiledPage], frontier: BestFirst) -> None:
        self._frontier = frontier
        self._likeness = Likeness([reading.profile for reading in inputs])
        self._inputs = {reading.profile.url: reading.profile for reading in inputs}
        self._pages: dict[str, Profile] = {}
        self._contents = {_content_key(reading.profile) for reading in inputs}
        self._rescore_at = 0.0
        for reading in inputs:
            self._offer(reading)

    def visit(self, link: CandidateLink, fetched: Fetched | None) -> None:
        """Take in the answer to a link; None if there was none."""
        if fetched and fetched.status // 100 == 3:
            self._frontier.finish(
                link, moved_to=page_address(fetched.url, fetched.header("Location"))
            )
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

    def _offer(self, reading: ProfiledPage) -> None:
        self._frontier.add_page(
            reading.profile.url,
            self._likeness.score(reading.profile).combined,
            {
                url: self._likeness.affinity(anchor)
                for url, anchor in reading.anchors.items()
                if not MEDIA.search(urlsplit(url).path)
            },
        )


def read_fetched(fetched: Fetched) -> ProfiledPage:
    return read_document(page_document(fetched))


def confirmed_inputs(store: Store, topic: str) -> tuple[list[ProfiledPage], list[Site]]:
    """A topic's best confirmed posts as they were stored, and the crawled sites that have them."""
    load_topics(store, [topic])
    where = {"flagged": {"$in": [True, False]}, "verdict": "confirmed", "topic": topic}
    keys = store.values(Finding, ["post"], where, order=["-score"], limit=MOST_INPUTS)
    posts = store.get_many(Post, (key for (key,) in keys)).values()
    if not posts:
        raise InputError(f"No finding of {topic} is confirmed. `sentinel review` confirms them.")
    readings = []
    for post in posts:
        url = page_address("", post.url) or ""
        links = list(filter(None, (page_address(url, link) for link in post.links)))
        terms = count_terms(f"{post.title or ''}\n{post.text}")
        profile = Profile(url=url, terms=terms, links=frozenset(links))
        # The post's own page is visited too, for the links around the post.
        own = "" if is_imported(post.id) else url
        readings.append(ProfiledPage(profile, dict.fromkeys(filter(None, [*links, own]), "")))
    return readings, list(store.get_many(Site, {post.site for post in posts}).values())


def save_candidates(store: Store, sites: Sequence[SimilarSite]) -> None:
    store.put(sites, keep=["dismissed"])


def candidates(store: Store, *, limit: int = 100, skip: int = 0) -> list[tuple[SimilarSite, bool]]:
    """The stored candidates, the best first, each with whether it is watched; those come last."""
    watched = {
        urlsplit(url).netloc for (url,) in store.values(Site, ["url"], {"watch": {"$ne": None}})
    }
    sites = store.find(SimilarSite, {"dismissed": {"$ne": True}}, order=["-score"])
    # The site that a search started from is no news.
    new = [site for site in sites if site.id not in {site_of(url) for url in site.like}]
    rows = [(site, urlsplit(site.url).netloc in watched) for site in new]
    return sorted(rows, key=lambda row: row[1])[skip : skip + limit]


def start_address(site: SimilarSite) -> str:
    """The folder that its similar pages share, such as a forum's under /forum/."""
    folders = [
        [*takewhile(str.isalpha, urlsplit(page.url).path.split("/")[1:-1])][:1]
        for page in site.pages
        if urlsplit(page.url).netloc == urlsplit(site.url).netloc
    ]
    shared = folders[0] if folders and all(one == folders[0] for one in folders) else []
    return urljoin(site.url, "".join(f"{name}/" for name in shared if name not in CONTENT_FOLDERS))


def dismiss_candidate(store: Store, site: str) -> None:
    store.update(SimilarSite, {"id": site}, {"dismissed": True})
    record(store, "site", site, "dismissed")


def _try_reading(fetched: Fetched | None) -> ProfiledPage | None:
    try:
        return read_fetched(fetched) if fetched else None
    except SiteError:
        return None


def _content_key(page: Profile) -> tuple[str, int]:
    """A site's aliases of one page are that page; a mirror elsewhere is worth reporting."""
    return site_of(page.url), hash(frozenset(page.terms.items()) or page.links)
