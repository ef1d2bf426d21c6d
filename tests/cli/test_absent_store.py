"""A command that reports on a store fails where there is none, and creates none."""

import sqlite3
from contextlib import closing

import pytest
from pymongo import MongoClient

from tests.support.commands import invoke, rows

REPORTS = [
    *("status", "metrics", "export posts", "search kettle", "review list", "site list"),
    *("alert list", "alert send", "work list", "work takedown", "topic history fraud"),
    *("rescore --dry-run", "site pause a.test", "backup never-written.db"),
]


@pytest.mark.parametrize("command", REPORTS)
def test_a_mistyped_path(command, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENTINEL_STORE", "typo/store.db")
    said = invoke(*command.split(), status=1).stderr + caplog.text
    assert "There is no store at typo/store.db" in said
    assert not list(tmp_path.iterdir())


def test_a_mistyped_database(mongo_uri, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("SENTINEL_STORE", mongo_uri)
    name = mongo_uri.rpartition("/")[2]
    for command in (["status"], ["export", "posts"], ["store", "copy", mongo_uri, tmp_path / "a"]):
        assert f"no store in the MongoDB database {name}" in invoke(*command, status=1).stderr
    assert rows("topic", "list")
    with MongoClient(mongo_uri) as client:
        assert name not in client.list_database_names()
    assert not list(tmp_path.iterdir())


def test_another_programs_database_is_left_as_it_is(store_path):
    with closing(sqlite3.connect(store_path)) as database:
        database.execute("CREATE TABLE recipes (name)")
    before = store_path.read_bytes()
    assert "There is no store" in invoke("status", status=1).stderr
    assert store_path.read_bytes() == before


def test_the_shipped_topics_need_no_store(store_path, caplog):
    [row] = rows("score", "-", stdin='{"text": "Online casino bonus, deposit $10"}')
    assert row["topic"] == "gambling"
    assert "There is no store" in caplog.text and not store_path.exists()


def test_adding_something_creates_it():
    invoke("site", "add", "http://a.test/")
    assert [row["site"] for row in rows("site", "list")] == ["a.test"]
