"""Files that need no header, such as lists. They are read whole, for their columns to be judged."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentinel.errors import InputError
from sentinel.input_files.files import as_text, file_name, open_bytes, text_lines, whole
from sentinel.input_files.json_records import JSON_START, as_cell, json_records
from sentinel.input_files.sheets import Line, Note, Sheet, csv_lines, trimmed
from sentinel.input_files.workbook import is_workbook, read_workbook

COMMENT_STARTS = ("# ", "#\n", "##", "sep=")
# A record's keys become columns, and records may each bring new ones.
MAX_KEYS = 200


@dataclass(slots=True)
class Table:
    """A workbook and JSON come as `sheets`. Other text is in `lines`, yet to be cut into cells."""

    name: str
    lines: list[str] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)

    def as_list(self) -> list[Sheet]:
        """Its cells, less comments."""
        if self.sheets:
            for sheet in self.sheets:
                sheet.lines = [line for line in sheet.lines if not _is_comment(line.cells[0])]
            return [sheet for sheet in self.sheets if sheet.lines]
        texts = ["" if _is_comment(text) else text for text in self.lines]
        # Where ";" separates, "," may be the decimal mark; hence the order, which settles a tie.
        separator = max("\t;,", key=lambda mark: sum(mark in text for text in texts))
        if not any(separator in text for text in texts):
            separator = ","
        lines = list(csv_lines(texts, self.name, separator))
        return [Sheet(name=self.name, lines=lines, separator=separator)] if lines else []


def read_table(path: str | Path, *, any_size: bool = False) -> Table:
    name = file_name(path)
    with open_bytes(path) as stream:
        if is_workbook(stream):
            sheets = (
                Sheet(name=f"{name}, sheet {tab}", tab=tab, lines=list(lines))
                for tab, lines in read_workbook(stream, name)
            )
            return Table(name, sheets=[sheet for sheet in sheets if sheet.lines])
        with as_text(stream, name) as file:
            lines = text_lines(file, name)
            return text_table(lines if any_size else whole(lines, name), name)


def text_table(texts: Iterable[str], name: str) -> Table:
    lines = list(texts)
    first = next((line.lstrip() for line in lines if line.strip()), "")
    if not JSON_START.match(first):
        return Table(name, lines)
    cells = list(_json_lines(json_records(iter(lines), name, is_array=first[0] == "[")))
    return Table(name, sheets=[Sheet(name=name, lines=cells)] if cells else [])


def chosen_sheets(sheets: list[Sheet], fits: Callable[[Sheet], bool], note: Note) -> list[Sheet]:
    """Those that fit, since a workbook may also hold notes; all of them if none does."""
    chosen = [sheet for sheet in sheets if fits(sheet)] if len(sheets) > 1 else []
    if 0 < len(chosen) < len(sheets):
        ignored = ", ".join(str(sheet.tab) for sheet in sheets if sheet not in chosen)
        note(f"Ignored sheets, which lack the others' columns: {ignored}.")
    return chosen or sheets


def _is_comment(text: str) -> bool:
    return text.lstrip().startswith(COMMENT_STARTS)


def _json_lines(records: Iterator[tuple[str, Any]]) -> Iterator[Line]:
    """Objects' keys make a header. A list within an object is joined by commas."""
    placed = list(records)
    keys = list({key: None for _, item in placed if isinstance(item, dict) for key in item})
    if len(keys) > MAX_KEYS:
        raise InputError(f"{placed[0][0]}: the objects have more than {MAX_KEYS} different keys")
    if keys:
        yield Line(placed[0][0], 1, [as_cell(key) or "" for key in keys])
    for number, (place, item) in enumerate(placed, 2):
        values = map(item.get, keys) if isinstance(item, dict) else _items(item)
        if cells := trimmed([",".join(as_cell(v) or "" for v in _items(each)) for each in values]):
            yield Line(place, number, cells)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
