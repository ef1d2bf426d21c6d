"""The public API. Import its names from `sentinel`."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo

from sentinel import store as stores
from sentinel.errors import InputError, SentinelError, StoreError
from sentinel.extract.html.document import Document
from sentinel.extract.induction import learn
from sentinel.extract.posts import read
from sentinel.model.extracted import ExtractedPost
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.template import Template
from sentinel.model.topics import Topic
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import Assessment, Scorer
from sentinel.store import Store
from sentinel.store.sqlite import SqliteStore

__all__ = [
    "Assessment",
    "ExtractedPost",
    "Finding",
    "InputError",
    "Post",
    "Scorer",
    "SentinelError",
    "Store",
    "StoreError",
    "Template",
    "Topic",
    "extract_posts",
    "learn_template",
    "load_topics",
    "open_store",
]


def extract_posts(
    html: str,
    url: str = "",
    *,
    template: Template | None = None,
    now: datetime | None = None,
    zone: tzinfo | None = None,
) -> list[ExtractedPost]:
    """The posts of a thread's page in order; none if it is no thread or does not fit `template`.

    Relative dates count from `now`, and `zone` is the forum's time zone.
    """
    return read.extract_posts(_document(html, url), _moment(now), zone, template)


def learn_template(pages: Mapping[str, str], *, now: datetime | None = None) -> Template | None:
    """The template that fits these pages of one forum, given by address; None if none does."""
    docs = [_document(html, url) for url, html in pages.items()]
    return learn.learn_template(docs, _moment(now)) if docs else None


def load_topics(*names: str, store: Store | None = None) -> list[Topic]:
    """The named topics, or all: the shipped ones, and with a store also its own."""
    if store:
        return catalog.load_topics(store, names)
    with SqliteStore(None, create=True, patience=None) as empty:
        return catalog.load_topics(empty, names)


def open_store(location: str | os.PathLike[str] | None = None, *, create: bool = False) -> Store:
    """Open a file or a MongoDB URI; by default, the store that the commands use."""
    place = None if location is None else os.fspath(location)
    return stores.open_store(place, absent="create" if create else "refuse")


def _document(html: str, url: str) -> Document:
    if not isinstance(html, str):
        raise TypeError(f"A page must be decoded text, not {type(html).__name__}")
    return Document(html, url)


def _moment(now: datetime | None) -> datetime:
    return now.astimezone(UTC) if now else utc_now()
