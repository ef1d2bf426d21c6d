"""Saves the sample of a forum with the posts read from it, as a bug report that is also a test."""

from datetime import datetime
from pathlib import Path

import msgspec

from sentinel.errors import InputError
from sentinel.services.discovery.learner import StructureLearner

EXPECTED = "expected.json"


class ExpectedPost(msgspec.Struct):
    author: str | None
    posted_at: datetime | None
    text: str


class FixturePage(msgspec.Struct):
    file: str
    url: str
    # None for a page that is not a thread's.
    posts: list[ExpectedPost] | None


class Fixture(msgspec.Struct):
    # The forum's clock, which relative dates count from.
    now: datetime
    pages: list[FixturePage]


def prepare_folder(folder: Path) -> None:
    """Only its owner may read it: pages behind a login may hold tokens."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_used = any(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot save pages in {folder}: {error.strerror}") from error
    if is_used:
        raise InputError(f"cannot save pages in {folder}: it is not empty")


def save_fixture(learner: StructureLearner, folder: Path) -> None:
    sample, threads = learner.sample, learner.threads
    docs = {url: doc for url in sample.responses if (doc := sample.document(url))}
    pages = []
    for number, (url, doc) in enumerate(docs.items(), 1):
        page = FixturePage(f"{number:02}.html", doc.url, None)
        if url in threads.pages:
            page.posts = [ExpectedPost(p.author, p.posted_at, p.text) for p in threads.posts(doc)]
        # The mark overrules the encoding that the page itself declares.
        (folder / page.file).write_text(doc.html, "utf-8-sig", errors="replace")
        pages.append(page)
    expected = msgspec.json.encode(Fixture(sample.now, pages))
    (folder / EXPECTED).write_bytes(msgspec.json.format(expected, indent=1) + b"\n")
