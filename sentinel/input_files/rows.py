"""Streams the rows of a table that names its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sentinel.errors import InputError
from sentinel.input_files.files import Bytes, as_text, file_name, open_bytes, text_lines
from sentinel.input_files.headings import HEADER_WITHIN_LINES, column_name, find_header, locate
from sentinel.input_files.json_records import JSON_START, as_cell, json_records
from sentinel.input_files.sheets import Line, Note, csv_lines, fitted, trimmed, unheard
from sentinel.input_files.workbook import is_workbook, read_workbook

SEPARATORS = ",;\t|，"


class Row(dict[str, Any]):
    """The cells that were asked for, as text; an empty or absent optional cell is None."""

    def __init__(self, place: str) -> None:
        self.place = place

    def error(self, problem: str) -> InputError:
        """An error to raise for a bad value; it names the file and the line."""
        return InputError(f"{self.place}: {problem}")


def read_rows(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = (), note: Note = unheard
) -> Iterator[Row]:
    """The rows of a JSON Lines, JSON, CSV or Excel file; "-" is standard input.

    `note` is told of the columns and sheets that are left out.
    """
    reader = _Reader(file_name(path), required, optional, note)
    with open_bytes(path) as stream:
        if is_workbook(stream):
            yield from reader.workbook_rows(stream)
        else:
            with as_text(stream, reader.name) as file:
                yield from reader.text_rows(text_lines(file, reader.name))


def csv_table(
    lines: Iterator[str], name: str, required: Sequence[str], optional: Sequence[str]
) -> tuple[str, Iterator[Line]] | None:
    """The separator, which the header shows, and the lines from the header on."""
    head = list(islice(lines, HEADER_WITHIN_LINES))
    readings = [
        (separator, Line(name, number, cells))
        for number, text in enumerate(head, 1)
        for separator in SEPARATORS
        if text.strip(f"{SEPARATORS} \n") and (cells := trimmed(text.split(separator)))
    ]
    index = find_header([line for _, line in readings], required, optional)
    if index is None:
        return None
    separator, number = readings[index][0], readings[index][1].number
    rest, padded = chain(head[number - 1 :], lines), f"{separator} " in head[number - 1]
    return separator, csv_lines(rest, name, separator, number, padded=padded)


@dataclass
class _Reader:
    name: str
    required: Sequence[str]
    optional: Sequence[str]
    note: Note
    _has_noted: bool = False

    def workbook_rows(self, stream: Bytes) -> Iterator[Row]:
        """Those of every sheet that has the columns."""
        skipped: dict[str, Line] = {}
        has_table = False
        for tab, lines in read_workbook(stream, self.name):
            head = list(islice(lines, HEADER_WITHIN_LINES))
            index = find_header(head, self.required, self.optional)
            if index is not None:
                has_table = True
                yield from self._rows(chain(head[index:], lines), "")
            elif head:
                skipped[tab] = head[0]
        if skipped and not has_table:
            raise self._no_header(", ".join(next(iter(skipped.values())).cells))
        if skipped:
            columns = " and ".join(self.required)
            self.note(f"Ignored sheets, which have no header with {columns}: {', '.join(skipped)}.")

    def text_rows(self, lines: Iterator[str]) -> Iterator[Row]:
        head: list[str] = []
        for first in lines:
            head.append(first)
            if not first.isspace():
                break
        else:
            return
        lines = chain(head, lines)
        if JSON_START.match(first) or first.lstrip().startswith("{"):
            is_array = first.lstrip().startswith("[")
            yield from self._json_rows(json_records(lines, self.name, is_array=is_array))
        elif table := csv_table(lines, self.name, self.required, self.optional):
            yield from self._rows(table[1], table[0])
        else:
            raise self._no_header(first.strip())

    def _rows(self, lines: Iterator[Line], separator: str) -> Iterator[Row]:
        header = next(lines)
        located = self._locate(header.cells, header.place)
        for line in lines:
            yield self._row(line.place, fitted(line, header, separator), located)

    def _json_rows(self, records: Iterator[tuple[str, Any]]) -> Iterator[Row]:
        keys, located = None, {}
        for place, record in records:
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected an object with {', '.join(self.required)}")
            if keys != (keys := list(record)):
                located = self._locate(keys, place)
            yield self._row(place, list(record.values()), located)

    def _locate(self, headings: Sequence[str], place: str) -> dict[str, int]:
        wanted = [*self.required, *self.optional]
        located = locate(headings, wanted, place)
        if missing := [column for column in self.required if column not in located]:
            raise InputError(f'{place}: "{missing[0]}" is missing')
        if not self._has_noted:
            self._has_noted = True
            others = (cell for at, cell in enumerate(headings) if at not in located.values())
            if ignored := ", ".join(filter(None, map(column_name, others))):
                self.note(f"Ignored columns: {ignored}. Sentinel reads {', '.join(wanted)}.")
        return located

    def _row(self, place: str, values: Sequence[Any], located: dict[str, int]) -> Row:
        row = Row(place)
        for column, position in located.items():
            row[column] = as_cell(values[position])
            if row[column] is None:
                raise row.error(f'"{column}" must be text or a number')
        for column in self.optional:
            row[column] = row.get(column, "").strip() or None
        return row

    def _no_header(self, first: str) -> InputError:
        return InputError(
            f"{self.name} needs a header line that names the column{'s' * (len(self.required) > 1)}"
            f" {' and '.join(self.required)}, or a JSON object on each line. "
            f"It starts with {first[:80]!r}"
        )
