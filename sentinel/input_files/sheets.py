"""Lines of cells, from CSV or from a workbook, before any is taken for a header."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sentinel.errors import InputError
from sentinel.input_files.files import SIZE_LIMIT

# Tells the person how a file was understood, where it could have been meant otherwise.
type Note = Callable[[str], None]


def unheard(message: str) -> None:
    """The `Note` of a caller with nobody to tell."""


@dataclass(slots=True)
class Line:
    """A row that is not empty, less the empty cells at its end."""

    place: str
    number: int
    cells: list[str]
    is_bold: bool = False

    def cell(self, position: int) -> str:
        return self.cells[position].strip() if position < len(self.cells) else ""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")


@dataclass(slots=True, kw_only=True)
class Sheet:
    # For messages: the file, and the tab of a workbook.
    name: str
    lines: list[Line]
    tab: str | None = None
    # Empty for a workbook and for JSON, whose cells cannot have been cut wrongly.
    separator: str = ""


def trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def csv_lines(
    lines: Iterable[str], name: str, separator: str, first: int = 1, *, padded: bool = False
) -> Iterator[Line]:
    csv.field_size_limit(SIZE_LIMIT)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = first
    try:
        for cells in reader:
            if trimmed(cells):
                yield Line(f"{name}, line {number}", number, cells)
            number = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: not valid CSV ({error}). Close each quotation mark, and "
            'write "" for one inside a cell.'
        ) from error


def fitted(line: Line, header: Line, separator: str) -> list[str]:
    """A cell for each column. In a file of one column, separators are part of the text."""
    width = len(header.cells)
    if separator and len(line.cells) > width:
        if width == 1:
            return [separator.join(line.cells)]
        raise line.error(
            f"{len(line.cells)} cells for the columns {', '.join(header.cells)}. "
            f"Put quotation marks around a cell that contains {separator!r}."
        )
    return line.cells + [""] * (width - len(line.cells))
