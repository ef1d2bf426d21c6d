"""Finds the texts of a file of examples, and their labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sentinel.errors import InputError
from sentinel.input_files.headings import (
    HEADER_WITHIN_LINES,
    column_name,
    find_header,
    locate,
    positions,
)
from sentinel.input_files.lists import Table, chosen_sheets, read_table
from sentinel.input_files.rows import SEPARATORS, csv_table
from sentinel.input_files.sheets import Line, Note, Sheet, csv_lines, fitted, unheard
from sentinel.services.training.labels import ANSWERS, plain_label, positive_labels, side_of

# Each text, and whether it belongs to the topic.
Labelled = dict[str, bool]

MOST_LABELS = 12
LONGEST_LABEL = 30
ABOUT_THE_POST = re.compile(
    r"(.*_)?(id|url|title|author|user|site|source|language|lang|date|at|revision|reply|format)"
    r"|作者|来源|语言|日期|时间"
)


@dataclass(slots=True, kw_only=True)
class Labelling:
    """What the person has said about the labels."""

    topic: str
    column: str | None = None
    positive: Sequence[str] = ()
    all_positive: bool = False
    note: Note = unheard

    def by_name(self, name: str) -> bool:
        """Texts without labels are positive, unless their file, sheet or folder says otherwise."""
        label = plain_label(name)
        return self.all_positive or label in ANSWERS or side_of(label, self.topic) is not False


@dataclass(slots=True)
class _Column:
    heading: str
    cells: list[str]

    def labels(self) -> Counter[str]:
        """Empty if the cells are too many or too long to be labels."""
        written = Counter(self.cells)
        if len(written) > 3 * MOST_LABELS or max(map(len, written), default=0) > LONGEST_LABEL:
            return Counter()
        labels: Counter[str] = Counter()
        for cell, count in written.items():
            labels[plain_label(cell)] += count
        return labels


def read_example_table(path: str, labelling: Labelling) -> Labelled:
    table = read_table(path, any_size=True)
    sheets = table.sheets or [_cut(table, labelling)]
    examples: Labelled = {}
    for sheet in chosen_sheets(sheets, lambda sheet: _header(sheet) is not None, labelling.note):
        if sheet.lines:
            name = sheet.tab if sheet.tab and len(sheets) > 1 else Path(path).stem
            examples |= _read_sheet(sheet, name, labelling)
    if not examples:
        raise InputError(f"{table.name} has no rows with a text.")
    return examples


def _cut(table: Table, labelling: Labelling) -> Sheet:
    """Text is CSV with or without a header, or lines that may start or end with a label."""
    name = table.name
    if headed := csv_table(iter(table.lines), name, ["text"], ["label"]):
        header, *body = headed[1]
        # "Call, text, or write" is no header if the lines below have no such cells.
        if len(header.cells) == 1 or 2 * sum(len(line.cells) > 1 for line in body) >= len(body):
            return Sheet(name=name, lines=[header, *body], separator=headed[0])
    if Path(name).suffix.lower() in {".csv", ".tsv"}:
        for separator in SEPARATORS[:-1]:
            with suppress(InputError):
                cut = list(csv_lines(table.lines, name, separator))
                if len(widths := {len(line.cells) for line in cut}) == 1 and widths != {1}:
                    return Sheet(name=name, lines=cut, separator=separator)
    lines = [
        Line(f"{name}, line {number}", number, [text.strip()])
        for number, text in enumerate(table.lines, 1)
        if text.strip() and not text.startswith("# ")
    ]
    if not labelling.all_positive:
        _cut_off_labels(lines, labelling)
    for line in lines:
        line.cells = list(map(_unquoted, line.cells))
    return Sheet(name=name, lines=lines)


def _cut_off_labels(lines: list[Line], labelling: Labelling) -> None:
    for mark in ("\t", *SEPARATORS, ":", "：", " "):
        if 2 * sum(mark in line.cells[0] for line in lines) <= len(lines):
            continue
        for cut in (str.rpartition, str.partition):
            pairs = [cut(line.cells[0], mark) for line in lines]
            if cut is str.partition:
                pairs = [pair[::-1] for pair in pairs]
            ends = [end.strip() if found else "" for _, found, end in pairs]
            if _are_labels(ends, mark, labelling):
                for line, (text, found, _), end in zip(lines, pairs, ends, strict=True):
                    line.cells = [text.strip(), end] if found else line.cells
                return


def _are_labels(ends: list[str], mark: str, labelling: Labelling) -> bool:
    """Adverts often start or end alike, so plain words need a clear mark before them."""
    # The first line may be a header.
    counts = Counter(plain_label(end[: LONGEST_LABEL + 1].strip('"')) for end in ends[1:])
    known = sum(n for label, n in counts.items() if side_of(label, labelling.topic) is not None)
    if mark in " :：":
        return known == counts.total() and len(counts) > 1
    if 2 * known > counts.total() or counts.keys() & set(map(plain_label, labelling.positive)):
        return True
    is_short = all(0 < len(label) <= LONGEST_LABEL for label in counts)
    if mark == "\t":
        return is_short and len(counts) <= MOST_LABELS
    return is_short and len(counts) == 2 < counts.total()


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _header(sheet: Sheet) -> int | None:
    return find_header(sheet.lines[:HEADER_WITHIN_LINES], ["text"], ["label"])


def _read_sheet(sheet: Sheet, name: str, labelling: Labelling) -> Labelled:
    lines, texts, others = _columns(sheet, labelling)
    column = None if labelling.all_positive else _label_column(sheet, others, labelling)
    if column:
        return dict(zip(texts, _sides(sheet, lines, column, labelling), strict=True))
    is_positive = labelling.by_name(name)
    side = "positive" if is_positive else "negative, by its name"
    labelling.note(f"{sheet.name} has no labels, so its {len(texts):,} texts are {side}.")
    return dict.fromkeys(texts, is_positive)


def _columns(sheet: Sheet, labelling: Labelling) -> tuple[list[Line], list[str], list[_Column]]:
    """The lines that have a text, their texts, and their other columns."""
    index = _header(sheet)
    if index is None and _starts_with_headings(sheet.lines):
        index = 0
    if index is None:
        lines = sheet.lines
        width = max(len(line.cells) for line in lines)
        header = Line(sheet.name, 0, [str(number + 1) for number in range(width)])
    else:
        header, lines = sheet.lines[index], sheet.lines[index + 1 :]
    rows = [fitted(line, header, sheet.separator) for line in lines]
    width = len(header.cells)
    at = locate(header.cells, ["text"], header.place).get("text")
    if at is None:
        at = max(range(width), key=lambda at: _prose({row[at] for row in rows}))
        if width > 1:
            labelling.note(f"The texts of {sheet.name} are those of column {header.cell(at)}.")
    kept = [number for number, row in enumerate(rows) if row[at].strip()]
    others = [
        _Column(header.cell(other), [rows[number][other].strip() for number in kept])
        for other in range(width)
        if other != at
    ]
    return [lines[number] for number in kept], [rows[number][at] for number in kept], others


def _prose(cells: set[str]) -> int:
    return sum(len(cell) for cell in cells if not cell.startswith(("http://", "https://")))


def _starts_with_headings(lines: Sequence[Line]) -> bool:
    """Headings of any wording show by standing over a column of labels, and being none."""
    first, *body = lines
    if not body or max(map(len, first.cells)) > LONGEST_LABEL:
        return False
    named = [at for at in positions(first.cells, "label") if first.cell(at) not in ANSWERS]
    if named or (first.is_bold and not body[0].is_bold):
        return True
    for at, cell in enumerate(first.cells):
        labels = _Column("", [line.cell(at) for line in body]).labels()
        if 1 < len(labels) < labels.total() and plain_label(cell) not in {*labels, *ANSWERS}:
            return len(first.cells) > 1
    return False


def _label_column(sheet: Sheet, others: list[_Column], labelling: Labelling) -> _Column | None:
    headings = [column.heading for column in others]
    if labelling.column:
        for column in others:
            if column_name(column.heading) == column_name(labelling.column):
                return column
        raise InputError(
            f"{sheet.name} has no column {labelling.column!r} beside its texts, but: "
            f"{', '.join(headings) or 'none'}."
        )
    filled = [column for column in others if any(column.cells)]
    named = [filled[at] for at in positions([column.heading for column in filled], "label")]
    if len(named) == 1 and column_name(named[0].heading) == "label":
        return named[0]
    candidates = [c for c in filled if c in named or _may_hold_labels(c, labelling)]
    if wanted := set(map(plain_label, labelling.positive)):
        candidates = [column for column in filled if wanted & column.labels().keys()] or candidates
    elif len(candidates) > 1:
        candidates = [c for c in candidates if _speaks_of_sides(c, labelling)] or candidates
    if len(candidates) > 1:
        choices = ", ".join(column.heading for column in candidates)
        raise InputError(
            f"{sheet.name}: which column holds the labels? Give --label-column with one of "
            f"{choices}; or --all-positive if every text is on the topic."
        )
    return candidates[0] if candidates else None


def _may_hold_labels(column: _Column, labelling: Labelling) -> bool:
    if ABOUT_THE_POST.fullmatch(column_name(column.heading)):
        return False
    labels = column.labels()
    sides = {side_of(label, labelling.topic) for label in labels}
    repeats = 1 < len(labels) <= min(MOST_LABELS, max(2, labels.total() // 2))
    return repeats or (False in sides and len(labels) <= MOST_LABELS)


def _speaks_of_sides(column: _Column, labelling: Labelling) -> bool:
    """Whether its heading or its words are about spam and the like, and not just yes or no."""
    words = [plain_label(column.heading), *column.labels()]
    return any(side_of(w, labelling.topic) is not None for w in words if w not in ANSWERS)


def _sides(
    sheet: Sheet, lines: Sequence[Line], column: _Column, labelling: Labelling
) -> Iterator[bool]:
    plain = {cell: plain_label(cell) for cell in dict.fromkeys(column.cells)}
    labels = list(dict.fromkeys(plain.values()))
    listed = ", ".join(map(repr, labels[:MOST_LABELS])) + ", …" * (len(labels) > MOST_LABELS)
    # A column may have only ticks, and blanks for the rest.
    if "" in labels and not (labelling.positive and len(labels) == 2):
        remedy = f" If blanks are negative, give --positive {max(labels)}." * (len(labels) == 2)
        raise lines[column.cells.index("")].error(f"the label is empty.{remedy}")
    if labelling.positive:
        positive = set(map(plain_label, labelling.positive))
        if positive.isdisjoint(labels):
            raise InputError(f"{sheet.name} has no label {min(positive)!r}, but {listed}.")
    elif (guessed := _guess_positive(column.heading, labels, labelling.topic)) is not None:
        positive = guessed
        if column_name(column.heading) != "label" or not ANSWERS.keys() >= set(labels):
            chosen = ", ".join(map(repr, sorted(positive))) or "none"
            labelling.note(f"Column {column.heading} has the labels {listed}. Positive: {chosen}.")
    else:
        odd = next((c for c in plain if side_of(plain[c], labelling.topic) is None), None)
        raise lines[column.cells.index(odd) if odd else 0].error(
            f"column {column.heading} has the labels {listed}, and it is unclear which mark the "
            "topic. Name each of those with --positive, or give --all-positive if all do."
        )
    return (plain[cell] in positive for cell in column.cells)


def _guess_positive(heading: str, labels: Sequence[str], topic: str) -> set[str] | None:
    # Under "legitimate" or "not spam", yes may mean no.
    question = plain_label(heading)
    if question not in ANSWERS and side_of(question, topic) is False:
        return None
    return positive_labels(labels, topic)
