"""How one kind of record maps to a SQLite table: a column for each field."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, get_type_hints

import msgspec
from apsw import format_sql_value
from msgspec import inspect

from sentinel.model.record import Record
from sentinel.store.base import Where

COMPARISONS = {"$lt": "<", "$lte": "<=", "$gt": ">", "$gte": ">=", "$ne": "IS NOT", "$eq": "IS"}


@dataclass(frozen=True, slots=True)
class Column:
    sql_type: str
    encode: Callable[[Any], Any] | None = None
    decode: Callable[[Any], Any] | None = None


@lru_cache(maxsize=64)  # The records of one visit share their times.
def encode_time(moment: datetime) -> str:
    """ISO 8601 of a fixed width, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def _encode_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


SCALARS: dict[type[inspect.Type], Column] = {
    inspect.StrType: Column("TEXT"),
    inspect.LiteralType: Column("TEXT"),
    inspect.IntType: Column("INTEGER"),
    inspect.FloatType: Column("REAL"),
    inspect.BytesType: Column("BLOB"),
    inspect.BoolType: Column("INTEGER", decode=bool),
    inspect.DateTimeType: Column("TEXT", encode_time, datetime.fromisoformat),
}


def _column(annotation: Any) -> Column:
    info = inspect.type_info(annotation)
    if isinstance(info, inspect.UnionType):
        info = next(option for option in info.types if not isinstance(option, inspect.NoneType))
    return SCALARS.get(type(info)) or Column(
        "TEXT", _encode_json, msgspec.json.Decoder(annotation).decode
    )


class SqliteTable[R: Record]:
    def __init__(self, kind: type[R]) -> None:
        self.kind = kind
        self.name = kind.collection
        self.columns = {name: _column(hint) for name, hint in _field_types(kind).items()}

    def definition(self) -> str:
        columns = ", ".join(f'"{name}" {col.sql_type}' for name, col in self.columns.items())
        return f'CREATE TABLE IF NOT EXISTS "{self.name}" ({columns}, PRIMARY KEY (id))'

    def index_definitions(self) -> Iterator[str]:
        for index in self.kind.indexes:
            name = "_".join([self.name, *(field.lstrip("-") for field in index)])
            yield f'CREATE INDEX IF NOT EXISTS "{name}" ON "{self.name}" ({self.ordering(index)})'

    def additions(self, existing: Collection[str]) -> Iterator[str]:
        """Records that were stored before a field existed have its default, as on MongoDB."""
        for field in fields(self.kind):
            if field.name not in existing:
                make = field.default_factory
                default = self.encode(field.name, field.default if make is MISSING else make())
                column = f'"{field.name}" {self.columns[field.name].sql_type}'
                yield f'ALTER TABLE "{self.name}" ADD {column} DEFAULT {format_sql_value(default)}'

    def listing(self, names: Sequence[str]) -> str:
        return ", ".join(map(self.quote, names))

    def ordering(self, names: Sequence[str]) -> str:
        return ", ".join(
            f"{self.quote(name[1:])} DESC" if name.startswith("-") else self.quote(name)
            for name in names
        )

    def condition(self, where: Where | None) -> tuple[str, list[Any]]:
        clauses, values = [], []
        for name, wanted in (where or {}).items():
            tests = wanted if isinstance(wanted, dict) else {"$eq": wanted}
            for operator, value in tests.items():
                if operator == "$in":
                    clauses.append(f"{self.quote(name)} IN (SELECT value FROM json_each(?))")
                    values.append(_encode_json([self.encode(name, option) for option in value]))
                else:
                    clauses.append(f"{self.quote(name)} {COMPARISONS[operator]} ?")
                    values.append(self.encode(name, value))
        return " AND ".join(clauses) or "TRUE", values

    def quote(self, name: str) -> str:
        if name not in self.columns:
            raise KeyError(f"{self.name} has no field {name!r}")
        return f'"{name}"'

    def encode(self, name: str, value: Any) -> Any:
        encode = self.columns[name].encode
        return value if encode is None or value is None else encode(value)

    def rows(self, records: Sequence[R]) -> Iterator[list[Any]]:
        values = ([getattr(record, name) for name in self.columns] for record in records)
        return _converted(values, [column.encode for column in self.columns.values()])

    def decode(self, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
        return _converted(map(list, rows), [self.columns[name].decode for name in names])


def _converted(
    rows: Iterable[list[Any]], converters: Sequence[Callable[[Any], Any] | None]
) -> Iterator[list[Any]]:
    needed = [(place, convert) for place, convert in enumerate(converters) if convert]
    for row in rows:
        for place, convert in needed:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _field_types[R: Record](kind: type[R]) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}
