"""The text index of the embedded store: an FTS5 table that keeps no copy of the text."""

import json
from collections.abc import Collection, Sequence

from sentinel.store.search.base import ANY_NUMBER, Condition, IndexEntry, TextIndex
from sentinel.store.sqlite import SqliteStore
from sentinel.text.searchable import index_terms, needle_terms

# The "ascii" tokenizer splits at our spaces and leaves every other script as it is.
SCHEMA = """
CREATE TABLE IF NOT EXISTS search_posts (number INTEGER PRIMARY KEY, post TEXT NOT NULL UNIQUE);
CREATE VIRTUAL TABLE IF NOT EXISTS search_terms
    USING fts5(terms, content='', contentless_delete=1, tokenize='ascii')
"""
LISTED = "(SELECT value FROM json_each(?))"


class SqliteIndex(TextIndex):
    def __init__(self, store: SqliteStore) -> None:
        self._store = store
        store.run(SCHEMA)

    def put(self, entries: Sequence[IndexEntry]) -> None:
        store = self._store
        posts = json.dumps([entry.post for entry in entries])
        with store.batch(), store.errors():
            store.run(
                "INSERT OR IGNORE INTO search_posts (post) SELECT value FROM json_each(?)", [posts]
            )
            numbers = dict(
                store.run(f"SELECT post, number FROM search_posts WHERE post IN {LISTED}", [posts])
            )
            rows = {
                numbers[entry.post]: " ".join(index_terms(entry.folded) + entry.labels)
                for entry in entries
            }
            # FTS5 writes a new segment whenever a number is lower than the one before.
            store.connection.executemany(
                "REPLACE INTO search_terms (rowid, terms) VALUES (?, ?)", sorted(rows.items())
            )

    def remove(self, posts: Collection[str]) -> None:
        listed = [json.dumps(list(posts))]
        entries = f"FROM search_posts WHERE post IN {LISTED}"
        with self._store.batch():
            self._store.run(
                f"DELETE FROM search_terms WHERE rowid IN (SELECT number {entries})", listed
            )
            self._store.run(f"DELETE {entries}", listed)

    def find(self, condition: Condition, limit: int, highest: int = ANY_NUMBER) -> list[int]:
        match = " AND ".join(f"({' OR '.join(map(_phrase, needles))})" for needles in condition)
        rows = self._store.run(
            "SELECT rowid FROM search_terms(?) WHERE rowid <= ? ORDER BY rowid DESC LIMIT ?",
            [match, highest, limit],
        )
        return [number for (number,) in rows]

    def posts(self, numbers: Collection[int]) -> dict[int, str]:
        query = f"SELECT number, post FROM search_posts WHERE number IN {LISTED}"
        return dict(self._store.run(query, [json.dumps(list(numbers))]))

    def numbers(self) -> range:
        [(lowest, highest)] = self._store.run(
            "SELECT (SELECT min(number) FROM search_posts), (SELECT max(number) FROM search_posts)"
        )
        return range(lowest, highest + 1) if highest else range(0)


def _phrase(needle: str) -> str:
    """An FTS5 string, inside which nothing is syntax."""
    return '"{}"'.format(" ".join(needle_terms(needle)).replace('"', '""'))
