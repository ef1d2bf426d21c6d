"""What a reader's process is asked to do."""

from sentinel.errors import InputError
from sentinel.extract.html.document import Document
from sentinel.extract.listing import read_links
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.parsing.reader import read_visit


def preload() -> None:
    """Calling it imports the parsers, so that their start-up is not counted as a page's time."""


def read_page(site: Site, page: Page, fetched: Fetched) -> tuple[Visit, bool]:
    """The visit without its response, which the caller has, and whether it is to keep that."""
    visit = read_visit(site, page, fetched)
    keeps_response, visit.fetched = visit.fetched is not None, None
    return visit, keeps_response


def try_page(html: str, url: str) -> None:
    """Does what learning will do with a page, to see whether that ends in time."""
    try:
        doc = Document(html, url)
    except InputError:
        return
    read_links(doc)
    len(doc.blocks)
