"""What all stored records have in common."""

from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from typing import ClassVar


@dataclass(slots=True, kw_only=True)
class Record:
    """One document of a collection. Its `id` is deterministic, so a repeated write is harmless."""

    collection: ClassVar[str]
    # Field names in order; a leading "-" sorts descending. Only scalar fields can be indexed.
    indexes: ClassVar[tuple[tuple[str, ...], ...]] = ()

    id: str


def digest(*parts: str) -> str:
    """A short, stable hash for keys and change checks."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()


def utc_now() -> datetime:
    """The time, to the millisecond that MongoDB keeps."""
    now = datetime.now(UTC)
    return now.replace(microsecond=now.microsecond // 1000 * 1000)
