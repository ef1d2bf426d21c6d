"""Slips at the command line are named, and cost nothing."""

from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest

from sentinel.model.filters import parse_filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.search.searcher import Searcher
from sentinel.store import open_store
from tests.support.commands import invoke
from tests.support.findings import flag, make_post


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("part", ["", "-wal"])
def test_an_export_never_replaces_the_store(store, store_path, part):
    flag(store, make_post(1))
    Path("alias").symlink_to(Path(store_path).parent)
    target = f"alias/{Path(store_path).name}{part}"
    assert "the store" in invoke("export", "posts", "-o", target, "--force", status=1).stderr
    with open_store() as reopened:
        assert reopened.count(Post) == 1


def test_an_export_does_not_pass_for_a_workbook():
    assert "posts.csv" in invoke("export", "posts", "-o", "posts.xlsx", status=1).stderr
    assert not Path("posts.xlsx").exists()


def test_a_curve_replaces_only_a_curve():
    table = "text,label\nonline casino bonus,1\na quiet walk,0\n"
    Path("labelled.csv").write_text(table)
    evaluate = ["topic", "evaluate", "gambling", "labelled.csv", "--svg"]
    assert "no SVG" in invoke(*evaluate, "labelled.csv", status=1).stderr
    assert Path("labelled.csv").read_text() == table
    for name in ["curve", "curve", "-"]:
        invoke(*evaluate, name)
    assert Path("curve").read_text().startswith("<svg")


def test_an_import_names_ignored_columns_and_takes_their_correction(any_store, monkeypatch):
    monkeypatch.setattr(
        import_module("sentinel.cli.import"), "open_store", lambda: nullcontext(any_store)
    )
    body = "7,Online casino bonus: deposit $10 and bet on baccarat today,Ann,2020-01-02,\n"
    first = invoke("import", "-", stdin=f"ID,Text,User,Date,\n{body}")
    assert "Ignored columns: user, date. " in first.stderr
    assert invoke("import", "-", stdin=f"ID,Text,Author,Posted at,\n{body}").stderr == ""
    invoke("import", "-", stdin=f"ID,Text,User,Date,\n{body}")
    [hit] = (
        Searcher(any_store).search("casino", parse_filters(author="ann", until="2020-01-02")).hits
    )
    assert (hit.post.author, hit.post.posted_at.year, hit.post.revision) == ("Ann", 2020, 1)
    assert [finding.posted_at for finding in any_store.find(Finding)] == [hit.post.posted_at]


@pytest.mark.parametrize("file", ["-", "copy.toml.txt"])
def test_a_topic_file_is_known_by_its_content(file):
    source = invoke("topic", "show", "drugs").stdout
    Path("copy.toml.txt").write_text(source, "utf-8")
    invoke("topic", "add", "copy", file, stdin=source)
    assert invoke("topic", "show", "copy").stdout == source


@pytest.mark.parametrize("line", ["中奖 = 2", "free entry = 2", "“prize” = 2"])
def test_a_term_without_straight_quotes_gets_the_remedy(line):
    message = invoke("topic", "add", "prizes", "-", stdin=f"[terms]\n{line}", status=1).stderr
    assert "line 2" in message
    assert "straight quotes" in message
