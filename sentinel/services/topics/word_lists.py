"""Word lists as people keep them: a column, a table of several languages, or words in a row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isclose
from pathlib import Path

from sentinel.errors import InputError
from sentinel.input_files.headings import HEADER_WITHIN_LINES, column_name
from sentinel.input_files.lists import Table, chosen_sheets
from sentinel.input_files.sheets import Line, Note, Sheet, unheard
from sentinel.services.topics.word_headings import is_title, role_of

TOTALS = {"total", "sum", "合计", "总计", "合計"}
MOST_TITLE_LINES = 5
SPREADSHEET_SUFFIXES = {".csv", ".tsv", ".xlsx"}
NUMBER = re.compile(r"[-+]?\d+(?:[.,．]\d+)?(?:[eE][-+]?\d+)?|[-+]?\.\d+")
# A longer number after a typed mark is a term, such as a telephone number.
TYPED_WEIGHT = re.compile(r"(?:[，,;；|=：]|:\s)\s*(-?\d{1,3}(?:[.．]\d+)?)$")
MARKS = re.compile(r"[、，；;|｜\t\n]")
COMMA = re.compile(r"(?<!\d),|,(?!\d{3})")
# Two words may be a phrase; three or more are a list.
SPACED_CHINESE = re.compile(r"[一-鿿]{2,}(?:\s+[一-鿿]{2,}){2,}")
BULLET = re.compile(r"\s*(?:[-*•·]\s+|•|\(?\d{1,5}(?:[.)]\s+|[、）]|[.)](?=[^\d\x00-\x7f])))")
CUT_NUMBER = re.compile(r"(?:^|[\s$€£¥])\d{1,3},000\b|\d,\d{3} ")
WRAPPING = ' \0"“”「」。'

type Weighted = Iterator[tuple[str, float]]


@dataclass(slots=True)
class _Columns:
    terms: list[int]
    weight: int | None


def read_words(table: Table, has_header: bool | None, note: Note = unheard) -> dict[str, float]:
    """Each term with its weight. Unless `has_header` is given, the first lines show it."""
    sheets = table.as_list()
    if len(sheets) > 1 and has_header is None:
        if all(_header_index(sheet.lines) is None for sheet in sheets):
            raise InputError(
                f"{table.name} has the sheets {', '.join(str(sheet.tab) for sheet in sheets)}. "
                "Head each list of terms `term`, or give --no-header to take every cell."
            )
        sheets = chosen_sheets(sheets, lambda sheet: _header_index(sheet.lines) is not None, note)
    terms: dict[str, float] = {}
    for sheet in sheets:
        index = _header_index(sheet.lines) if has_header is not False else None
        if index is None and has_header:
            # The first line may be only a title.
            index = int(any(role_of(line.cells[0]) for line in sheet.lines[1:2]))
        if index is None and has_header is None:
            _refuse_doubtful_header(sheet.lines, Path(table.name))
        weighted = _without_header(sheet) if index is None else _under_header(sheet, index, note)
        terms |= _without_total(dict(weighted))
    return terms


def _header_index(lines: Sequence[Line]) -> int | None:
    """The last line of the titles and headings at the top."""
    found = None
    for index, (line, after) in enumerate(pairwise([*lines[:HEADER_WITHIN_LINES], lines[-1]])):
        if any(map(_is_number, line.cells)):
            continue
        roles = [role_of(cell) for cell in _headings(line)]
        if _is_plain_header(line):
            return index
        # Further down, a lone heading is more likely a term.
        if index and not (index < MOST_TITLE_LINES and _is_apart(lines[index - 1], line)):
            continue
        is_header = _names_columns(line, after) and (not index or "terms" in roles)
        is_header |= line.is_bold and not after.is_bold
        if len(roles) == 1 and _is_apart(line, after):
            found = index if is_header or (not index and is_title(line.cells[0])) else found
        elif is_header:
            # Names of groups may stand above those of the columns.
            return index + (after is not line and _is_plain_header(after))
    return found


def _is_plain_header(line: Line) -> bool:
    roles = [role_of(cell) for cell in _headings(line)]
    return len(roles) > 1 and "terms" in roles and 2 * roles.count(None) < len(roles)


def _is_apart(line: Line, after: Line) -> bool:
    return line.number + 1 < after.number


def _names_columns(line: Line, after: Line) -> bool:
    """Not `snow,drugs`, nor `replica,English` above `高仿,Chinese`."""
    first, *others = map(role_of, _headings(line))
    says_more = "weight" in others or "terms" in others
    return bool(first) or (says_more and not any(map(role_of, after.cells[1:])))


def _headings(line: Line) -> list[str]:
    return MARKS.split(line.cells[0]) if len(line.cells) == 1 else line.cells


def _refuse_doubtful_header(lines: Sequence[Line], path: Path) -> None:
    """A spreadsheet's first row that is unlike the others may be a heading of any wording."""
    first, *others = (line.cell(0) for line in lines[:HEADER_WITHIN_LINES])
    if path.suffix.lower() not in SPREADSHEET_SUFFIXES or any(map(_is_number, lines[0].cells)):
        return
    is_capitalised = first[:1].isupper() and not any(other[:1].isupper() for other in others)
    is_file_name = column_name(first).removesuffix("s") == column_name(path.stem).removesuffix("s")
    is_apart = len(lines) > 1 and _is_apart(lines[0], lines[1])
    lacks_weight = len(lines[0].cells) > 1 and all(_is_number(li.cells[-1]) for li in lines[1:])
    has_heading = any(map(role_of, lines[0].cells))
    if len(others) > 1 and any([is_capitalised, is_file_name, is_apart, lacks_weight, has_heading]):
        raise lines[0].error(f"is {first!r} a heading or a term? Give --header or --no-header.")


