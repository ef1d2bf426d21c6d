"""A backup of either store, taken while jobs run. It is itself an embedded store."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.config import WITHHELD_PROXY
from sentinel.errors import InputError, StoreError
from sentinel.model.access import Access
from sentinel.model.accounts import Account, Credential, Guess
from sentinel.model.alerts import Announced, Channel
from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.record import Record, utc_now
from sentinel.model.sites import Site
from sentinel.model.transfer import Transfer
from sentinel.services.admin.transfer import BATCH, build_index, differences, record_kinds
from sentinel.store import Store, open_store
from sentinel.store.sqlite import SqliteStore

SECRET_KINDS = (Access, Account, Credential, Guess, Channel)
# The reverse of the order in which jobs write, so that no record is copied without what it implies.
READ_FIRST: list[type[Record]] = [Site, Page, Post, Finding, Announced]
# Longer than a visit takes from its fetch to the store, with room for the clocks of other machines.
VISIT_TIME = timedelta(minutes=10)

Report = Callable[[str], object]


def back_up(
    store: Store, path: Path, report: Report, *, with_secrets: bool = False, replace: bool = False
) -> dict[str, int]:
    """Write the file whole or not at all. Returns each collection's size."""
    if store.count(Transfer):
        raise StoreError("The store is an unfinished copy. Run its `sentinel store copy` again.")
    _check_destination(store, path, replace)
    with _draft(path) as draft:
        if isinstance(store, SqliteStore):
            store.snapshot(draft)
        with open_store(str(draft), absent="create") as copy:
            assert isinstance(copy, SqliteStore)
            if not isinstance(store, SqliteStore):
                _copy_while_written(store, copy, report)
            if not with_secrets:
                _remove_secrets(copy)
            sizes = {kind.collection: copy.count(kind) for kind in record_kinds()}
            copy.leave_write_ahead_log()
    return sizes


def _check_destination(store: Store, path: Path, replace: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the backup's file.")
    if isinstance(store, SqliteStore) and path.exists() and path.samefile(store.path):
        raise InputError(f"{path} is the store itself")
    # SQLite would apply that log to the new file.
    if Path(f"{path}-wal").exists():
        raise InputError(f"{path} is in use as a store, or {path.name}-wal is left over from one")
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Name another file, or replace it with --force.")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A file that only its owner can read, which becomes `path` if all goes well."""
    try:
        with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            (draft := Path(folder, path.name)).touch(mode=0o600)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error


def _copy_while_written(source: Store, copy: Store, report: Report) -> None:
    """MongoDB has snapshots only on a replica set, and keeps them for five minutes."""
    for kind in dict.fromkeys([*READ_FIRST, *record_kinds()]):
        report(f"Copying {kind.collection}")
        began = utc_now()
        for records in source.scan(kind, size=BATCH):
            copy.put(records)
        if kind is Page:
            # A page may have been copied as done, and a page that it queued been passed already.
            for site in _changed_sites(source, copy):
                recent = {"site": site, "fetched_at": {"$gte": began - VISIT_TIME}}
                copy.update(Page, recent, {"priority": 0, "content_hash": None, "validators": {}})
        elif "post" in {field.name for field in fields(kind)}:
            _drop_of_later_posts(source, copy, kind)
    report("Building the search index")
    build_index(copy, Transfer(id="backup"))
    copy.delete(Transfer, {})


def _changed_sites(source: Store, copy: Store) -> set[str]:
    return {page.site for changed, _ in differences(source, copy, Page) for page in changed}


def _drop_of_later_posts(source: Store, copy: Store, kind: type[Record]) -> None:
    """A post that came after the posts were copied is found again, with all that belongs to it."""
    after = ""
    while rows := copy.values(
        kind, ["id", "post"], {"id": {"$gt": after}}, order=["id"], limit=BATCH
    ):
        after, posts = rows[-1][0], {post for _, post in rows}
        if absent := posts - _stored(copy, posts):
            copy.delete(kind, {"post": {"$in": list(_stored(source, absent))}})


def _stored(store: Store, posts: set[str]) -> set[str]:
    return {key for (key,) in store.values(Post, ["id"], {"id": {"$in": list(posts)}})}


def _remove_secrets(copy: SqliteStore) -> None:
    proxied = [access.id for access in copy.find(Access) if access.proxy]
    for kind in SECRET_KINDS:
        copy.erase(kind)
    copy.put([Access(id=site, proxy=WITHHELD_PROXY) for site in proxied])
