"""The pages of a forum that have been fetched to learn it."""

from collections.abc import Generator, Iterable
from datetime import datetime

from sentinel.errors import InputError
from sentinel.extract.html.document import Document
from sentinel.model.fetched import Fetched
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.visit import Anchor
from sentinel.services.parsing.listings import site_links
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.urls import base_path, local_part

# A step of learning yields the addresses that it wants, and goes on once they are in the sample.
type Step[T] = Generator[list[str], None, T]

MAX_PAGES = 80
FEWEST_MENU_PAGES = 3
MENU_PAGES = 5


class Sample:
    def __init__(self, site: Site) -> None:
        self.site = site
        # None for a request that got no response.
        self.responses: dict[str, Fetched | None] = {}
        # The pages whose links are evidence: those that turned out not to be threads.
        self.consulted = [site.url]
        # Those of pages that show one post of a thread.
        self.post_patterns: list[UrlPattern] = []
        self._documents: dict[str, Document | None] = {}
        self._links: dict[str, list[Anchor]] = {}

    @property
    def now(self) -> datetime:
        """The forum's own clock."""
        start = self.responses.get(self.site.url)
        return start.date if start else utc_now()

    def consult(self, urls: Iterable[str]) -> None:
        self.consulted += [url for url in urls if url not in self.consulted]

    def evidence(self) -> list[Anchor]:
        menu = self._menu()
        links = [link for url in self.consulted for link in self.links(url) if link not in menu]
        # Two forums may share a host; but the start page may also be one board of a forum.
        folder = base_path(self.site.url) + "/"
        inside = [link for link in links if local_part(link.url).startswith(folder)]
        return inside if 2 * len(inside) > len(links) else links

    def fetch(self, urls: Iterable[str]) -> Step[dict[str, Document]]:
        """The pages that answer 200 with HTML, by the address asked for."""
        wanted = list(dict.fromkeys(urls))
        unseen = [url for url in wanted if url not in self.responses]
        if unseen := unseen[: MAX_PAGES - len(self.responses)]:
            yield unseen
        answered = (url for url in wanted if (got := self.responses.get(url)) and got.status == 200)
        return {url: doc for url in answered if (doc := self.document(url))}

    def _menu(self) -> set[Anchor]:
        """The links that every page has. A portal's may outnumber its forum's."""
        pages = [url for url, got in self.responses.items() if got and got.status == 200]
        links = [set(found) for url in pages[:MENU_PAGES] if (found := self.links(url))]
        return set.intersection(*links) if len(links) >= FEWEST_MENU_PAGES else set()

    def document(self, url: str) -> Document | None:
        if url not in self._documents and (fetched := self.responses.get(url)):
            is_html = "html" in (fetched.header("Content-Type") or "html").lower()
            try:
                html = fetched.text if is_html else None
                self._documents[url] = Document(html, fetched.url) if html else None
            except InputError:
                self._documents[url] = None
        return self._documents.get(url)

    def links(self, url: str) -> list[Anchor]:
        if url not in self._links and (doc := self.document(url)):
            self._links[url] = list(site_links(doc, self.site.hosts))
        return self._links.get(url, [])
