import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from sentinel.cli import main
from sentinel.model.alerts import Message
from sentinel.model.posts import Post
from sentinel.services.alerts.channels import add_channel
from sentinel.services.ingest import importing
from tests.support.processes import sentinel

DUMP = """\
ID;URL;Author;Posted at;Text
7;https://forum.example.cn/t/7;ming;2026-03-01T20:00:00+08:00;出售软件，价格便宜
8;;;1772366400;The kayak is red and it is for sale
9;;nobody;;
"""


@pytest.fixture
def dump(tmp_path):
    def save(content=DUMP, name="dump.csv"):
        (tmp_path / name).write_text(content, "utf-8")
        return str(tmp_path / name)

    return save


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def test_imported_rows_are_found_under_their_own_ids(any_store, dump):
    assert json.loads(run("import", dump()).stdout)["new"] == 2
    queries = 'query\ncheap software\n"?!"\nkayaks\n'
    rows = sentinel("search", "--queries", "-", stdin=queries).rows
    assert [[hit["id"] for hit in row["hits"]] for row in rows] == [["7"], [], ["8"]]
    hit = rows[0]["hits"][0]
    assert [hit["snippet"][a:b] for a, b in hit["highlights"]] == ["软件", "便宜"]
    assert (hit["site"], hit["country"], hit["language"]) == ("forum.example.cn", "CN", "zh")
    assert hit["posted_at"] == rows[2]["hits"][0]["posted_at"] == "2026-03-01T12:00:00Z"
    assert json.loads(run("search", "kayak", "--site", "other").stdout)["hits"] == []


def test_a_repeat_changes_nothing_and_an_edit_makes_a_revision(store, dump):
    run("import", dump())
    before = store.find(Post, order=["id"])
    assert json.loads(run("import", dump()).stdout) == {
        "rows": 3,
        "new": 0,
        "empty": 1,
        "findings": 0,
    }
    assert store.find(Post, order=["id"]) == before
    run("import", dump(DUMP.replace("red", "blue")))
    assert sorted(post.revision for post in store.find(Post)) == [1, 2]


def test_files_with_the_same_ids_do_not_overwrite_each_other(store, dump):
    for name in ("first", "second"):
        run("import", dump(f"id,text\n1,{name}\n", f"{name}.csv"))
    assert sorted(store.values(Post, ["site", "text"])) == [
        ("first", "first"),
        ("second", "second"),
    ]


def test_imports_make_findings_but_no_alerts(store, dump):
    add_channel(store, "json://127.0.0.1:9/never-sent")
    run("topic", "add", "boats", dump("kayak\n", "boats.txt"))
    assert json.loads(run("import", "--topic", "boats", dump()).stdout)["findings"] == 1
    assert store.count(Message) == 0
    assert json.loads(run("search", "red", "--topic", "boats").stdout)["hits"][0]["id"] == "8"


@pytest.mark.parametrize(
    ("written", "options", "day"),
    [
        ("25/02/2026", [], (2, 25)),
        ("01/02/2026", ["--day-first"], (2, 1)),
        ("01/02/2026", ["--month-first"], (1, 2)),
        ("2026年2月3日", [], (2, 3)),
    ],
)
def test_dates(store, dump, written, options, day):
    run("import", dump(f"text,posted_at\nhello,{written}\n"), *options)
    assert store.values(Post, ["posted_at"]) == [(datetime(2026, *day, tzinfo=UTC),)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,b,,01/02/2026", "--day-first"),
        ("2,b,,soon", "not a date"),
        ("2,b,javascript:alert(1),", "not an http"),
        ("1,b,,", "has the id '1'"),
    ],
)
def test_a_bad_row_is_named_and_earlier_batches_are_kept(store, dump, monkeypatch, row, message):
    monkeypatch.setattr(importing, "BATCH_POSTS", 1)
    result = run("import", dump(f"id,text,url,posted_at\n1,a,,\n{row}\n"))
    assert result.exit_code == 1
    assert all(part in result.stderr for part in ("dump.csv, line 3", message, "are stored"))
    assert store.count(Post) == 1


def test_a_terminal_gets_no_escape_sequences_from_posts(store, dump, monkeypatch, capsys):
    run("import", dump('{"text": "kayak \\u001b]0;owned\\u0007", "title": "\\u001b]0;x"}'))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    main(["search", "kayak"], standalone_mode=False)
    shown = capsys.readouterr().out
    assert "owned" in shown
    assert "\x1b]" not in shown


def test_search_needs_one_source_of_queries():
    assert "either a QUERY" in run("search").stderr


def test_dictionaries_are_listed_with_their_licences():
    rows = list(map(json.loads, run("dictionary", "list").stdout.splitlines()))
    assert [(row["name"], "CC BY-SA" in row["credit"]) for row in rows] == [
        ("CC-CEDICT", True),
        ("EDICT", True),
    ]
