from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from sentinel.errors import StoreError
from sentinel.model.findings import TermHit
from sentinel.model.record import Record
from sentinel.store import FORMAT_VERSION, Format, open_store

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@dataclass(slots=True, kw_only=True)
class Sample(Record):
    collection = "samples"
    indexes = (("group", "-rank"),)

    group: str | None = None
    rank: int | None = None
    share: float = 0.0
    done: bool = False
    at: datetime | None = None
    raw: bytes = b""
    hits: list[TermHit] = field(default_factory=list)


@pytest.fixture
def filled(any_store):
    any_store.put(
        [
            Sample(id="a", group="x", rank=3, at=NOON),
            Sample(id="b", group="x", rank=1, at=NOON + timedelta(milliseconds=500), done=True),
            Sample(id="c", group="y", rank=2, at=NOON + timedelta(seconds=1)),
            Sample(id="d"),
        ]
    )
    return any_store


def ids(records):
    return "".join(record.id for record in records)


def test_a_record_comes_back_whole(any_store):
    record = Sample(
        id="论坛|1",
        group="$where\0'; DROP TABLE samples; --",
        rank=2**62,
        share=0.25,
        done=True,
        at=NOON.astimezone(timezone(timedelta(hours=8))),
        raw=b"\0\xff",
        hits=[TermHit("赌博", 1, 3, 0.5)],
    )
    any_store.put([record])
    assert any_store.get(Sample, record.id) == record
    assert any_store.get(Sample, "absent") is None


def test_filters(filled):
    for where, expected in [
        ({"group": "x"}, "ab"),
        ({"group": None}, "d"),
        ({"group": {"$ne": "x"}}, "cd"),
        ({"group": {"$ne": None}}, "abc"),
        ({"rank": {"$gt": 1, "$lte": 2}}, "c"),
        ({"rank": {"$lt": 9}}, "abc"),
        ({"at": {"$gt": NOON}}, "bc"),
        ({"id": {"$in": ["a", "d", "z"]}}, "ad"),
        ({"id": {"$in": []}}, ""),
        ({"done": True, "group": "x"}, "b"),
    ]:
        assert ids(filled.find(Sample, where, order=["id"])) == expected, where
        assert filled.count(Sample, where) == len(expected), where


def test_order_and_paging(filled):
    assert ids(filled.find(Sample, order=["rank"])) == "dbca"
    assert ids(filled.find(Sample, order=["-rank"], limit=2, skip=1)) == "cb"
    assert filled.find(Sample, limit=0) == []
    assert list(map(ids, filled.scan(Sample, size=3))) == ["abc", "d"]


def test_values_and_counts(filled):
    assert filled.values(Sample, ["id", "at", "done"], order=["-rank"], limit=1) == [
        ("a", NOON, False)
    ]
    assert filled.count_by(Sample, "group") == {"x": 2, "y": 1, None: 1}
    assert filled.count_by(Sample, "done", {"group": "x"}) == {True: 1, False: 1}


def test_put_replaces_all_but_the_kept_fields(filled):
    filled.put([Sample(id="a", rank=7), Sample(id="e", rank=8)], keep=["rank"])
    assert filled.get_many(Sample, "ae") == {
        "a": Sample(id="a", rank=3),
        "e": Sample(id="e", rank=8),
    }


def test_put_never_replaces_a_record_with_a_higher_fence(filled):
    filled.put([Sample(id=key, rank=2, group="late") for key in "abce"], fence="rank")
    assert ids(filled.find(Sample, {"group": "late"}, order=["id"])) == "bce"


def test_add_leaves_existing_records_alone(filled):
    assert filled.add([Sample(id="a"), Sample(id="e"), Sample(id="e", rank=1)]) == 1
    assert filled.values(Sample, ["rank"], {"id": {"$in": ["a", "e"]}}, order=["id"]) == [
        (3,),
        (None,),
    ]


def test_a_conditional_update_succeeds_once(filled):
    before = filled.get(Sample, "d")
    claim = {"group": "mine", "hits": [TermHit("t", 0, 1, 1.0)]}
    assert [filled.update(Sample, {"id": "d", "group": None}, claim) for _ in "12"] == [1, 0]
    assert filled.get(Sample, "d") == replace(before, **claim)


def test_delete(filled):
    assert filled.delete(Sample, {"group": "x"}) == 2
    assert ids(filled.find(Sample, order=["id"])) == "cd"


def test_a_newer_format_is_refused(any_store):
    assert any_store.get(Format, "format").version == FORMAT_VERSION
    any_store.put([Format(version=FORMAT_VERSION + 1)])
    with pytest.raises(StoreError, match="Upgrade Sentinel"):
        open_store()


def test_a_failed_batch_leaves_the_embedded_store_usable(store):
    with pytest.raises(ZeroDivisionError), store.batch():
        store.put([Sample(id="a")])
        raise ZeroDivisionError
    assert store.count(Sample) == 0


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("redis://127.0.0.1/0", "not redis://"),
        ("mongodb://user:hunter2@127.0.0.1:1", "with a database name"),
        ("mongodb://user:hunter2@x@127.0.0.1:1/db", "percent-encode"),
        ("{folder}", "Cannot use the store"),
        ("{folder}/notes.txt", "not a database"),
    ],
)
def test_an_unusable_store_names_the_cause(location, message, tmp_path):
    (tmp_path / "notes.txt").write_text("These are notes, and must stay as they are. " * 9)
    with pytest.raises(StoreError, match=message) as raised:
        open_store(location.format(folder=tmp_path))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("options", "concern"),
    [
        ("", {"w": "majority", "wtimeout": 120_000}),
        ("journal=true", {"w": "majority", "wtimeout": 120_000, "j": True}),
        ("wtimeoutMS=5000", {"w": "majority", "wtimeout": 5000}),
        ("w=1", {"w": 1, "wtimeout": 120_000}),
    ],
)
def test_a_uri_changes_only_the_write_options_that_it_names(mongo_uri, options, concern):
    with open_store(f"{mongo_uri}?{options}") as store:
        assert store.database.write_concern.document == concern
