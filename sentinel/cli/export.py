"""`sentinel export`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, get_args

import click

from sentinel.cli.filters import filter_options, warn_of_misnamed
from sentinel.cli.output import with_progress
from sentinel.config import store_location
from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.findings import State
from sentinel.services.review.export import FIELDS, drafted, export_rows, write_csv, write_jsonl
from sentinel.store import open_store

SPREADSHEETS = {".xlsx", ".xls", ".ods"}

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
    type=click.Choice(["jsonl", "csv"]),
    help="By default jsonl, unless the output file ends in .csv.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file to write."
)
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@states_option
@filter_options
def command(
    kind: str,
    file_format: str | None,
    output: Path | None,
    force: bool,
    states: tuple[State, ...],
    filters: Filters,
) -> None:
    """Write posts, findings, pages or sites as JSON Lines or CSV."""
    if file_format is None and output:
        file_format = _format_of(output)
    with open_store() as store, _destination(output, force) as file:
        warn_of_misnamed(store, filters)
        rows = export_rows(store, kind, filters, states)
        counted = rows if file.isatty() else with_progress(rows, "Exporting")
        if file_format == "csv":
            write_csv(counted, FIELDS[kind].split(), file)
        else:
            write_jsonl(counted, file)


def _format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in SPREADSHEETS:
        raise InputError(f"Sentinel writes no {suffix} files. Spreadsheets open {path.stem}.csv")
    return "csv" if suffix == ".csv" else "jsonl"


def _is_part_of_store(path: Path) -> bool:
    store = Path(store_location()).expanduser().resolve()
    return str(path.resolve()) in {f"{store}{part}" for part in ("", "-wal", "-shm")}


@contextmanager
def _destination(path: Path | None, force: bool) -> Iterator[BinaryIO]:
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
