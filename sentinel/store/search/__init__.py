"""The text index, on SQLite and on MongoDB."""

from sentinel.store.base import Store
from sentinel.store.search.base import Condition, IndexEntry, TextIndex
from sentinel.store.search.sqlite import SqliteIndex
from sentinel.store.sqlite import SqliteStore

__all__ = ["Condition", "IndexEntry", "TextIndex", "text_index"]


def text_index(store: Store) -> TextIndex:
    if isinstance(store, SqliteStore):
        return SqliteIndex(store)
    from sentinel.store.mongo import MongoStore
    from sentinel.store.search.mongo import MongoIndex

    assert isinstance(store, MongoStore)
    return MongoIndex(store)
