"""Rows as an Excel workbook, in which crawled text is never a formula."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, BinaryIO

import msgspec
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from sentinel.errors import InputError
from sentinel.services.review.export import Row, cut_to_cell

MOST_ROWS = 1_048_575
COLUMN_WIDTH = 22
NOT_XML = {0xFFFE: None, 0xFFFF: None}


def write_xlsx(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sentinel")
    sheet.freeze_panes = "A2"
    for number in range(1, len(columns) + 1):
        sheet.column_dimensions[get_column_letter(number)].width = COLUMN_WIDTH
    headings = [WriteOnlyCell(sheet, name) for name in columns]
    for heading in headings:
        heading.font = Font(bold=True)
    sheet.append(headings)
    for number, row in enumerate(rows):
        if number == MOST_ROWS:
            raise InputError(f"A sheet holds {MOST_ROWS:,} rows. Add a filter, or export as CSV")
        sheet.append([_cell(sheet, row[name]) for name in columns])
    book.save(file)


def _cell(sheet: Any, value: Any) -> Any:
    match value:
        case datetime():
            return value.replace(tzinfo=None)
        case list() if all(isinstance(item, str) for item in value):
            return _cell(sheet, "\n".join(value) or None)
        case list() | dict():
            return _cell(sheet, msgspec.json.encode(value).decode() if value else None)
        case str():
            text = ILLEGAL_CHARACTERS_RE.sub("", value).translate(NOT_XML)
            cell = WriteOnlyCell(sheet, cut_to_cell(text))
            cell.data_type = "s"
            return cell
    return value
