"""Every kind of export, in every format."""

from collections.abc import Collection, Iterable, Iterator
from typing import BinaryIO

from sentinel.errors import InputError
from sentinel.model.actors import Bookmark
from sentinel.model.filters import Filters
from sentinel.model.findings import State
from sentinel.services.contacts.index import BACKFILL
from sentinel.services.handover.contacts import contact_rows
from sentinel.services.handover.misp import write_misp
from sentinel.services.handover.stix import write_stix
from sentinel.services.review import export
from sentinel.services.review.export import Row
from sentinel.store import Store

FIELDS = export.FIELDS | {
    "contacts": "contact posts sites authors first_seen last_seen id spellings addresses offers "
    "confirmed topics campaigns shared found_at updated_at"
}
FORMATS = ("jsonl", "csv", "xlsx", "stix", "misp")
# When Sentinel found it, as against when it was written.
FOUND = {"posts": "first_seen", "findings": "found_at", "contacts": "found_at", "revisions": "at"}


def select_rows(
    store: Store, kind: str, filters: Filters, states: Collection[State], found: Filters
) -> Iterator[Row]:
    """Of `found`, only the period counts."""
    if found != Filters() and kind not in FOUND:
        raise InputError(f"The only filter for {kind} is the site")
    if kind == "contacts":
        rows = contact_rows(store, filters, states)
    else:
        rows = export.export_rows(store, kind, filters, states)
    if since := found.since:
        rows = (row for row in rows if row[FOUND[kind]] >= since)
    if until := found.until:
        rows = (row for row in rows if row[FOUND[kind]] < until)
    return rows


def check_format(kind: str, file_format: str) -> None:
    if file_format in {"stix", "misp"} and kind != "contacts":
        raise InputError(f"Only contacts can be written as {file_format.upper()}, not {kind}")


def write_rows(
    store: Store, rows: Iterable[Row], kind: str, file_format: str, file: BinaryIO, scope: str
) -> None:
    """Exports of one `scope` update one MISP event."""
    columns = FIELDS[kind].split()
    match file_format:
        case "csv":
            export.write_csv(rows, columns, file)
        case "xlsx":
            from sentinel.services.handover.workbook import write_xlsx

            write_xlsx(rows, columns, file)
        case "stix":
            write_stix(rows, _origin(store), file)
        case "misp":
            write_misp(rows, _origin(store) + scope, file)
        case _:
            export.write_jsonl(rows, file)


def _origin(store: Store) -> str:
    """The millisecond in which its index of contacts was begun tells one store from another."""
    mark = store.get(Bookmark, BACKFILL)
    return str(mark and mark.at)
