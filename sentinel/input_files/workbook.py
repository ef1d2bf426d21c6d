"""Reads Excel workbooks (.xlsx), within limits that keep a small file from growing huge."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

from sentinel.errors import InputError
from sentinel.input_files.files import Bytes
from sentinel.input_files.sheets import Line, trimmed

ZIP = b"PK\x03\x04"
# The container of .xls files, and of workbooks with a password.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_BYTES = 250_000_000
# Real workbooks unpack to about ten times their size.
MAX_RATIO = 100
ANY_RATIO_BYTES = 10_000_000
MAX_ROWS = 1_048_576
# A far cell brings the empty ones before it, and one stored text may fill any number of cells.
MAX_CELLS = 20_000_000
MAX_CHARACTERS = 250_000_000
# Only a header's type matters.
STYLED_ROWS = 20


def is_workbook(stream: Bytes) -> bool:
    return stream.peek(len(ZIP)).startswith((ZIP, COMPOUND_FILE))


def read_workbook(stream: Bytes, name: str) -> Iterator[tuple[str, Iterator[Line]]]:
    """The tab and the lines of each sheet that is not hidden. Formulas give their saved values."""
    from openpyxl import load_workbook

    if stream.peek(len(ZIP)).startswith(COMPOUND_FILE):
        raise InputError(f"{name} is an old .xls file, or has a password. Save it as plain .xlsx.")
    packed = stream.read(MAX_UNPACKED_BYTES + 1)
    with _refusing_damage(name), warnings.catch_warnings(action="ignore"):
        _check_unpacked_size(packed, name)
        book = load_workbook(io.BytesIO(packed), read_only=True, data_only=True, keep_links=False)
    room = _Room(name)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _lines(sheet, f"{name}, sheet {sheet.title}", room)


class _Room:
    """What all the sheets of a workbook may still hold."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._left = {"cells": MAX_CELLS, "characters": MAX_CHARACTERS, "rows": MAX_ROWS}
        self._limits = dict(self._left)

    def take(self, amount: int, unit: str) -> None:
        self._left[unit] -= amount
        if self._left[unit] < 0:
            raise _too_large(self._name, f"has more than {self._limits[unit]:,} {unit}")


def _check_unpacked_size(packed: bytes, name: str) -> None:
    """A part cannot unpack to more than it declares: `zipfile` stops there."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

    if len(packed) > MAX_UNPACKED_BYTES:
        raise _too_large(name, f"has more than {MAX_UNPACKED_BYTES // 10**6} MB")
    with ZipFile(io.BytesIO(packed)) as archive:
        parts = archive.infolist()
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise BadZipFile
    limit = min(MAX_UNPACKED_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * len(packed)))
    if sum(part.file_size for part in parts) > limit:
        raise _too_large(name, f"unpacks to more than {limit // 10**6} MB")


def _too_large(name: str, excess: str) -> InputError:
    return InputError(f"{name} {excess}. Save it as CSV, which may have any size.")


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise InputError(
            f"{name} is no .xlsx workbook, or is damaged. Save it again as .xlsx or as CSV."
        ) from error


def _lines(sheet: Any, name: str, room: _Room) -> Iterator[Line]:
    # Some programs declare too few rows, and others a million.
    sheet.reset_dimensions()
    with _refusing_damage(name):
        for number, row in enumerate(_quietly(sheet.iter_rows()), 1):
            room.take(1, "rows")
            room.take(len(row), "cells")
            if cells := trimmed([_text(cell.value) for cell in row]):
                room.take(sum(map(len, cells)), "characters")
                is_bold = number <= STYLED_ROWS and all(c.font.b for c in row if c.value)
                yield Line(f"{name}, row {number}", number, cells, is_bold)


def _quietly(rows: Iterator[Any]) -> Iterator[Any]:
    """openpyxl warns of each feature that it could not write back, such as a drop-down list."""
    while True:
        with warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        yield row


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case str() if "_x" in value:
            from openpyxl.utils.escape import unescape

            # Excel writes a carriage return as _x000D_.
            return unescape(value).replace("\r\n", "\n").encode(errors="replace").decode()
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case date():
            return value.isoformat()
    return str(value)
