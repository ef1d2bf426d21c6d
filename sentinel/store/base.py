"""The operations that every store offers. All policy is written once, above them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

from sentinel.errors import StoreError
from sentinel.model.record import Record

# A subset of MongoDB's filters: {"site": "a", "score": {"$gte": 0.5}, "verdict": None}.
# The operators are $lt, $lte, $gt, $gte, $ne and $in; all conditions must hold.
Where = Mapping[str, Any]


class NoStore(StoreError):
    def __init__(self, place: str) -> None:
        super().__init__(
            f"There is no store {place}. Check its name (SENTINEL_STORE, if no other was given). "
            "A first `sentinel site add`, `crawl` or `import` creates one."
        )
        self.place = place


class Store(ABC):
    """Collections of records. A collection and its indexes are created on first use.

    Every failure of the database is raised as StoreError. Use a store from one thread at a time.
    """

    # For messages, and so without a password: "at /srv/store.db".
    place: str

    @abstractmethod
    def put[R: Record](
        self, records: Sequence[R], *, keep: Collection[str] = (), fence: str | None = None
    ) -> None:
        """Upsert records of one kind. An existing record retains its fields named in `keep`,
        and stays as it is if its field named by `fence` is higher than the new one.
        """

    @abstractmethod
    def add[R: Record](self, records: Sequence[R]) -> int:
        """Insert those of the records, all of one kind, that do not exist; say how many."""

    @abstractmethod
    def update(self, kind: type[Record], where: Where, changes: Mapping[str, Any]) -> int:
        """Set fields on the matching records, atomically for each; say how many matched."""

    @abstractmethod
    def delete(self, kind: type[Record], where: Where) -> int:
        """Remove the matching records; say how many."""

    @abstractmethod
    def find[R: Record](
        self,
        kind: type[R],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
        skip: int = 0,
    ) -> list[R]:
        """The matching records. In `order`, "-score" is descending; None sorts lowest."""

    @abstractmethod
    def values(
        self,
        kind: type[Record],
        fields: Sequence[str],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
    ) -> list[tuple[Any, ...]]:
        """Like `find`, for a few scalar fields: far cheaper than whole records."""

    @abstractmethod
    def count(self, kind: type[Record], where: Where | None = None) -> int: ...

    @abstractmethod
    def count_by(
        self, kind: type[Record], field: str, where: Where | None = None
    ) -> dict[Any, int]:
        """How many matching records have each value of a scalar field."""

    @abstractmethod
    def batch(self) -> AbstractContextManager[object]:
        """Group writes for speed; may be nested. Only SQLite makes the group atomic."""

    @abstractmethod
    def close(self) -> None: ...

    def get[R: Record](self, kind: type[R], key: str) -> R | None:
        return next(iter(self.find(kind, {"id": key})), None)

    def get_many[R: Record](self, kind: type[R], keys: Iterable[str]) -> dict[str, R]:
        wanted = list(keys)
        found = self.find(kind, {"id": {"$in": wanted}}) if wanted else []
        return {record.id: record for record in found}

    def scan[R: Record](
        self, kind: type[R], where: Where | None = None, *, after: str = "", size: int = 1000
    ) -> Iterator[list[R]]:
        """Any number of records in batches, by `id`. The caller may write between batches."""
        while records := self.find(
            kind, {**(where or {}), "id": {"$gt": after}}, order=["id"], limit=size
        ):
            yield records
            after = records[-1].id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
