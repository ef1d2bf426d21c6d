"""A dictionary compiled to a file of its own, which opens without being read."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import apsw
import msgspec

from sentinel.model.search import Sense

_decode = msgspec.msgpack.Decoder(list[Sense]).decode


class Lexicon:
    """Opens the file at `path`; where that is missing or damaged, `build` supplies its table."""

    def __init__(self, path: Path, build: Callable[[], Mapping[str, list[Sense]]]) -> None:
        # The console's threads share the connection.
        self._lock = Lock()
        self.senses = lru_cache(50_000)(self._look_up)
        try:
            self._connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
            self.senses("")
        except apsw.Error:
            self._fill(build())
            # Without a folder to write in, the dictionary still serves this process.
            with suppress(OSError, apsw.Error):
                self._save(path)

    def _look_up(self, key: str) -> list[Sense]:
        with self._lock:
            packed = self._connection.execute("SELECT senses FROM words WHERE key = ?", [key]).get
        return _decode(packed) if packed else []

    def _fill(self, table: Mapping[str, list[Sense]]) -> None:
        self._connection = apsw.Connection(":memory:")
        with self._connection as connection:
            connection.execute("CREATE TABLE words (key TEXT PRIMARY KEY, senses) WITHOUT ROWID")
            rows = ((key, msgspec.msgpack.encode(table[key])) for key in sorted(table))
            connection.executemany("INSERT INTO words VALUES (?, ?)", rows)

    def _save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.part")
        try:
            self._connection.execute("VACUUM INTO ?", [str(draft)])
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
