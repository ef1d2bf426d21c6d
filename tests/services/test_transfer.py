import signal
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pkgutil import walk_packages

import pytest
from msgspec import inspect

from sentinel import services
from sentinel.errors import InputError, StoreError
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import Record
from sentinel.model.transfer import Transfer
from sentinel.services.admin.transfer import BATCH, copy_store, record_kinds
from sentinel.store import Format, open_store
from tests.support.processes import sentinel, start_sentinel, wait_until

START = datetime(2026, 3, 1, 12, 0, 0, 123456, UTC)
SCALARS = {
    inspect.StrType: "值 \0 text",
    inspect.FloatType: 0.1,
    inspect.BoolType: True,
    inspect.BytesType: b"\xff\0",
    inspect.DateTimeType: START,
    inspect.TimeDeltaType: timedelta(hours=5),
    inspect.AnyType: "anything",
}


def example(info, within=()):
    """A value of a type with every field filled, but for those that would nest it for ever."""
    match info:
        case inspect.DataclassType():
            fields = [field for field in info.fields if field.required or info.cls not in within]
            return info.cls(**{f.name: example(f.type, (*within, info.cls)) for f in fields})
        case inspect.UnionType():
            return example(info.types[0], within)
        case inspect.IntType():
            return info.ge or 7
        case inspect.LiteralType():
            return info.values[0]
        case inspect.TupleType():
            return tuple(example(item, within) for item in info.item_types)
        case inspect.CollectionType():
            return [example(info.item_type, within)]
        case inspect.DictType():
            return {"key": example(info.value_type, within)}
    return SCALARS[type(info)]


def fill(store, count):
    # Many posts share one time, as those of one page or one import do.
    store.put(
        [
            Post(id=f"p{n}", site="a", text=f"kettle w{n}", first_seen=START + timedelta(n // 300))
            for n in range(count)
        ]
    )


def contents(location):
    with open_store(str(location)) as store:
        return {kind: store.find(kind, order=["id"]) for kind in [*record_kinds(), Transfer]}


def found(location, query):
    rows = sentinel("search", query, env={"SENTINEL_STORE": location}).rows
    return [hit["id"] for row in rows for hit in row["hits"]]


def interrupt_at(step):
    def report(message):
        if message == step:
            raise KeyboardInterrupt

    return report


def test_every_kind_of_record_is_declared_where_the_copy_finds_it():
    for module in walk_packages(services.__path__, "sentinel.services."):
        import_module(module.name)
    kinds = Record.__subclasses__()
    kinds += [heir for kind in kinds for heir in kind.__subclasses__()]
    declared = {
        kind.collection
        for kind in kinds
        if kind.__module__.startswith("sentinel") and hasattr(kind, "collection")
    }
    copied = [kind.collection for kind in [*record_kinds(), Format, Transfer]]
    assert sorted(declared) == sorted(copied)


def test_every_field_of_every_kind_reaches_mongodb_and_comes_back(store, store_path, mongo_uri):
    for kind in record_kinds():
        store.put([example(inspect.type_info(kind))])
    back = store_path.with_name("back.db")
    there = sentinel("store", "copy", store_path, mongo_uri).rows
    assert there == [{"collection": kind.collection, "records": 1} for kind in record_kinds()]
    assert sentinel("store", "copy", mongo_uri, back).rows == there
    assert contents(back) == contents(mongo_uri)
    assert contents(back)[Finding] == contents(store_path)[Finding]


def test_a_killed_copy_is_finished_by_the_same_command(store, store_path, tmp_path):
    fill(store, 4000)
    target = tmp_path / "new.db"
    with start_sentinel("store", "copy", store_path, target) as copy:
        wait_until(lambda: "Building" in copy.stderr)
        assert copy.stop(signal.SIGKILL).status == -signal.SIGKILL
    sentinel("store", "copy", store_path, target)
    assert contents(target) == contents(store_path)
    assert found(target, "w0") == ["p0"]
    assert found(target, "w3999") == ["p3999"]


def test_a_resumed_copy_follows_what_changed_meanwhile(store, store_path, tmp_path):
    fill(store, 2 * BATCH + 1)
    target = str(tmp_path / "new.db")
    with pytest.raises(KeyboardInterrupt):
        copy_store(str(store_path), target, interrupt_at("Verifying posts"))
    store.update(Post, {"id": "p1"}, {"text": "lantern"})
    store.delete(Post, {"id": {"$in": ["p2", "p99"]}})
    copy_store(str(store_path), target, print)
    assert contents(target) == contents(store_path)
    assert found(target, "lantern") == ["p1"]


def test_a_source_that_changes_during_the_copy_fails_verification(store, store_path, tmp_path):
    fill(store, 3)

    def report(message):
        if message == "Verifying posts":
            store.update(Post, {"id": "p1"}, {"author": "late"})

    with pytest.raises(StoreError, match="differ in posts"):
        copy_store(str(store_path), str(tmp_path / "new.db"), report)


def test_a_target_in_use_is_left_alone(store, store_path, tmp_path):
    fill(store, 3)
    with open_store(other := str(tmp_path / "other.db")) as used:
        fill(used, 5)
    before = contents(other)
    for target in (other, str(store_path)):
        with pytest.raises(InputError, match="already holds records"):
            copy_store(str(store_path), target, print)
    assert contents(other) == before


def test_a_missing_or_empty_source_is_named(store, store_path, tmp_path):
    with pytest.raises(StoreError, match="no store at .*typo.db"):
        copy_store(str(tmp_path / "typo.db"), str(store_path), print)
    assert not (tmp_path / "typo.db").exists()
    with pytest.raises(InputError, match="source holds no records"):
        copy_store(str(store_path), str(tmp_path / "new.db"), print)
