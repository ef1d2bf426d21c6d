"""Copies everything from one store to another, resumably, and verifies it."""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from sentinel import model
from sentinel.errors import InputError, StoreError
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import Record, digest
from sentinel.model.transfer import Transfer
from sentinel.services.search import index_posts, unindex_posts
from sentinel.store import Store, open_store

# Small, since a record of evidence holds a whole page.
BATCH = 250


def record_kinds() -> list[type[Record]]:
    """Every kind of record that the model declares, but for the mark of a copy."""
    kinds = {
        value
        for module in pkgutil.iter_modules(model.__path__, f"{model.__name__}.")
        for value in vars(import_module(module.name)).values()
        if isinstance(value, type) and issubclass(value, Record) and hasattr(value, "collection")
    }
    return sorted(kinds - {Transfer}, key=lambda kind: kind.collection)


def copy_store(source: str, target: str, report: Callable[[str], object]) -> dict[str, int]:
    """Fill an empty store, or finish an interrupted copy. Returns each collection's size."""
    if "://" not in source:
        source = str(Path(source).expanduser().resolve())
    kinds = record_kinds()
    with open_store(source, absent="refuse") as old, ExitStack() as stack:
        if _is_empty(old):
            raise InputError("The source holds no records. Name the source first, then the target.")
        new = stack.enter_context(open_store(target, absent="create"))
        mark = _claim(new, digest(source.rpartition("@")[2]))
        for kind in kinds:
            report(f"Copying {kind.collection}")
            _mirror(old, new, kind, mark)
        report("Building the search index")
        build_index(new, mark)
        for kind in kinds:
            report(f"Verifying {kind.collection}")
            if any(changed or surplus for changed, surplus in differences(old, new, kind)):
                raise StoreError(
                    f"The two stores differ in {kind.collection}. Stop the crawls and consoles "
                    "that use either, and run this command again."
                )
        new.delete(Transfer, {"id": mark.id})
        return {kind.collection: new.count(kind) for kind in kinds}


def _is_empty(store: Store) -> bool:
    return not any(store.values(kind, ["id"], limit=1) for kind in record_kinds())


def _claim(target: Store, key: str) -> Transfer:
    if mark := target.get(Transfer, key):
        return mark
    if not _is_empty(target):
        raise InputError(
            "The target already holds records, and is no unfinished copy of this source. "
            "Name a new file or database."
        )
    target.delete(Transfer, {})
    target.put([mark := Transfer(id=key)])
    return mark


def _mirror(source: Store, target: Store, kind: type[Record], mark: Transfer) -> None:
    for changed, surplus in differences(source, target, kind):
        with target.batch():
            if (changed or surplus) and kind in (Post, Finding) and mark.indexed_until:
                mark.indexed_until = None
                target.put([mark])
            target.put(changed)
            if surplus:
                if kind is Post:
                    unindex_posts(target, surplus)
                target.delete(kind, {"id": {"$in": surplus}})


def differences[R: Record](
    source: Store, target: Store, kind: type[R]
) -> Iterator[tuple[list[R], list[str]]]:
    """For each stretch of IDs: the records that the target lacks, and the IDs that only it has."""
    after = ""
    for records in source.scan(kind, size=BATCH):
        stretch = {"id": {"$gt": after, "$lte": records[-1].id}}
        copies = {copy.id: copy for copy in target.find(kind, stretch)}
        changed = [record for record in records if not _same(record, copies.pop(record.id, None))]
        yield changed, list(copies)
        after = records[-1].id
    for records in target.scan(kind, after=after, size=BATCH):
        yield [], [record.id for record in records]


def _same(record: Record, copy: Record | None) -> bool:
    return copy is not None and (record == copy or _coarse(asdict(record)) == _coarse(asdict(copy)))


def _coarse(value: Any) -> Any:
    """Times to the millisecond: inside a nested value, SQLite keeps more than MongoDB can."""
    match value:
        case datetime():
            return value.replace(microsecond=value.microsecond // 1000 * 1000)
        case dict():
            return {key: _coarse(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_coarse, value))
    return value


def build_index(target: Store, mark: Transfer) -> None:
    """Oldest first, as they were indexed in the source: searches break ties by that order."""
    while True:
        later = {"$gt": mark.indexed_until} if mark.indexed_until else {"$ne": None}
        times = target.values(
            Post, ["first_seen"], {"first_seen": later}, order=["first_seen"], limit=BATCH
        )
        if not times:
            return
        mark.indexed_until = times[-1][0]
        stretch = {"first_seen": later | {"$lte": mark.indexed_until}}
        keys = [key for (key,) in target.values(Post, ["id"], stretch, order=["first_seen"])]
        with target.batch():
            for start in range(0, len(keys), BATCH):
                posts = target.get_many(Post, batch := keys[start : start + BATCH])
                index_posts(target, [posts[key] for key in batch])
            target.put([mark])
