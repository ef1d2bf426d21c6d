"""One narrow interface to stored records, on SQLite and on MongoDB."""

import re
import warnings
from dataclasses import dataclass

from sentinel.config import store_location
from sentinel.errors import StoreError
from sentinel.model.record import Record
from sentinel.store.base import Store, Where

__all__ = ["FORMAT_VERSION", "Format", "Store", "Where", "open_store"]

FORMAT_VERSION = 1
MISTYPED_URI = re.compile(r"^\W*mongodb(?:\+srv)?:|^[^/\\:]+:[^/\\][^@]*@", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class Format(Record):
    """The one record that says how the others are laid out."""

    collection = "format"

    id: str = "format"
    version: int


def open_store(location: str | None = None) -> Store:
    """Open a file path or a MongoDB URI; by default, the one that the environment names."""
    store = _connect(location or store_location())
    try:
        _check_format(store)
    except StoreError:
        store.close()
        raise
    return store


def _connect(location: str) -> Store:
    scheme, is_uri, _ = location.partition("://")
    # A mistyped URI must not become a file that has a password in its name.
    if not is_uri and not MISTYPED_URI.search(location):
        from sentinel.store.sqlite import SqliteStore

        return SqliteStore(location)
    if scheme in {"mongodb", "mongodb+srv"}:
        with warnings.catch_warnings():
            # pymongo's own import of cryptography raises it; users can do nothing about it.
            warnings.filterwarnings("ignore", "DSA is deprecated")
            from sentinel.store.mongo import MongoStore

        return MongoStore(location)
    other = f", not {scheme}://" if is_uri and scheme.isalnum() else ""
    raise StoreError(f"SENTINEL_STORE must be a file path or a mongodb:// URI{other}")


def _check_format(store: Store) -> None:
    versions = store.values(Format, ["version"])
    if not versions:
        store.add([Format(version=FORMAT_VERSION)])
    elif (version := versions[0][0]) > FORMAT_VERSION:
        raise StoreError(
            f"The store has format version {version}, and this Sentinel reads up to "
            f"{FORMAT_VERSION}. Upgrade Sentinel to open it."
        )
