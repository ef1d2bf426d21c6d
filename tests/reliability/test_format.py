"""Stores that earlier releases wrote. A change that fails here needs a migration."""

import os
from contextlib import closing
from dataclasses import dataclass, field

import apsw
import pytest

from sentinel.model.posts import Revision
from sentinel.model.record import Record
from sentinel.services.admin.backup import SECRET_KINDS
from sentinel.services.admin.transfer import record_kinds
from sentinel.store import Format, open_store
from tests.reliability.make_format_1 import DUMP
from tests.reliability.mongod import analyst_collections
from tests.support.processes import sentinel


@pytest.fixture
def rows(store_path):
    """Restores the store, and says how many rows each of its tables has."""
    with closing(apsw.Connection(str(store_path))) as connection:
        with connection:
            connection.execute(DUMP.read_text(encoding="utf-8"))
        names = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").get
        return {name: connection.execute(f'SELECT count(*) FROM "{name}"').get for name in names}


def test_every_record_of_format_1_is_read(rows):
    kinds = {kind.collection: kind for kind in [*record_kinds(), Format]}
    stored = {name: count for name, count in rows.items() if not name.startswith("search_")}
    stored.pop("transfers", None)
    with open_store(os.environ["SENTINEL_STORE"]) as store:
        assert {name: len(store.find(kinds[name])) for name in stored} == stored
        assert store.count_by(Revision, "change") == {"edited": 1, "deleted": 1}


def test_commands_work_on_format_1(rows):
    findings = sentinel("export", "findings").rows
    assert {"piracy", "lights", "keeper"} <= {finding["topic"] for finding in findings}
    assert [finding["note"] for finding in findings if finding["verdict"]] == ["Seen and confirmed"]
    assert len(sentinel("export", "posts").rows) == rows["posts"]
    assert "replaced" in sentinel("search", "replaced").stdout
    assert sentinel("status").rows[0]["health"] == "ok"


def test_a_new_field_with_a_default_needs_no_migration(any_store):
    @dataclass(kw_only=True)
    class Old(Record):
        collection = "things"

    @dataclass(kw_only=True)
    class New(Old):
        indexes = (("seen",),)
        seen: bool = True
        note: str | None = None
        names: list[str] = field(default_factory=lambda: ["it's"])

    any_store.add([Old(id="a")])
    any_store.add([New(id="b", seen=False)])
    assert any_store.find(New, order=["id"]) == [New(id="a"), New(id="b", seen=False)]


def test_the_analysts_role_lists_every_collection_without_secrets():
    secret = {kind.collection for kind in SECRET_KINDS}
    names = {kind.collection for kind in [*record_kinds(), Format]} - secret
    assert names <= set(analyst_collections())
    assert secret.isdisjoint(analyst_collections())
