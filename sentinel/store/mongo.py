"""The production store: a MongoDB database, shared by any number of machines."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any

import msgspec
import pymongo
from pymongo.collection import Collection as MongoCollection
from pymongo.errors import BulkWriteError, ConfigurationError, PyMongoError

from sentinel.errors import StoreError
from sentinel.model.record import Record
from sentinel.store.base import R, Store, Where

Document = dict[str, Any]

# Later operations wait for pymongo's 30 seconds, which outlasts a replica set's election.
CONNECT_SECONDS = 10
DUPLICATE_KEY = 11000


class MongoStore(Store):
    def __init__(self, uri: str) -> None:
        self._indexed: set[type[Record]] = set()
        try:
            self._client: pymongo.MongoClient[Document] = pymongo.MongoClient(
                uri, tz_aware=True, tzinfo=UTC, appname="sentinel"
            )
            self.database = self._client.get_default_database()
        except (ConfigurationError, ValueError) as error:
            # pymongo's own message can quote parts of a password.
            raise StoreError(
                "SENTINEL_STORE is not a valid MongoDB URI with a database name, such as "
                "mongodb://user:password@host/sentinel (percent-encode the password)"
            ) from error
        patience = min(CONNECT_SECONDS, self._client.options.server_selection_timeout)
        with self.errors(), pymongo.timeout(patience):
            self.database.command("ping")

    def put(
        self, records: Sequence[R], *, keep: Collection[str] = (), fence: str | None = None
    ) -> None:
        def change(document: Document) -> Document:
            kept = {name: document.pop(name) for name in keep}
            return {"$set": document, "$setOnInsert": kept}

        self._upsert(records, change, fence)

    def add(self, records: Sequence[R]) -> int:
        return self._upsert(records, lambda document: {"$setOnInsert": document})

    def update(self, kind: type[Record], where: Where, changes: Mapping[str, Any]) -> int:
        with self.errors():
            result = self._writable(kind).update_many(to_filter(where), {"$set": _encode(changes)})
            return result.matched_count

    def delete(self, kind: type[Record], where: Where) -> int:
        with self.errors():
            return self._writable(kind).delete_many(to_filter(where)).deleted_count

    def find(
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
        with self.errors():
            return self.database[kind.collection].count_documents(to_filter(where))

    def count_by(
        self, kind: type[Record], field: str, where: Where | None = None
    ) -> dict[Any, int]:
        group = {"_id": f"${_name(field)}", "count": {"$sum": 1}}
        with self.errors():
            groups = self.database[kind.collection].aggregate(
                [{"$match": to_filter(where)}, {"$group": group}]
            )
            return {found["_id"]: found["count"] for found in groups}

    def batch(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except PyMongoError as error:
            cause = str(error).partition(", Timeout:")[0].partition(", full error:")[0]
            raise StoreError(f"Cannot use the MongoDB store: {cause}") from error

    def _writable(self, kind: type[Record]) -> MongoCollection[Document]:
        """The collection with its indexes. Reads skip this, so a read-only user can make them."""
        collection = self.database[kind.collection]
        if kind.indexes and kind not in self._indexed:
            collection.create_indexes([pymongo.IndexModel(_sort(keys)) for keys in kind.indexes])
            self._indexed.add(kind)
        return collection

    def _upsert(
        self, records: Sequence[R], change: Callable[[Document], Document], fence: str | None = None
    ) -> int:
        if not records:
            return 0
        writes = []
        for document in map(_encode, records):
            guard = {fence: {"$lte": document[fence]}} if fence else {}
            match = {"_id": document.pop("id"), **guard}
            writes.append(pymongo.UpdateOne(match, change(document), upsert=True))
        with self.errors():
            try:
                collection = self._writable(type(records[0]))
                return collection.bulk_write(writes, ordered=fence is None).upserted_count
            except BulkWriteError as error:
                # A fenced record does not match, so its upsert collides with it.
                codes = {failed["code"] for failed in error.details["writeErrors"]}
                if fence is None or codes != {DUPLICATE_KEY} or error.details["writeConcernErrors"]:
                    raise
                return int(error.details["nUpserted"])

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
        with self.errors():
            return list(
                self.database[kind.collection].find(
                    to_filter(where), names, skip, limit or 0, sort=_sort(order) or None
                )
            )


def to_filter(where: Where | None) -> Document:
    return {_name(name): _encode(test) for name, test in (where or {}).items()}


def _name(field: str) -> str:
    return "_id" if field == "id" else field


def _sort(fields: Sequence[str]) -> list[tuple[str, int]]:
    return [(_name(field.lstrip("-")), -1 if field.startswith("-") else 1) for field in fields]


def _encode(value: Any) -> Any:
    return msgspec.to_builtins(value, builtin_types=(datetime, bytes), str_keys=True)
