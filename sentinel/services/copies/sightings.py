"""What is stored about a known copy, and what a fresh response says of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urldefrag, urljoin

from sentinel.errors import InputError
from sentinel.extract.article import extract_article
from sentinel.extract.barriers import barrier
from sentinel.extract.html.document import Document
from sentinel.extract.html.text import plain_text
from sentinel.model.answers import Answer
from sentinel.model.evidence import Evidence
from sentinel.model.extracted import Article
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.posts import Post, is_imported
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.model.works import Copy, Work
from sentinel.services.copies.check import copy_state, is_shown, may_be, note_sighting
from sentinel.services.findings.evidence import exhibits_of, response_body
from sentinel.services.parsing.answers import fingerprint
from sentinel.services.parsing.listings import site_links
from sentinel.services.parsing.reader import read_visit
from sentinel.store import Store
from sentinel.strategy.urls import host_of, is_action, is_media, page_key

# Witnesses are chosen among the pages of a site's latest posts.
LATEST_POSTS = 200
STORED_WITNESSES = 3
LINKED_WITNESSES = 2


@dataclass(slots=True, kw_only=True)
class Sighting:
    """One response, as far as it bears on a copy."""

    url: str
    # Why it proves nothing, if that is plain from it alone.
    problem: str | None = None
    status: int = 0
    final_url: str = ""
    text: str = ""
    answer: Answer | None = None
    # How the crawl would read it, if it is a page of a forum.
    visit: Visit | None = None
    # The copy's address, if it is there.
    shown_at: str | None = None

    @property
    def posts(self) -> list[Post]:
        return self.visit.posts if self.visit else []

    @property
    def next_url(self) -> str | None:
        return self.visit.next_url if self.visit else None

    def resembles(self, other: Sighting) -> bool:
        return bool(self.answer and other.answer and self.answer.resembles(other.answer))


@dataclass(frozen=True, slots=True)
class Witness:
    """Another page of the host, which shows whether the host is giving its true pages."""

    url: str
    # What it is known to say; of a page that was only linked, nothing.
    texts: Sequence[str] = ()
    # Such a page may well have been taken down at the same time.
    has_copy: bool = False


@dataclass(slots=True, kw_only=True)
class KnownCopy:
    copy: Copy
    post: Post
    work: str
    site: Site | None
    # Its page, if it is a forum's post.
    page: Page | None
    # True when another post at its address copies the same work.
    has_twin: bool
    # Filled in by `gather_context`: the pages before its own, the nearest first, and witnesses.
    earlier_pages: list[Page] = field(default_factory=list)
    witnesses: list[Witness] = field(default_factory=list)

    @property
    def is_removed(self) -> bool:
        return copy_state(self.copy, self.post) == "removed"

    @property
    def start(self) -> str:
        return self.site.url if self.site else urljoin(self.copy.page_url or "", "/")

    def read(self, url: str, fetched: Fetched, page: Page | None = None) -> Sighting:
        """Give the `page` if the response is one of the copy's thread."""
        seen = Sighting(url=url, status=fetched.status, final_url=fetched.url)
        if wall := barrier(fetched):
            seen.problem = f"It shows a {wall} page"
        elif fetched.status >= 500 or fetched.status == 429:
            seen.problem = f"It answers HTTP {fetched.status}"
        elif fetched.status == 200 and fetched.text is None:
            seen.problem = "It has no text"
        else:
            try:
                main, seen.text = _contents(fetched)
            except InputError as error:
                return Sighting(url=url, problem=f"It cannot be read: {error}")
            seen.answer = fingerprint(main.text or seen.text, url, status=fetched.status)
            if self.site and page:
                # As if it were new: its thread may have shrunk to end before it.
                seen.visit = read_visit(self.site, replace(page, content_hash=None), fetched)
            seen.shown_at = self._place_in(seen, main)
        return seen

    def _place_in(self, seen: Sighting, main: Article) -> str | None:
        for post in seen.posts:
            # A new theme may number the posts anew.
            is_same = (post.author, post.text) == (self.post.author, self.post.text)
            is_own = may_be(post, self.post) or (is_same and not self.is_removed)
            if is_own and is_shown(self.work, self.copy, post.text, post.media):
                return post.url
        if seen.posts or seen.status != 200 or (self.has_twin and self.is_removed):
            return None
        return self.copy.url if is_shown(self.work, self.copy, seen.text, main.media) else None


