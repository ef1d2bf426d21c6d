"""`sentinel compare`"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from sentinel.cli.output import print_rows, with_progress, working
from sentinel.errors import InputError
from sentinel.input_files import read_rows
from sentinel.services.copies.files import compare_files, compare_texts

COLUMNS = ["similarity", "coverage", "copied", "passages"]


@click.command("compare")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("other", type=click.Path(path_type=Path), required=False)
def command(file: Path, other: Path | None) -> None:
    """Measure how far one text copies another.

    FILE has rows of `seed` and `text`. Or FILE is the protected text and OTHER the suspect, as
    plain text or HTML; then the Jaccard scores of their links and terms are given too.
    """
    if other is not None:
        with working("Comparing"):
            comparison = compare_files(file, other)
        _print([comparison], ["link_score", "term_score", *COLUMNS])
    else:
        _print(with_progress(_compare_rows(file), "Comparing"), COLUMNS)


def _compare_rows(file: Path) -> Iterator[dict[str, Any]]:
    for row in read_rows(file, ["seed", "text"]):
        try:
            yield compare_texts(row["seed"], row["text"])
        except InputError as error:
            raise row.error(str(error)) from error


def _print(rows: Iterable[dict[str, Any]], columns: list[str]) -> None:
    if sys.stdout.isatty():
        rows = [
            row | {"passages": " … ".join(passage["text"] for passage in row["passages"])[:300]}
            for row in rows
        ]
    print_rows(rows, columns)
