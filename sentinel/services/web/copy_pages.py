"""Which pages to check for copies, and storing the new copies on them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from urllib.parse import urlsplit

from sentinel.extract.article import extract_article
from sentinel.extract.html.text import plain_text
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post, is_imported
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.works import Copy, Edition
from sentinel.services.copies.matching import match_posts
from sentinel.services.ingest.steps import Ingest
from sentinel.services.parsing.web_pages import page_document, page_text
from sentinel.store import Store

GONE = {404, 410, 451}
# The page around the main text must add this much to a copy to be stored with it.
WORTH_THE_FURNITURE = 1.2


def pages_to_recheck(store: Store, work: str) -> dict[str, Site | None]:
    """The addresses of a work's known copies, with their sites where those have been crawled."""
    where = {"work": work, "page_url": {"$ne": None}}
    copies = store.values(Copy, ["page_url", "site", "post"], where)
    places = [(url, site) for url, site, post in copies if not is_imported(post)]
    sites = store.get_many(Site, {site for _, site in places})
    return {url: sites.get(site) for url, site in places}


def read_page(fetched: Fetched) -> list[Post]:
    """The page as a post: by its main text, and then by all of its text. Empty if it is gone."""
    if fetched.status in GONE:
        return []
    site = urlsplit(fetched.url).netloc
    post = Post(
        id=f"{site}|found|{digest(fetched.url)}",
        site=site,
        url=fetched.url,
        text=page_text(fetched),
        format="text",
        first_seen=fetched.fetched_at,
    )
    if (fetched.header("Content-Type") or "").lower().startswith("text/plain"):
        return [post]
    document = page_document(fetched)
    post = replace(post, format="html", **asdict(extract_article(document, fetched.date)))
    body = document.tree.body
    return [post, replace(post, text=plain_text(body) if body else "")]


def record_page(
    store: Store, ingest: Ingest, url: str, fetched: Fetched, readings: Sequence[Post]
) -> set[str]:
    """Store the new copies on the page at `url`, and name the works that it copies."""
    known = store.find(Copy, {"page_url": {"$in": [url, fetched.url]}})
    post, works = _best_reading(store, readings)
    # A copy that a crawl or a former address has brought in is not stored a second time.
    if post and works - {copy.work for copy in known if copy.post != post.id}:
        ingest.save([post], fetched)
    return works


def _best_reading(store: Store, readings: Sequence[Post]) -> tuple[Post | None, set[str]]:
    best, works, most = None, set(), 0.0
    if edition := store.get(Edition, "works"):
        for post in readings:
            matches = match_posts(store, [post], edition)
            copied = sum(match.comparison.coverage for match in matches)
            if matches and copied >= most * WORTH_THE_FURNITURE:
                best, works, most = post, {match.work for match in matches}, copied
    return best, works
