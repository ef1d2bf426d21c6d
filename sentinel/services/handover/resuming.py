"""Leaving out what earlier exports have written.

A time would miss the rows that were stored late, or confirmed or edited since. So a file keeps a
short hash of each row that was handed on.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

from sentinel.errors import InputError
from sentinel.services.review.export import Row, drafted

HASH_BYTES = 10
# A row is written again when one of these changes.
VERSIONS = {
    "posts": ("revision", "deleted_at"),
    "findings": ("state", "note", "campaign", "matched_text", "contacts", "deleted_at"),
    "contacts": ("posts", "offers", "confirmed", "shared"),
    "revisions": (),
    "pages": ("status", "changed_at"),
    "sites": ("health", "watch"),
}


class Progress:
    def __init__(self, path: Path, kind: str) -> None:
        self._path, self._fields = path, ("id", *VERSIONS[kind])
        self._heading = f"Sentinel has exported these {kind}\n".encode()
        try:
            content = path.read_bytes() if path.exists() else self._heading
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}") from error
        if not content.startswith(self._heading):
            raise InputError(f"{path} is no record of an export of {kind}. Name a new file")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no such folder")
        starts = range(len(self._heading), len(content), HASH_BYTES)
        self._written = {content[start : start + HASH_BYTES] for start in starts}

    def news(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            version = "\0".join(str(row[name]) for name in self._fields)
            key = blake2b(version.encode(errors="replace"), digest_size=HASH_BYTES).digest()
            if key not in self._written:
                self._written.add(key)
                yield row

    def save(self) -> None:
        """Call it once the export is complete."""
        with drafted(self._path) as draft:
            draft.write_bytes(self._heading + b"".join(self._written))
