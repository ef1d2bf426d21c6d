"""How commands print: JSON Lines for programs, tables and progress bars for people."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import click
import msgspec

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")

TABLE_ROWS = 500
# Crawled text must not reach the terminal as escape sequences.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def print_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Print each row as a JSON line or, on a terminal, its `columns` in a table."""
    if sys.stdout.isatty():
        print_table(rows, columns)
        return
    for row in rows:
        sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")


def print_table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    remaining = iter(rows)
    while chunk := list(islice(remaining, TABLE_ROWS)):
        table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD)
        for row in chunk:
            table.add_row(*(Text(_cell(row.get(name))) for name in columns))
        Console().print(table)


def with_progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """The items, counted on standard error when that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, label, total=total, console=_messages(), transient=True)


def working(label: str) -> AbstractContextManager[object]:
    """A spinner for work that cannot be counted, when standard error is a terminal."""
    return _messages().status(label) if sys.stderr.isatty() else nullcontext()


def tell(message: str) -> None:
    """A line for the person, which stays out of a program's input."""
    # Naming the stream lets a progress bar, which stands in for it, make room.
    click.echo(plain(message), sys.stderr)


def plain(text: str) -> str:
    return CONTROLS.sub(" ", text)


@cache
def _messages() -> "Console":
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
