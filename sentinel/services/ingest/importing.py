"""Imports rows of text as posts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sentinel.errors import InputError
from sentinel.input_files import Row, read_rows
from sentinel.input_files.sheets import Note, unheard
from sentinel.model.filters import post_date
from sentinel.model.findings import Finding
from sentinel.model.posts import IMPORTED, Post
from sentinel.model.record import digest, utc_now
from sentinel.services.ingest.steps import Ingest
from sentinel.services.search import index_posts
from sentinel.store import Store
from sentinel.text.dates import parse_date

OPTIONAL = ("id", "url", "title", "author", "posted_at")
# MongoDB keeps a post and its analysis within 16 MB.
LONGEST_ROW = 1_000_000
BATCH_POSTS = 1000
BATCH_CHARACTERS = 2_000_000
UNIX_TIME = re.compile(r"(\d{9,10})(?:\.\d+|\d{3})?")
# Spreadsheets count days. Five digits reach from 1927 to 2173, and are no year.
SERIAL_DATE = re.compile(r"\d{5}(?:[.,]\d+)?")
SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


@dataclass(slots=True)
class Summary:
    rows: int = 0
    new: int = 0
    # Rows with neither text nor title, which are left out.
    empty: int = 0
    # Of the new and the changed posts.
    findings: int = 0


def read_posts(
    path: str,
    *,
    site: str | None,
    day_first: bool | None,
    note: Note = unheard,
) -> Iterator[Post]:
    """A post for each row. Its site is `site`, its address's host, or the file's name."""
    now = utc_now()
    file_name = "import" if path == "-" else Path(path).stem
    # Hashes only, so that a large dump needs little memory.
    texts: dict[int, int] = {}
    for row in read_rows(path, ["text"], OPTIONAL, note):
        if sum(len(cell or "") for cell in row.values()) > LONGEST_ROW:
            raise row.error(f"a post may have {LONGEST_ROW:,} characters")
        host = _host(row)
        post = _post(row, site or host or file_name, _posted_at(row, now, day_first), now)
        if row["id"] and texts.setdefault(hash(post.id), hash(post.text)) != hash(post.text):
            raise row.error(f"an earlier row with another text has the id {row['id']!r}")
        yield post


def import_posts(store: Store, posts: Iterable[Post], topics: Sequence[str] = ()) -> Summary:
    ingest = Ingest(store, topics, alert=False)
    summary = Summary()
    try:
        for batch in _batches(posts):
            filled = [post for post in batch if post.text.strip() or post.title]
            latest = {post.id: post for post in filled}
            known = store.values(Post, ["id", "author", "posted_at"], {"id": {"$in": list(latest)}})
            summary.new += len(latest) - len(known)
            corrected = {
                key: _byline(latest[key])
                for key, author, posted_at in known
                if latest[key].author not in (None, author)
                or latest[key].posted_at not in (None, posted_at)
            }
            summary.findings += len(ingest.save(filled))
            if corrected:
                _correct_bylines(store, corrected)
            summary.empty += len(batch) - len(filled)
            summary.rows += len(batch)
    except InputError as error:
        if not summary.rows:
            raise
        raise InputError(
            f"{error}\nThe first {summary.rows:,} rows are stored; importing again is harmless."
        ) from error
    return summary


def _byline(post: Post) -> dict[str, Any]:
    stated = {"author": post.author, "posted_at": post.posted_at}
    return {name: value for name, value in stated.items() if value}


def _correct_bylines(store: Store, bylines: Mapping[str, dict[str, Any]]) -> None:
    """To a crawl, another author or date is no change. In a file, it is a correction."""
    posts = [replace(post, **bylines[key]) for key, post in store.get_many(Post, bylines).items()]
    with store.batch():
        index_posts(store, posts)
        for post in posts:
            store.update(Finding, {"post": post.id}, {"posted_at": post_date(post)})
            store.update(Post, {"id": post.id}, bylines[post.id])


def _batches(posts: Iterable[Post]) -> Iterator[list[Post]]:
    batch: list[Post] = []
    characters = 0
    for post in posts:
        batch.append(post)
        characters += len(post.text)
        if len(batch) == BATCH_POSTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _post(row: Row, site: str, posted_at: datetime | None, now: datetime) -> Post:
    content = [row["text"], row["title"] or "", row["author"] or "", str(posted_at)]
    return Post(
        id=site + IMPORTED + digest(row["url"] or "", *([row["id"]] if row["id"] else content)),
        site=site,
        url=row["url"],
        source_id=row["id"],
        title=row["title"],
        author=row["author"],
        posted_at=posted_at,
        text=row["text"],
        format="text",
        first_seen=now,
    )


def _host(row: Row) -> str | None:
    if not row["url"]:
        return None
    with suppress(ValueError):
        address = urlsplit(str(row["url"]))
        if address.scheme in ("http", "https") and address.hostname:
            return address.hostname
    raise row.error(f"the url {row['url']!r} is not an http:// or https:// address")


def _posted_at(row: Row, now: datetime, day_first: bool | None) -> datetime | None:
    if not (written := row["posted_at"]):
        return None
    if unix := UNIX_TIME.fullmatch(written):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    if SERIAL_DATE.fullmatch(written):
        days = timedelta(days=float(written.replace(",", ".")))
        return SERIAL_EPOCH + timedelta(seconds=round(days.total_seconds()))
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
    orders = (True, False) if day_first is None else (day_first,)
    readings = {parse_date(written, now, day_first=order) for order in orders} - {None}
    if len(readings) > 1:
        raise row.error(f"posted_at {written!r} is ambiguous. Add --day-first or --month-first.")
    if not readings:
        raise row.error(f"posted_at {written!r} is not a date like 2026-01-31T08:00:00Z")
    return readings.pop()
