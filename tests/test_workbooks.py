from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.input_files import read_rows, workbook
from sentinel.model.posts import Post
from tests.support.commands import invoke, rows
from tests.support.workbooks import save_workbook

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def book(tmp_path):
    return save_workbook(tmp_path / "book.xlsx", Posts=[["text"], ["hello"]])


def rewrite(path, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old, new)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_every_visible_sheet_with_the_columns_is_read(tmp_path):
    path = save_workbook(
        tmp_path / "any name",
        hidden=["Old"],
        Notes=[["Ask before sharing"]],
        March=[["Posts"], [], [None, "ID", "Text"], [None, 7.0, "a_x000D_\nb", "a remark"]],
        April=[["内容"], [True], [2.5]],
        Old=[["text"], ["stale"]],
    )
    notes = []
    read = list(read_rows(path, ["text"], ["id"], notes.append))
    assert [(row["id"], row["text"]) for row in read] == [
        ("7", "a\nb"),
        (None, "true"),
        (None, "2.5"),
    ]
    assert read[0].place.endswith("sheet March, row 4")
    assert notes == ["Ignored sheets, which have no header with text: Notes."]


def test_each_command_that_takes_rows_takes_a_workbook(tmp_path):
    page = "<p>A red kayak is for sale</p>"
    table = [["text", "seed", "query", "html"], ["a red kayak", "a red kayak", "kayak", page]]
    path = save_workbook(tmp_path / "rows.xlsx", Rows=table)
    assert rows("import", path)[0]["new"] == 1
    assert len(rows("search", "--queries", path)[0]["hits"]) == 1
    assert rows("compare", path)[0]["similarity"] == 1
    assert "kayak" in rows("extract", path)[0]["text"]
    assert len(rows("score", "-", stdin=(tmp_path / "rows.xlsx").read_bytes())) == 1


@pytest.mark.parametrize("cell", [datetime(2026, 1, 31, 8), 46053 + 1 / 3, "46053,333333"])  # noqa: DTZ001
def test_dates_and_serial_numbers(tmp_path, store, cell):
    invoke("import", save_workbook(tmp_path / "a.xlsx", A=[["内容", "发布时间"], ["你好", cell]]))
    assert store.values(Post, ["posted_at"]) == [(datetime(2026, 1, 31, 8, tzinfo=UTC),)]


def test_rows_past_the_declared_size_are_not_lost(book):
    rewrite(book, b'ref="A1:A2"', b'ref="A1:A1"')
    assert list(read_rows(book, ["text"])) == [{"text": "hello"}]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"<sheetData>", b"<sheetData>" + b" " * 20_000_000, "unpacks to more than 10 MB"),
        (b'<row r="2"', b'<row r="99999999999"', "more than 1,000 rows"),
        (b'<c r="A2"', b'<c r="XFD2"', "more than 1,000 cells"),
        (b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "is damaged"),
        (b"</sheetData>", b"", "is damaged"),
    ],
    ids=["ratio", "far row", "far cell", "entity", "cut"],
)
def test_a_bomb_or_a_damaged_workbook_is_refused(book, monkeypatch, old, new, message):
    monkeypatch.setattr(workbook, "MAX_ROWS", 1000)
    monkeypatch.setattr(workbook, "MAX_CELLS", 1000)
    rewrite(book, old, new)
    with pytest.raises(InputError, match=message):
        list(read_rows(book, ["text"]))


def test_one_text_cannot_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CHARACTERS", 5000)
    path = save_workbook(tmp_path / "a.xlsx", A=[["text"], *[["a" * 1000]] * 6])
    with pytest.raises(InputError, match="more than 5,000 characters"):
        list(read_rows(path, ["text"]))


@given(st.integers(4, 4000), st.binary(min_size=1, max_size=4))
def test_any_damage_gives_the_rows_or_a_message(tmp_path_factory, at, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.xlsx"
    save_workbook(path, Posts=[["text"], ["hello"]])
    content = path.read_bytes()
    path.write_bytes(content[:at] + damage + content[at + len(damage) :])
    try:
        assert list(read_rows(path, ["text"])) == [{"text": "hello"}]
    except InputError as error:
        assert str(path) in str(error)
