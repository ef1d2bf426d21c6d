"""Stored records as rows for other programs. Only the fields named here ever leave the store."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from io import TextIOWrapper
from itertools import chain, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import msgspec

from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, State
from sentinel.model.pages import Page
from sentinel.model.posts import Post, Revision
from sentinel.model.sites import Site
from sentinel.services.contacts.index import recorded_contacts
from sentinel.services.findings.history import is_edited_since, matched_text
from sentinel.services.posts.batches import BATCH, Match, select_findings, select_posts
from sentinel.store import Store
from sentinel.text.cards import mask_cards

Row = dict[str, Any]

FIELDS = {
    "posts": "id site url thread_id title author posted_at text quotes signature language "
    "revision deleted_at hidden_text truncated media short_links first_seen "
    "time_basis time_precision",
    "findings": "id key campaign state kind topic score flagged reason excerpt terms facts "
    "contacts site post url title author posted_at language text deleted_at found_at evidence "
    "verdict note reviewed_at part matched_text edited_since hidden_text truncated file",
    "revisions": "id site post url author change at revision title text quotes hidden_text links",
    "pages": "id site url kind series number depth status detail title visits fetched_at "
    "changed_at queue next_visit",
    "sites": "id url kind watch rendered health health_detail added_at crawled_at last_success "
    "next_visit",
}
FROM_POST = "title author posted_at language text deleted_at hidden_text truncated".split()
WRITTEN = frozenset(
    """title text quotes signature hidden_text media excerpt reason matched_text latest_text
    earlier_texts note""".split()
)

# Where the list separator is a semicolon, Excel starts a cell after each one too.
FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])")
# Excel spills what exceeds 32,767 UTF-16 units into the next row.
LONGEST_CELL_BYTES = 2 * 32_700


def export_rows(
    store: Store, kind: str, filters: Filters, states: Collection[State] = ()
) -> Iterator[Row]:
    if states and kind != "findings":
        raise InputError(f"Only findings and their contacts have a state, not {kind}")
    if kind == "findings":
        return finding_rows(store, select_findings(store, filters, states))
    if kind == "revisions":
        return map(mask_row, _revision_rows(store, filters))
    records = select_posts(store, filters) if kind == "posts" else _by_site(store, kind, filters)
    names = FIELDS[kind].split()
    rows = ({name: getattr(record, name) for name in names} for record in records)
    return map(mask_row, map(_with_media_rows, rows)) if kind == "posts" else rows


def mask_row(row: Row) -> Row:
    """Star out the card numbers in whatever an author wrote."""
    return row | {name: _masked(row[name]) for name in WRITTEN.intersection(row) if row[name]}


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_masked, value))
    if isinstance(value, dict):
        return {name: _masked(item) for name, item in value.items()}
    return mask_cards(value) if isinstance(value, str) else value


def _revision_rows(store: Store, filters: Filters) -> Iterator[Row]:
    names = FIELDS["revisions"].split()
    for batch in store.scan(Revision):
        posts = store.get_many(Post, {change.post for change in batch})
        if filters.topic:
            found = store.values(
                Finding, ["post"], {"post": {"$in": [*posts]}, "topic": filters.topic}
            )
            posts = {key: posts[key] for (key,) in found}
        for change in batch:
            if (post := posts.get(change.post)) and filters.admits(post):
                yield {
                    name: getattr(change if hasattr(change, name) else post, name) for name in names
                }


def _with_media_rows(post: Row) -> Row:
    return post | {"media": [file.as_row() for file in post["media"]]}


def finding_rows(store: Store, matches: Iterator[Match]) -> Iterator[Row]:
    names = FIELDS["findings"].split()
    while batch := list(islice(matches, BATCH)):
        mentioned = recorded_contacts(store, {p.id for one, p in batch if one.contacts is None})
        for finding, post in batch:
            text = matched_text(store, finding, post) or finding.excerpt
            known = {name: getattr(post, name) for name in FROM_POST} | {
                # The part that matched is as it was then.
                finding.part: text,
                "matched_text": text,
                "edited_since": is_edited_since(finding, post),
                "contacts": sorted(finding.contacts or mentioned.get(post.id, [])),
            }
            row = {name: known[name] if name in known else getattr(finding, name) for name in names}
            yield mask_row(row)


def write_jsonl(rows: Iterable[Row], file: BinaryIO) -> None:
    file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> None:
    # Without the byte order mark, Excel reads UTF-8 in the local code page.
    text = TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows([_cell(row[name]) for name in columns] for row in rows)
    finally:
        text.detach()


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A place for a file or folder that becomes `path` only once it is complete."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            draft = Path(scratch, path.name)
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error


def _by_site(store: Store, kind: str, filters: Filters) -> Iterator[Any]:
    if filters != Filters(site=filters.site):
        raise InputError(f"The only filter for {kind} is the site")
    if kind == "sites":
        return iter(store.find(Site, {"id": filters.site} if filters.site else None, order=["id"]))
    # Pages' IDs lead with their site, so those of one site stand together.
    start = f"{filters.site}|" if filters.site else ""
    pages = chain.from_iterable(store.scan(Page, after=start))
    return takewhile(lambda page: page.id.startswith(start), pages)


def _cell(value: Any) -> Any:
    match value:
        case None | [] | dict() if not value:
            return ""
        case datetime():
            return msgspec.to_builtins(value)
        case list() | dict():
            return _cell(msgspec.json.encode(value).decode())
        case str():
            return cut_to_cell(FORMULA.sub("'", value))
    return value


def cut_to_cell(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) > LONGEST_CELL_BYTES:
        return units[:LONGEST_CELL_BYTES].decode("utf-16-le", "ignore") + " [cut]"
    return text