def _under_header(sheet: Sheet, index: int, note: Note) -> Weighted:
    header, body = sheet.lines[index], sheet.lines[index + 1 :]
    skipped = "; ".join(", ".join(line.cells) for line in sheet.lines[: index + 1])
    if [*map(column_name, header.cells)] not in (["term"], ["term", "weight"]) or index:
        note(f"Taken for a heading: {skipped[:200]!r}. With --no-header it is a term.")
    if len(header.cells) == 1:
        if role_of(header.cells[0]) == "weight":
            raise InputError(f"{sheet.name} has a column of weights, but none of terms.")
        yield from _without_header(Sheet(name=sheet.name, lines=body, separator=sheet.separator))
        return
    columns = _columns(header, body, note)
    for line in body:
        if sheet.separator and len(line.cells) > len(header.cells):
            raise line.error(
                f"{len(line.cells)} cells for the columns {', '.join(header.cells)}. "
                f"Put quotation marks around a cell that contains {sheet.separator!r}."
            )
        entry = line.cell(columns.terms[0])
        weight = "" if columns.weight is None else line.cell(columns.weight)
        for position in columns.terms:
            for term in _terms(line.cell(position), at_commas=position != columns.terms[0]):
                yield term, _weight(line, entry, weight)


def _columns(header: Line, body: Sequence[Line], note: Note) -> _Columns:
    roles = [role_of(cell) for cell in header.cells]
    unknown = [at for at, role in enumerate(roles) if not role and header.cell(at)]
    numeric = [at for at in unknown if _holds_numbers(body, at)]
    terms = [at for at, role in enumerate(roles) if role == "terms"]
    names = [at for at, role in enumerate(roles) if role == "names"]
    # "Brand" holds the terms of a list of brands, but only sorts those of a list of keywords.
    terms = terms or names or [at for at in unknown if at not in numeric]
    if not terms:
        raise header.error("no column holds terms. Call one `term`.")
    # Beside the terms alone, numbers are their weights, whatever they are called.
    weight = 1 if numeric == [1] and len(roles) == 2 else None
    weight = roles.index("weight") if "weight" in roles else weight
    if ignored := [header.cell(at) for at in range(len(roles)) if at not in (*terms, weight)]:
        note(
            f"Ignored columns: {', '.join(filter(None, ignored)) or 'those without a heading'}. "
            "Sentinel reads those called `term` or `weight`."
        )
    return _Columns(terms, weight)


