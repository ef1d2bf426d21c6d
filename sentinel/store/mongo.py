"""The production store: a MongoDB database, shared by any number of machines."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any

import msgspec
import pymongo
from pymongo.collection import Collection as MongoCollection
from pymongo.errors import (
    AutoReconnect,
    BulkWriteError,
    DocumentTooLarge,
    PyMongoError,
    ServerSelectionTimeoutError,
)

from sentinel.errors import InputError, StoreError
from sentinel.model.record import Record
from sentinel.store.base import Store, Where

Document = dict[str, Any]

ADDRESS = "the store's address (SENTINEL_STORE, if no other was given)"
# Later operations wait for pymongo's 30 seconds, which outlasts a replica set's election.
CONNECT_SECONDS = 10
# A server that crashes loses its latest writes unless they were journalled, as these are. A crawl
# that went on after it would then mark pages as done whose posts are gone.
DURABLE: Document = {"w": "majority", "wtimeout": 120_000}
DUPLICATE_KEY = 11000
TOO_LARGE = {10334, 17419, 17420}
# What follows is long, and may quote a record.
DETAILS = re.compile(", Timeout:|, full error:| to execute command")


class MongoStore(Store):
    def __init__(self, uri: str, *, patience: float | None = None) -> None:
        self._indexed: set[str] = set()
        waits: Document = {"serverSelectionTimeoutMS": 1000 * patience} if patience else {}
        try:
            self._client: pymongo.MongoClient[Document] = pymongo.MongoClient(
                uri, tz_aware=True, tzinfo=UTC, appname="sentinel", **waits
            )
            # A URI that sets one option, such as `journal`, keeps the defaults of the others.
            concern = pymongo.WriteConcern(**DURABLE | self._client.write_concern.document)
            self.database = self._client.get_default_database(write_concern=concern)
        except OSError as error:
            raise StoreError(f"Cannot read a TLS file of {ADDRESS}: {error}") from None
        except PyMongoError, ValueError, TypeError:
            # pymongo's own message can quote parts of a password.
            raise StoreError(
                f"Cannot use {ADDRESS}: it is not a valid MongoDB URI with a database name, "
                "such as mongodb://user:password@host/sentinel (percent-encode the password)"
            ) from None
        self.place = f"in the MongoDB database {self.database.name}"
        seconds = min(CONNECT_SECONDS, self._client.options.server_selection_timeout)
        try:
            with self.errors(), pymongo.timeout(seconds):
                self.database.command("ping")
        except StoreError:
            self.close()  # Or its threads would go on trying.
            raise

    def put[R: Record](
        self, records: Sequence[R], *, keep: Collection[str] = (), fence: str | None = None
    ) -> None:
        def change(document: Document) -> Document:
            kept = {name: document.pop(name) for name in keep}
            return {"$set": document, "$setOnInsert": kept}

        self._upsert(records, change, fence)

    def add[R: Record](self, records: Sequence[R]) -> int:
        return self._upsert(records, lambda document: {"$setOnInsert": document})

    def update(self, kind: type[Record], where: Where, changes: Mapping[str, Any]) -> int:
        collection = self._writable(kind)
        # Only the update of one document is applied exactly once through a failover.
        one = isinstance(where.get("id"), str)
        update = collection.update_one if one else collection.update_many
        return self.run(lambda: update(to_filter(where), {"$set": _encode(changes)})).matched_count

    def delete(self, kind: type[Record], where: Where) -> int:
        collection = self._writable(kind)
        return self.run(lambda: collection.delete_many(to_filter(where))).deleted_count

    def find[R: Record](
        self,
        kind: type[R],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
        skip: int = 0,
    ) -> list[R]:
        documents = self._select(kind, None, where, order, limit, skip)
        return [msgspec.convert(document | {"id": document["_id"]}, kind) for document in documents]

    def values(
        self,
        kind: type[Record],
        fields: Sequence[str],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
    ) -> list[tuple[Any, ...]]:
        names = list(map(_name, fields))
        documents = self._select(kind, names, where, order, limit, 0)
        return [tuple(map(document.get, names)) for document in documents]

    def count(self, kind: type[Record], where: Where | None = None) -> int:
        return self.run(lambda: self.database[kind.collection].count_documents(to_filter(where)))

    def count_by(
        self, kind: type[Record], field: str, where: Where | None = None
    ) -> dict[Any, int]:
        group = {"_id": f"${_name(field)}", "count": {"$sum": 1}}
        pipeline = [{"$match": to_filter(where)}, {"$group": group}]
        groups = self.run(lambda: list(self.database[kind.collection].aggregate(pipeline)))
        return {found["_id"]: found["count"] for found in groups}

    def batch(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        self._client.close()

    def run[T](self, operation: Callable[[], T]) -> T:
        """Run an operation that is safe to repeat. If the server goes away meanwhile, wait for it
        and try once more: pymongo itself does so only for some writes, and only on a replica set.
        """
        with self.errors():
            try:
                return operation()
            except AutoReconnect as error:
                if isinstance(error, ServerSelectionTimeoutError):
                    raise
                return operation()

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (PyMongoError, DocumentTooLarge) as error:
            failure = _failures(error)[0] if isinstance(error, BulkWriteError) else {}
            if isinstance(error, DocumentTooLarge) or failure.get("code") in TOO_LARGE:
                raise InputError("A record is larger than the 16 MB that MongoDB holds") from None
            cause = DETAILS.split(failure.get("errmsg") or str(error))[0]
            raise StoreError(f"Cannot use the MongoDB store: {cause}") from error

    def indexed(self, name: str, indexes: Sequence[Sequence[str]]) -> MongoCollection[Document]:
        """A collection with its indexes. Reads skip this, so a read-only user can make them."""
        collection = self.database[name]
        if indexes and name not in self._indexed:
            models = [pymongo.IndexModel(_sort(keys)) for keys in indexes]
            self.run(lambda: collection.create_indexes(models))
            self._indexed.add(name)
        return collection

    def _writable(self, kind: type[Record]) -> MongoCollection[Document]:
        return self.indexed(kind.collection, kind.indexes)

    def _upsert[R: Record](
        self, records: Sequence[R], change: Callable[[Document], Document], fence: str | None = None
    ) -> int:
        if not records:
            return 0
        collection = self._writable(type(records[0]))
        writes = []
        for document in map(_encode, records):
            guard = {fence: {"$lte": document[fence]}} if fence else {}
            match = {"_id": document.pop("id"), **guard}
            writes.append(pymongo.UpdateOne(match, change(document), upsert=True))

        def write() -> int:
            try:
                return collection.bulk_write(writes, ordered=fence is None).upserted_count
            except BulkWriteError as error:
                # A fenced record does not match, so its upsert collides with it.
                if fence is None or _failures(error)[0]["code"] != DUPLICATE_KEY:
                    raise
                return int(error.details["nUpserted"])

        return self.run(write)

    def _select(
        self,
        kind: type[Record],
        names: list[str] | None,
        where: Where | None,
        order: Sequence[str],
        limit: int | None,
        skip: int,
    ) -> list[Document]:
        if limit == 0:  # MongoDB reads it as no limit.
            return []
        find, sort = self.database[kind.collection].find, _sort(order) or None
        return self.run(lambda: list(find(to_filter(where), names, skip, limit or 0, sort=sort)))


def _failures(error: BulkWriteError) -> list[Document]:
    """Collisions of keys come last."""
    failures = error.details["writeErrors"] + error.details["writeConcernErrors"]
    return sorted(failures, key=lambda failure: failure["code"] == DUPLICATE_KEY)


def to_filter(where: Where | None) -> Document:
    return {_name(name): _encode(test) for name, test in (where or {}).items()}


def _name(field: str) -> str:
    return "_id" if field == "id" else field


def _sort(fields: Sequence[str]) -> list[tuple[str, int]]:
    return [(_name(field.lstrip("-")), -1 if field.startswith("-") else 1) for field in fields]


def _encode(value: Any) -> Any:
    return msgspec.to_builtins(value, builtin_types=(datetime, bytes), str_keys=True)
