"""Slips at the command line are named, and cost nothing."""

from pathlib import Path

import pytest

from sentinel.model.posts import Post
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
