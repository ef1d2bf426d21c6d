"""A store of format 1 in today's console."""

from contextlib import closing

import apsw
import pytest

from sentinel.model.findings import Finding
from sentinel.services.admin.transfer import copy_store
from sentinel.services.review.adoption import adopt_earlier_findings
from sentinel.store import open_store
from tests.console.test_pages import data, texts
from tests.reliability.make_format_1 import DUMP

LATER_FIELDS = "reviewed_by decision carried language author offer".split()


@pytest.mark.parametrize("kind", ["sqlite", "mongo"])
def test_its_verdicts_and_notes_join_the_history(kind, store_path, console, request, monkeypatch):
    with closing(apsw.Connection(location := str(store_path))) as connection, connection:
        connection.execute(DUMP.read_text(encoding="utf-8"))
    if kind == "mongo":
        copy_store(str(store_path), location := request.getfixturevalue("mongo_uri"), print)
        monkeypatch.setenv("SENTINEL_STORE", location)
    with open_store(location) as store:
        if kind == "mongo":
            store.database.findings.update_many({}, {"$unset": dict.fromkeys(LATER_FIELDS, "")})
        adopt_earlier_findings(store)
        [judged] = store.find(Finding, {"verdict": "confirmed"})
    client = console().test_client()
    [row] = data(client, "/", state="confirmed", language=judged.language)["campaigns"]["rows"]
    client.post(
        "/review", data={"action": "rejected", "seen": row["seen"], "note": "On reflection"}
    )
    client.post("/review", data={"action": "undo"})
    page = client.get(f"/findings/{judged.key}")
    assert texts(page, ".thread .text") == ["Seen and confirmed", "On reflection"]
    assert texts(page, ".standing .badge")[0] == "confirmed"
