"""How commands print: JSON Lines for programs, tables and progress bars for people."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click
import msgspec

if TYPE_CHECKING:
    from rich.console import Console


TABLE_ROWS = 500
# Room for an ID, a time or a short site name, which are of no use in pieces.
UNBROKEN_WIDTH = 16
COLUMN_GAP = 2
# Crawled text must not reach the terminal as escape sequences.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def print_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], *, empty: str | None = None
) -> None:
    """Print each row as a JSON line or, on a terminal, its `columns` in a table.

    Without rows, the person is told `empty`.
    """
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    rows = chain(first, remaining)
    if empty and not first:
        tell(empty)
    elif sys.stdout.isatty():
        print_table(rows, columns)
    else:
        for row in rows:
            sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")


def print_table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Where the terminal is too narrow for the columns, each row becomes a block of lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console, remaining = Console(), iter(rows)
    while chunk := list(islice(remaining, TABLE_ROWS)):
        cells = [[Text(_cell(row.get(name))) for name in columns] for row in chunk]
        widths = (
            max(len(name), *(row[number].cell_len for row in cells))
            for number, name in enumerate(columns)
        )
        if sum(min(width, UNBROKEN_WIDTH) + COLUMN_GAP for width in widths) <= console.width:
            headed = (Column(name, overflow="fold") for name in columns)
            table = Table(*headed, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False)
            for row in cells:
                table.add_row(*row)
        else:
            table = Table.grid(
                Column(style="bold"), Column(overflow="fold"), padding=(0, COLUMN_GAP)
            )
            for row in cells:
                for name, cell in zip(columns, row, strict=True):
                    if cell:
                        table.add_row(name, cell)
                table.add_row()
        console.print(table)


def with_progress[T](items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """The items, counted on standard error when that is a terminal."""
    return _tracked(items, label, total) if sys.stderr.isatty() else items


def working(label: str) -> AbstractContextManager[object]:
    """A spinner for work that cannot be counted, when standard error is a terminal."""
    return _messages().status(label) if sys.stderr.isatty() else nullcontext()


def tell(message: str) -> None:
    """A line for the person, which stays out of a program's input."""
    # Naming the stream lets a progress bar, which stands in for it, make room.
    click.echo(plain(message), sys.stderr)


def plain(text: str) -> str:
    return CONTROLS.sub(" ", text)


def _tracked[T](items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    # A stream has no total, so a share and a remaining time would show nothing.
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=_messages(), transient=True) as progress:
        yield from progress.track(items, total)


@cache
def _messages() -> Console:
    from rich.console import Console

    return Console(stderr=True)


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case float():
            return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
        case list() | tuple():
            return ", ".join(map(_cell, value))
    return plain(str(value))
