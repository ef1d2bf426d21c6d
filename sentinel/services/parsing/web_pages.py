"""Pages from anywhere on the web, which may be anything but a page."""

from sentinel.errors import InputError, SiteError
from sentinel.extract.barriers import barrier
from sentinel.extract.html.document import Document
from sentinel.model.fetched import Fetched


def page_text(fetched: Fetched) -> str:
    """The body of a proper answer. SiteError says what came instead."""
    if wall := barrier(fetched):
        raise SiteError(f"It shows a {wall} page")
    if fetched.status != 200:
        raise SiteError(f"It answers HTTP {fetched.status}")
    if not fetched.text:
        raise SiteError("It has no text")
    return fetched.text


def page_document(fetched: Fetched) -> Document:
    try:
        return Document(page_text(fetched), fetched.url)
    except InputError as error:
        raise SiteError(f"It cannot be read: {error}") from error