def known_copies(store: Store, urls: Sequence[str]) -> list[KnownCopy]:
    """The copies at these addresses, but for imported rows."""
    copies = store.find(Copy, {"page_url": {"$in": list(urls)}})
    posts = store.get_many(Post, {copy.post for copy in copies if not is_imported(copy.post)})
    works = store.get_many(Work, {copy.work for copy in copies})
    sites = store.get_many(Site, {copy.site for copy in copies})
    return [
        KnownCopy(
            copy=copy,
            post=post,
            work=works[copy.work].text,
            site=sites.get(copy.site),
            page=_page_at(store, post, copy.page_url),
            has_twin=sum(other.work == copy.work for other in copies) > 1,
        )
        for copy in copies
        if copy.work in works and (post := posts.get(copy.post))
    ]


def gather_context(store: Store, known: KnownCopy) -> None:
    """Find what is needed to judge a copy that is not where it was."""
    if page := known.page:
        before = {"site": page.site, "series": page.series, "number": {"$lt": page.number}}
        known.earlier_pages = store.find(Page, before, order=["-number"])
    url, start = known.copy.page_url or "", known.start
    stored = _stored_witnesses(store, known.post, start)
    linked = [] if known.site else _linked_witnesses(store, known.post, url, start)
    witnesses = sorted([*stored, *linked], key=lambda witness: witness.has_copy)
    # A wall may spare the start page, and one that hides only posts always does.
    if not (known.page and witnesses):
        witnesses.append(Witness(start, _texts_at(store, known.post.site, start)))
    known.witnesses = list({one.url: one for one in witnesses if one.url != url}.values())


def record_sighting(store: Store, known: KnownCopy, shown_at: str | None) -> None:
    """Note that the copy is at this address, or is gone."""
    # It may have been updated while its page was fetched.
    copy, post = store.get(Copy, known.copy.id), store.get(Post, known.post.id)
    if copy and post:
        note_sighting(store, copy, post, present=shown_at is not None)
        if shown_at and shown_at != copy.url:
            moved = {"url": shown_at, "page_url": urldefrag(shown_at).url}
            store.update(Copy, {"id": copy.id}, moved)


def _contents(fetched: Fetched) -> tuple[Article, str]:
    """The main content, and all the text."""
    if (fetched.header("Content-Type") or "").lower().startswith("text/plain"):
        return Article(text=""), fetched.text or ""
    document = Document(fetched.text or "", fetched.url)
    main, body = extract_article(document, fetched.date), document.tree.body
    return main, plain_text(body) if body else ""


def _page_at(store: Store, post: Post, url: str | None) -> Page | None:
    """An earlier recheck may have followed the post to another page of its thread."""
    page = store.get(Page, post.page) if post.page and post.thread_id else None
    if page and page.url != url:
        where = {"site": page.site, "series": page.series, "url": url}
        return next(iter(store.find(Page, where, limit=1)), page)
    return page


def _stored_witnesses(store: Store, post: Post, start: str) -> list[Witness]:
    """Pages with several posts come first: a wall may hide only the replies."""
    texts: dict[str, list[str]] = {}
    for other in store.find(Post, {"site": post.site}, order=["-first_seen"], limit=LATEST_POSTS):
        is_apart = other.thread_id != post.thread_id if post.thread_id else other.id != post.id
        stands = not (other.deleted_at or is_imported(other.id))
        if is_apart and stands and other.url and other.text:
            texts.setdefault(urldefrag(other.url).url, []).append(other.text)
    texts.pop(start, None)
    copying = {url for (url,) in store.values(Copy, ["page_url"], {"page_url": {"$in": [*texts]}})}
    best = sorted(texts, key=lambda url: (url in copying, len(texts[url]) == 1))
    return [Witness(url, texts[url], url in copying) for url in best[:STORED_WITNESSES]]


def _texts_at(store: Store, site: str, url: str) -> list[str]:
    pages = store.values(Page, ["id"], {"site": site, "series": page_key(url), "number": 1})
    where = {"page": {"$in": [key for (key,) in pages]}, "deleted_at": None}
    return [text for (text,) in store.values(Post, ["text"], where) if text]


def _linked_witnesses(store: Store, post: Post, url: str, start: str) -> list[Witness]:
    """From the saved page. The longest addresses are likeliest to be content, as it was."""
    links: set[str] = set()
    for exhibit in exhibits_of(store, [post.id])[-1:]:
        if evidence := store.get(Evidence, exhibit.evidence):
            with suppress(InputError):
                document = Document(response_body(evidence).decode(errors="replace"), url)
                links = {link.url for link in site_links(document, [host_of(url)])}
    pages = (
        link for link in sorted(links - {url, start}) if not (is_action(link) or is_media(link))
    )
    return list(map(Witness, sorted(pages, key=len, reverse=True)[:LINKED_WITNESSES]))
