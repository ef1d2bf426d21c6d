"""The embedded store: one SQLite file, shared by any number of processes."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from sentinel.errors import StoreError
from sentinel.model.record import Record
from sentinel.store.base import NoStore, Store, Where
from sentinel.store.sqlite_table import SqliteTable

BUSY_TIMEOUT_MS = 120_000
# The log grows while a long read is open; it is cut back to this afterwards.
LOG_BYTES = 64 * 2**20
# A page that is written many times between checkpoints is copied into the file once.
CHECKPOINT_PAGES = 10_000
# With SQLite's own 2 MB, a batch of writes reads each index's pages again and again.
CACHE_KILOBYTES = 64 * 1024


class SqliteStore(Store):
    def __init__(
        self, path: str | None, *, create: bool = True, patience: float | None = None
    ) -> None:
        """Without a path, it is kept in memory."""
        self.path = Path(path or ":memory:").expanduser()
        self.place = f"at {self.path}"
        self._tables: dict[type[Record], SqliteTable[Any]] = {}
        with self.errors():
            if path and not self.path.exists():
                if not create:
                    raise NoStore(self.place)
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # It may hold logins, so only its owner reads it.
                self.path.touch(mode=0o600)
            self.connection = apsw.Connection(str(self.path))
            # Otherwise SQLite reads the quoted name of a column that it lacks as text.
            self.connection.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)
            self.connection.set_busy_timeout(int(1000 * patience) if patience else BUSY_TIMEOUT_MS)
            # An empty file, or another program's database, is left as it is.
            if not create and not self.connection.table_exists(None, "format"):
                self.run("SELECT 1 FROM sqlite_schema")  # Says so if it is no database at all.
                self.close()
                raise NoStore(self.place)
            if not self.connection.readonly("main"):
                self._use_write_ahead_log()
            self.connection.pragma("cache_size", -CACHE_KILOBYTES)

    def put[R: Record](
        self, records: Sequence[R], *, keep: Collection[str] = (), fence: str | None = None
    ) -> None:
        if records:
            table = self.table(type(records[0]))
            replaced = (name for name in table.columns if name != "id" and name not in keep)
            changes = ", ".join(f'"{name}" = excluded."{name}"' for name in replaced)
            guard = f'WHERE "{fence}" <= excluded."{fence}"' if fence else ""
            self._insert(table, records, f"UPDATE SET {changes} {guard}" if changes else "NOTHING")

    def add[R: Record](self, records: Sequence[R]) -> int:
        return self._insert(self.table(type(records[0])), records, "NOTHING") if records else 0

    def update(self, kind: type[Record], where: Where, changes: Mapping[str, Any]) -> int:
        table = self.table(kind)
        condition, values = table.condition(where)
        assignments = ", ".join(f"{table.quote(name)} = ?" for name in changes)
        new_values = [table.encode(name, value) for name, value in changes.items()]
        self.run(f'UPDATE "{table.name}" SET {assignments} WHERE {condition}', new_values + values)
        return self.connection.changes()

    def delete(self, kind: type[Record], where: Where) -> int:
        table = self.table(kind)
        condition, values = table.condition(where)
        self.run(f'DELETE FROM "{table.name}" WHERE {condition}', values)
        return self.connection.changes()

    def find[R: Record](
        self,
        kind: type[R],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
        skip: int = 0,
    ) -> list[R]:
        table = self.table(kind)
        names = list(table.columns)
        rows = self._select(table, names, where, order, limit, skip)
        return [kind(**dict(zip(names, row, strict=True))) for row in rows]

    def values(
        self,
        kind: type[Record],
        fields: Sequence[str],
        where: Where | None = None,
        *,
        order: Sequence[str] = (),
        limit: int | None = None,
    ) -> list[tuple[Any, ...]]:
        return list(map(tuple, self._select(self.table(kind), fields, where, order, limit, 0)))

    def count(self, kind: type[Record], where: Where | None = None) -> int:
        table = self.table(kind)
        condition, values = table.condition(where)
        clause = f"WHERE {condition}" if where else ""
        return int(self.run(f'SELECT count(*) FROM "{table.name}" {clause}', values)[0][0])

    def count_by(
        self, kind: type[Record], field: str, where: Where | None = None
    ) -> dict[Any, int]:
        table = self.table(kind)
        condition, values = table.condition(where)
        query = f'SELECT {table.quote(field)}, count(*) FROM "{table.name}" WHERE {condition}'
        rows = self.run(f"{query} GROUP BY 1", values)
        return {row[0]: row[1] for row in table.decode([field], rows)}

    @contextmanager
    def batch(self) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        # Taking the write lock first lets it wait its turn; an upgraded read lock cannot.
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self._tables.clear()  # The rollback may undo their creation.
            if self.connection.in_transaction:
                self.run("ROLLBACK")
            raise

    def close(self) -> None:
        self.connection.close()

    def snapshot(self, path: Path) -> None:
        """Write the store as it is at one moment into an empty file. Writers are not held up."""
        self.run("VACUUM INTO ?", [str(path)])

    def erase(self, kind: type[Record]) -> None:
        """Delete a collection's records, and overwrite the space that they took."""
        self.run("PRAGMA secure_delete = ON")
        self.run(f'DROP TABLE IF EXISTS "{kind.collection}"')
        self._tables.pop(kind, None)

    def leave_write_ahead_log(self) -> None:
        """Only without that log can the file be read from a read-only folder."""
        self.run("PRAGMA journal_mode = DELETE")

    def table[R: Record](self, kind: type[R]) -> SqliteTable[R]:
        if kind not in self._tables:
            table = SqliteTable(kind)
            self.run(table.definition())
            if self._additions(table):
                with self.batch():  # Another process may be adding them too.
                    self.run(self._additions(table))
            self.run(";".join(table.index_definitions()))
            self._tables[kind] = table
        return self._tables[kind]

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with self.errors():
            return self.connection.execute(sql, values).fetchall()

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError) as error:
            raise StoreError(f"Cannot use the store {self.path}: {error}") from error

    def _use_write_ahead_log(self) -> None:
        """While several processes create the file, SQLite refuses this without waiting."""
        deadline = time.monotonic() + BUSY_TIMEOUT_MS / 1000
        while True:
            try:
                self.connection.pragma("journal_mode", "WAL")
                break
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        self.connection.pragma("synchronous", "NORMAL")
        self.connection.pragma("journal_size_limit", LOG_BYTES)
        self.connection.pragma("wal_autocheckpoint", CHECKPOINT_PAGES)

    def _additions[R: Record](self, table: SqliteTable[R]) -> str:
        columns = self.run("SELECT name FROM pragma_table_info(?)", [table.name])
        return ";".join(table.additions({name for (name,) in columns}))

    def _insert[R: Record](
        self, table: SqliteTable[R], records: Sequence[R], on_conflict: str
    ) -> int:
        marks = ", ".join("?" * len(table.columns))
        sql = (
            f'INSERT INTO "{table.name}" ({table.listing(list(table.columns))}) VALUES ({marks}) '
            f"ON CONFLICT (id) DO {on_conflict}"
        )
        with self.batch(), self.errors():
            before = self.connection.total_changes()
            self.connection.executemany(sql, table.rows(records))
            return self.connection.total_changes() - before

    def _select[R: Record](
        self,
        table: SqliteTable[R],
        fields: Sequence[str],
        where: Where | None,
        order: Sequence[str],
        limit: int | None,
        skip: int,
    ) -> Iterator[list[Any]]:
        condition, values = table.condition(where)
        ordering = f"ORDER BY {table.ordering(order)}" if order else ""
        rows = self.run(
            f'SELECT {table.listing(fields)} FROM "{table.name}" WHERE {condition} {ordering} '
            "LIMIT ? OFFSET ?",
            [*values, -1 if limit is None else limit, skip],
        )
        return table.decode(fields, rows)
