"""Reads users' files as people save them: text, tables of rows, and plain lists."""

import csv
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from sentinel.errors import InputError

# Characters in one row of a table, and in a file that is read whole.
SIZE_LIMIT = 32_000_000
SAMPLE_BYTES = 1 << 20
HEADER_WITHIN_LINES = 20
FENCE = "```"
SEPARATORS = ",;\t|"
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1251", "cp1252"),
)


class Row(dict[str, Any]):
    """The cells that were asked for, as text; an empty or absent optional cell is None."""

    def __init__(self, place: str) -> None:
        self.place = place

    def error(self, problem: str) -> InputError:
        """An error to raise for a bad value; it names the file and the line."""
        return InputError(f"{self.place}: {problem}")


def read_text(path: str | Path) -> str:
    with _open(path) as file:
        return _whole(file, _label(path))


def read_rows(
    path: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    on_ignored: Callable[[list[str]], None] | None = None,
) -> Iterator[Row]:
    """Stream the rows of a JSON Lines, JSON or CSV file; "-" is standard input.

    `on_ignored` is told of the first row's other columns, if it has any.
    """
    name = _label(path)
    with _open(path) as file:
        lines = _unfenced(_lines(file, name))
        head: list[str] = []
        for line in lines:
            head.append(line)
            if not line.isspace():
                break
        else:
            return
        lines = chain(head, lines)
        match "".join(head).lstrip()[0]:
            case "{":
                records = _json_lines(lines, name)
            case "[":
                records = _json_array("".join(head) + _whole(file, name).rstrip("`\n"), name)
            case _:
                records = _csv_table(lines, name, required, optional)
        for number, (place, record) in enumerate(records):
            row = _row(place, record, required, optional)
            if on_ignored and number == 0:
                ignored = [column for column in map(_column_name, record) if column not in row]
                if any(ignored):
                    on_ignored(list(filter(None, ignored)))
            yield row


def read_list(path: str | Path, columns: Sequence[str]) -> Iterator[Row]:
    """The entries of a list whose header, like all columns but the first, is optional.

    Lines that start with "# " are comments. With one column, separators are part of the entry.
    """
    return parse_list(read_text(path), path, columns)


def parse_list(text: str, path: str | Path, columns: Sequence[str]) -> Iterator[Row]:
    """Like `read_list`, for a file that has already been read."""
    name = _label(path)
    lines = [
        "" if line.lstrip().startswith(("# ", "#\n", "##", "sep=")) else line
        for line in _unfenced(io.StringIO(text))
    ]
    # Where ";" separates, "," may be the decimal mark; hence the order, which settles a tie.
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    entries = list(_csv_cells(lines, name, separator))
    names = list(columns)
    for position, (_, cells) in enumerate(entries[:HEADER_WITHIN_LINES]):
        header = list(map(_column_name, cells))
        known = set(header) & set(columns)
        # Further down, a lone column name is more likely an entry.
        if columns[0] in known and (position == 0 or len(known) > 1):
            names, entries = header, entries[position + 1 :]
            break
    for place, cells in entries:
        record = _by_name(place, names, cells, separator)
        stripped = {column: cell.strip() for column, cell in record.items()}
        yield _row(place, stripped, columns[:1], columns[1:])


def decode(data: bytes, name: str) -> str:
    """The text of a file that has already been read."""
    with _decoded(io.BytesIO(data), name) as file:
        return file.read()


@contextmanager
def _open(path: str | Path) -> Iterator[TextIO]:
    name = _label(path)
    try:
        with _decoded(sys.stdin.buffer if str(path) == "-" else io.FileIO(path), name) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}") from error


@contextmanager
def _decoded(source: Any, name: str) -> Iterator[TextIO]:
    import chardet

    with io.BufferedReader(source, SAMPLE_BYTES) as stream:
        encoding = chardet.detect(
            stream.peek(SAMPLE_BYTES),
            max_bytes=SAMPLE_BYTES,
            include_encodings=ENCODINGS,
            prefer_superset=False,
            no_match_encoding=None,
            compat_names=False,
        )["encoding"]
        try:
            # What follows a start in ASCII is most likely UTF-8.
            yield io.TextIOWrapper(stream, "utf-8" if encoding in ("ascii", None) else encoding)
        except UnicodeError as error:
            raise InputError(
                f"{name} is not text in one encoding. Save it as UTF-8, and a spreadsheet as CSV."
            ) from error