def _without_header(sheet: Sheet) -> Weighted:
    """Every cell is a term, but for a number at the end of a line."""
    lines = _unnumbered(sheet.lines)
    _refuse_categories(lines)
    weighed = sum(len(line.cells) == 2 and _is_number(line.cells[1]) for line in lines)
    has_weights = weighed and 2 * weighed >= sum(len(line.cells) > 1 for line in lines)
    for line in lines:
        cells, weight = [cell.strip() for cell in line.cells], ""
        if sheet.separator == "," and len(cells) > 1 and CUT_NUMBER.search(",".join(line.cells)):
            raise line.error("put quotation marks around a term that has a comma in a number")
        if len(cells) > 1 and (_is_number(cells[-1]) or (has_weights and len(cells) == 2)):
            weight = cells.pop()
        elif len(cells) > 2 and _is_number(cells[1]):
            raise line.error(
                "a weight must end its line. Or add a header, such as term,weight,note"
            )
        elif typed := TYPED_WEIGHT.search(cells[-1]):
            cells[-1], weight = cells[-1][: typed.start()], typed[1]
        for cell in cells:
            # In CSV, a comma that is still in a cell was put in quotation marks.
            for term in _terms(cell, at_commas=sheet.separator != ","):
                yield term, _weight(line, cells[0], weight)


def _unnumbered(lines: list[Line]) -> list[Line]:
    """Less their bullets, or a first column that counts them."""
    if len(lines) > 1 and all(line.cell(0) == str(n) for n, line in enumerate(lines, 1)):
        return [Line(line.place, line.number, line.cells[1:] or line.cells) for line in lines]
    if 2 * sum(bool(BULLET.match(line.cells[0])) for line in lines) > len(lines):
        for line in lines:
            if bullet := BULLET.match(line.cells[0]):
                line.cells[0] = line.cells[0][bullet.end() :]
    return lines


def _refuse_categories(lines: Sequence[Line]) -> None:
    """A column that keeps repeating itself sorts the terms, and is none of them."""
    for position in (0, 1):
        cells = [line.cell(position) for line in lines if len(line.cells) > 1]
        words = [cell for cell in cells if cell and not _is_number(cell)]
        is_paired = any(not _is_number(line.cells[1]) for line in lines if len(line.cells) > 1)
        if is_paired and len(words) > 2 and 3 * len(set(words)) <= 2 * len(words):
            raise lines[0].error(
                f"column {position + 1} repeats words such as {max(words[:50], key=words.count)!r}."
                " Add a header that calls the right column `term`, as in term,category"
            )


def _terms(cell: str, *, at_commas: bool) -> Iterator[str]:
    heading, colon, rest = cell.replace("：", ":").partition(":")
    if colon and role_of(heading):
        cell = rest
    for part in MARKS.split(COMMA.sub(";", cell) if at_commas else cell):
        term = " ".join(part.split()).strip(WRAPPING)
        yield from term.split() if SPACED_CHINESE.fullmatch(term) else filter(None, [term])


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip()))


def _holds_numbers(lines: Sequence[Line], position: int) -> bool:
    return all(map(_is_number, filter(None, (line.cell(position) for line in lines))))


def _weight(line: Line, entry: str, written: str) -> float:
    if written and not _is_number(written):
        raise line.error(f"the weight of {entry!r} is {written!r}, not a number")
    return float(re.sub("[,．]", ".", written) or 1)


def _without_total(terms: dict[str, float]) -> dict[str, float]:
    """A spreadsheet's last row may add up the others, and would outweigh them all."""
    *others, last = terms or [""]
    if last.lower() in TOTALS and len(others) > 1 and isclose(2 * terms[last], sum(terms.values())):
        del terms[last]
    return terms
