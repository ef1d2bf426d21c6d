import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.input_files import files, read_rows, read_text

EXPECTED = [{"text": "出售软件, 价格便宜", "id": "1"}, {"text": "欢迎来信咨询", "id": None}]
CLEAN = 'id,text\n1,"出售软件, 价格便宜"\n,欢迎来信咨询\n'


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


def rows(path):
    return list(read_rows(path, ["text"], ["id"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
def test_encodings(saved, encoding):
    assert rows(saved(CLEAN, encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("歡迎來信詢問價格", "big5"), ("激安コピーを販売します", "cp932"), ("café crème", "cp1252")],
)
def test_text_in_legacy_encodings(saved, text, encoding):
    assert read_text(saved(f"{text}\r\n", encoding)) == f"{text}\n"


def test_utf8_after_a_long_start_in_ascii(saved):
    assert rows(saved("text\n" + f"{'plain ' * 200}\n" * 1000 + "café"))[-1]["text"] == "café"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        " ID ;Text;\n1;出售软件, 价格便宜;\n;;\n\n;欢迎来信咨询",
        "sep=\t\nid\ttext\n1\t出售软件, 价格便宜\n\t欢迎来信咨询\n",
        'Posts of March,\n,\n"id","text"\n1,"出售软件, 价格便宜"\n,欢迎来信咨询\n',
        'id, text, more\n1, "出售软件, 价格便宜", x\n, 欢迎来信咨询\n',
        '\n{"id": 1, "text": "出售软件, 价格便宜"}\n\n{"Text": "欢迎来信咨询", "id": NaN, "x": []}',
        json.dumps(EXPECTED, indent=2),
        '[March] export\n\n编号,短信内容\n1,"出售软件, 价格便宜"\n,欢迎来信咨询\n',
        "编号，内容\n1，出售软件, 价格便宜\n，欢迎来信咨询\n",
        "id;Body;Text (translated);Text\n1;a;b;出售软件, 价格便宜\n;c;d;欢迎来信咨询\n",
        '{"id": 1, "Message": "出售软件, 价格便宜"}\n{"内容": "欢迎来信咨询"}',
    ],
)
def test_layouts(saved, content):
    assert rows(saved(content)) == EXPECTED


def test_a_single_column_keeps_its_commas(saved):
    assert rows(saved("text\nyes, please\n"))[0]["text"] == "yes, please"


def test_half_a_surrogate_pair_is_replaced(saved):
    assert rows(saved(r'{"text": "a\ud83d"}'))[0]["text"] == "a?"


def test_an_empty_file_has_no_rows(saved):
    assert rows(saved("\n")) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("memo\nhello\n", "needs a header line that names the column text.*starts with 'memo'"),
        ("id,text\n1,a\n2,b,c\n", "line 3: 3 cells"),
        ('id,text\n1,"a\nb"\n2,"open\n3,c\n', "line 4: not valid CSV"),
        ("text,Text\na,b\n", "'text' and 'Text' could each be the column"),
        ("body,内容\na,b\n", "'body' and '内容' could each be"),
        ('{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        ('{"text": "a"}\n{"id": 1}\n', 'line 2: "text" is missing'),
        ('{"text": ["a"]}', '"text" must be text'),
        ('[{"text": "a"}, 3]', "item 2: expected an object"),
        pytest.param('{"text": ' + "[" * 100_000, "nested too deeply", id="deep"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\xff\xfe\x81", "no .xlsx workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls file"),
    ],
)
def test_errors_name_the_file_and_the_cause(saved, content, message):
    with pytest.raises(InputError, match=f"input.*{message}"):
        rows(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="Cannot read .*nowhere.csv: No such file"):
        rows(tmp_path / "nowhere.csv")


def test_size_limits(saved, monkeypatch):
    monkeypatch.setattr(files, "SIZE_LIMIT", 50)
    with pytest.raises(InputError, match="line 2: more than 50 characters"):
        rows(saved('{"text": "a"}\n' + "x" * 60))
    with pytest.raises(InputError, match="more than 50 characters"):
        read_text(saved("word\n" * 20))


@given(st.lists(st.text('ab ,;"\n\t').filter(str.strip)), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_saves_is_read_back(tmp_path_factory, texts, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(content.getvalue().encode("utf-8-sig"))
    assert [row["text"] for row in rows(path)] == texts


@given(st.sampled_from([b"", b"text\n", b'"text,id\n', b'{"text":', b"["]), st.binary())
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(start + rest)
    try:
        assert all(isinstance(row["text"], str) for row in rows(path))
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("body", ["text\nhello", '{"text": "hello"}', '[{"text": "hello"}]'])
def test_a_markdown_fence_is_no_row(tmp_path, body):
    (tmp_path / "rows").write_text(f"\n```data\n{body}\n```\n")
    assert list(read_rows(tmp_path / "rows", ["text"])) == [{"text": "hello"}]


def test_a_fence_within_a_cell_is_kept(tmp_path):
    (tmp_path / "rows").write_text('text\n"see\n```\ncode"\n')
    assert list(read_rows(tmp_path / "rows", ["text"])) == [{"text": "see\n```\ncode"}]
