"""`sentinel export`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, get_args

import click

from sentinel.cli.filters import filter_options, warn_of_misnamed
from sentinel.cli.output import with_progress
from sentinel.cli.upkeep import bring_up_to_date
from sentinel.config import store_location
from sentinel.errors import InputError
from sentinel.model.filters import Filters, parse_filters
from sentinel.model.findings import State
from sentinel.services.handover.exports import (
    FIELDS,
    FORMATS,
    check_format,
    select_rows,
    write_rows,
)
from sentinel.services.handover.resuming import Progress
from sentinel.services.review.export import drafted
from sentinel.store import open_store

FILE = click.Path(dir_okay=False, path_type=Path)

states_option = click.option(
    "--state",
    "states",
    type=click.Choice(get_args(State)),
    multiple=True,
    help="Only findings in this state; may be repeated.",
)


@click.command("export")
@click.argument("kind", type=click.Choice(list(FIELDS)))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    help="By default jsonl, unless the output file ends in .csv or .xlsx.",
)
@click.option("-o", "--output", type=FILE, help="A new file to write.")
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@click.option("--found-since", metavar="DATE", help="Only what Sentinel found from then on.")
@click.option("--found-until", metavar="DATE", help="Only what Sentinel had found by then.")
@click.option(
    "--resume", type=FILE, help="Leave out the rows that this file records, and record the others."
)
@states_option
@filter_options
def command(
    kind: str,
    file_format: str | None,
    output: Path | None,
    force: bool,
    found_since: str | None,
    found_until: str | None,
    resume: Path | None,
    states: tuple[State, ...],
    filters: Filters,
) -> None:
    """Write stored records as JSON Lines, CSV or Excel, and contacts also as STIX or MISP."""
    file_format = file_format or _format_of(output)
    check_format(kind, file_format)
    found = parse_filters(since=found_since, until=found_until)
    if resume and output and resume.resolve() == output.resolve():
        raise InputError("--resume needs a file of its own, apart from the output")
    progress = Progress(resume, kind) if resume else None
    with open_store() as store, destination(output, force) as file:
        if file_format == "xlsx" and file.isatty():
            raise InputError("A workbook needs a file. Add -o NAME.xlsx")
        warn_of_misnamed(store, filters)
        if kind == "contacts":
            bring_up_to_date(store)
        rows = select_rows(store, kind, filters, states, found)
        rows = progress.news(rows) if progress else rows
        counted = rows if file.isatty() else with_progress(rows, "Exporting")
        write_rows(store, counted, kind, file_format, file, f"{filters.site}|{filters.topic}")
        file.flush()
    if progress:
        progress.save()


def _format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if path and suffix in {".xls", ".ods"}:
        raise InputError(f"Sentinel writes no {suffix} files. Spreadsheets open {path.stem}.xlsx")
    return suffix[1:] if suffix in {".csv", ".xlsx"} else "jsonl"


def _is_part_of_store(path: Path) -> bool:
    store = Path(store_location()).expanduser().resolve()
    return str(path.resolve()) in {f"{store}{part}" for part in ("", "-wal", "-shm")}


@contextmanager
def destination(path: Path | None, force: bool) -> Iterator[BinaryIO]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    if _is_part_of_store(path):
        raise InputError(f"{path} belongs to the store. Name another file")
    if path.exists() and not (force and path.is_file()):
        remedy = "Add --force to replace it" if path.is_file() else "Redirect the output instead"
        raise InputError(f"{path} exists already. {remedy}")
    with drafted(path) as draft, draft.open("wb") as file:
        yield file