def _label(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def _whole(file: TextIO, name: str) -> str:
    text = file.read(SIZE_LIMIT + 1)
    if len(text) > SIZE_LIMIT:
        raise InputError(f"{name} has more than {SIZE_LIMIT:,} characters")
    return text


def _lines(file: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(SIZE_LIMIT + 1), ""), 1):
        if len(line) > SIZE_LIMIT:
            raise InputError(f"{name}, line {number}: more than {SIZE_LIMIT:,} characters")
        yield line


def _unfenced(lines: Iterator[str]) -> Iterator[str]:
    """If the lines open with Markdown's fence, as in a copy from a chat, fences become blank."""
    for line in lines:
        if line.startswith(FENCE):
            yield "\n"
            yield from ("\n" if rest.rstrip() == FENCE else rest for rest in lines)
        else:
            yield line
        if not line.isspace():
            yield from lines


# Numbers stay as they are written, so that a row reads the same from JSON and from CSV.
_JSON = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def _parse_json(text: str, name: str, first_line: int) -> Any:
    try:
        return _JSON.decode(text.rstrip())
    except json.JSONDecodeError as error:
        place = f"{name}, line {first_line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}: column {error.colno})") from error
    except RecursionError as error:
        raise InputError(f"{name}, line {first_line}: the JSON is nested too deeply") from error


def _json_lines(lines: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield f"{name}, line {number}", _parse_json(line.lstrip("\ufeff"), name, number)


def _json_array(text: str, name: str) -> Iterator[tuple[str, Any]]:
    for number, record in enumerate(_parse_json(text, name, 1), 1):
        yield f"{name}, item {number}", record


def _csv_table(
    lines: Iterator[str], name: str, required: Sequence[str], optional: Sequence[str]
) -> Iterator[tuple[str, Any]]:
    """The header is the first line that names the required columns; it shows the separator."""
    first = ""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        first = first or line.strip()
        for separator in SEPARATORS:
            if set(required) <= set(map(_column_name, line.split(separator))):
                padded = f"{separator} " in line
                rows = _csv_cells(chain([line], lines), name, separator, number, padded=padded)
                place, cells = next(rows)
                header = list(map(_column_name, cells))
                _refuse_repeats(place, header, [*required, *optional])
                yield from ((at, _by_name(at, header, row, separator)) for at, row in rows)
                return
    raise InputError(
        f"{name} needs a header line that names the column{'s' * (len(required) > 1)} "
        f"{' and '.join(required)}, or a JSON object on each line. It starts with {first[:80]!r}"
    )


def _refuse_repeats(place: str, header: list[str], wanted: Sequence[str]) -> None:
    for column in wanted:
        if header.count(column) > 1:
            raise InputError(f'{place}: more than one column is called "{column}"')


def _csv_cells(
    lines: Iterable[str], name: str, separator: str, first_line: int = 1, *, padded: bool = False
) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row that is not empty, less the empty cells at its end."""
    csv.field_size_limit(SIZE_LIMIT)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    place = f"{name}, line {first_line}"
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield place, cells
            place = f"{name}, line {first_line + reader.line_num}"
    except csv.Error as error:
        raise InputError(
            f'{place}: not valid CSV ({error}). Close each quotation mark, and write "" for one '
            "inside a cell."
        ) from error


def _by_name(place: str, header: list[str], cells: list[str], separator: str) -> dict[str, str]:
    if len(header) == 1:
        return {header[0]: separator.join(cells)}
    if len(cells) > len(header):
        raise InputError(
            f"{place}: {len(cells)} cells for the columns {', '.join(header)}. "
            f"Put quotation marks around a cell that contains {separator!r}."
        )
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _column_name(cell: str) -> str:
    return "_".join(cell.strip().strip('"').lower().replace("-", " ").split())


def _row(place: str, record: Any, required: Sequence[str], optional: Sequence[str]) -> Row:
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected an object with {', '.join(required)}")
    if not all(column in record for column in chain(required, optional)):
        record = {_column_name(column): value for column, value in record.items()} | record
    row = Row(place)
    for column in required:
        if column not in record:
            raise row.error(f'"{column}" is missing')
        row[column] = _cell(row, column, record[column])
    for column in optional:
        row[column] = _cell(row, column, record.get(column)).strip() or None
    return row


def _cell(row: Row, column: str, value: Any) -> str:
    match value:
        case str():
            # JSON can spell half of a surrogate pair, which nothing can store or print.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case bool():
            return str(value).lower()
        case None:
            return ""
    raise row.error(f'"{column}" must be text or a number')
