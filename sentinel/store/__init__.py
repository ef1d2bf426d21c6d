"""One narrow interface to stored records, on SQLite and on MongoDB."""

import logging
import os
import re
import warnings
from dataclasses import dataclass

from sentinel.config import WHEN_ABSENT, Absent, store_location
from sentinel.errors import StoreError
from sentinel.model.record import Record
from sentinel.store.base import NoStore, Store, Where

__all__ = ["FORMAT_VERSION", "Format", "NoStore", "Store", "Where", "open_store"]

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MISTYPED_URI = re.compile(r"^\W*mongodb(?:\+srv)?:|^[^/\\:]+:[^/\\][^@]*@", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class Format(Record):
    """The one record that says how the others are laid out."""

    collection = "format"

    id: str = "format"
    version: int


def open_store(
    location: str | None = None, *, absent: Absent | None = None, patience: float | None = None
) -> Store:
    """Open a file path or a MongoDB URI; by default, the one that the environment names.

    `patience` shortens the seconds for which an unreachable or locked store is waited for.
    """
    create = (absent := absent or WHEN_ABSENT.get()) == "create"
    try:
        store = _connect(location or store_location(), create, patience)
        try:
            _check_format(store, create)
        except StoreError:
            store.close()
            raise
    except NoStore as error:
        if absent != "empty":
            raise
        if os.environ.get("SENTINEL_STORE"):
            logger.warning("There is no store %s; going on without one.", error.place)
        return _connect_file(None, create=True, patience=None)
    return store


def _connect(location: str, create: bool, patience: float | None) -> Store:
    scheme, is_uri, _ = location.partition("://")
    # A mistyped URI must not become a file that has a password in its name.
    if not is_uri and not MISTYPED_URI.search(location):
        return _connect_file(location, create, patience)
    if scheme in {"mongodb", "mongodb+srv"}:
        with warnings.catch_warnings():
            # pymongo's own import of cryptography raises it; users can do nothing about it.
            warnings.filterwarnings("ignore", "DSA is deprecated")
            from sentinel.store.mongo import MongoStore

        return MongoStore(location, patience=patience)
    other = f", not {scheme}://" if is_uri and scheme.isalnum() else ""
    raise StoreError(f"SENTINEL_STORE must be a file path or a mongodb:// URI{other}")


def _connect_file(path: str | None, create: bool, patience: float | None) -> Store:
    from sentinel.store.sqlite import SqliteStore

    return SqliteStore(path, create=create, patience=patience)


def _check_format(store: Store, create: bool) -> None:
    versions = store.values(Format, ["version"])
    if not versions:
        if not create:
            raise NoStore(store.place)
        store.add([Format(version=FORMAT_VERSION)])
    elif (version := versions[0][0]) > FORMAT_VERSION:
        raise StoreError(
            f"The store has format version {version}, and this Sentinel reads up to "
            f"{FORMAT_VERSION}. Upgrade Sentinel to open it."
        )
