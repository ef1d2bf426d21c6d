"""Keeping watchlists, and applying a changed one to the stored posts."""

import re
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Literal, get_args

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.contacts_addresses import registered_domain
from sentinel.analysis.watching.domains import readable_host
from sentinel.errors import InputError
from sentinel.model.campaigns import Contact, ContactKind
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.watchlists import Watchlist
from sentinel.services.findings.backfill import record_for_stored
from sentinel.services.findings.recording import remove_findings
from sentinel.services.history.log import record
from sentinel.services.posts.batches import BATCH
from sentinel.services.search import index_posts
from sentinel.services.watchlists.matching import mentions_in
from sentinel.store import Store

NAME = re.compile(r"\w[\w.-]{0,39}")
SITE = re.compile(r"(?:https?://)?(?:www\.)?([^\s/@:]+)/?")
MOST_ENTRIES = 5000
LONGEST_ENTRY = 200
Field = Literal["names", "domains", "contacts"]


def load_watchlists(store: Store) -> list[Watchlist]:
    return store.find(Watchlist, order=["id"])


def get_watchlist(store: Store, name: str) -> Watchlist:
    if (watchlist := store.get(Watchlist, name)) is None:
        names = ", ".join(one.id for one in load_watchlists(store)) or "none"
        raise InputError(f"There is no watchlist {name!r}. The watchlists are: {names}")
    return watchlist


def add_entries(store: Store, name: str, typed: Sequence[str]) -> Watchlist:
    """Add to a watchlist, which is made if need be."""
    if not NAME.fullmatch(name):
        raise InputError("A watchlist's name is up to 40 letters, digits, dots and dashes")
    if not typed:
        raise InputError("Name at least one brand, domain, handle or wallet to watch")
    watchlist = store.get(Watchlist, name) or Watchlist(id=name, updated_at=utc_now())
    for field, entry in map(read_entry, typed):
        setattr(watchlist, field, list(dict.fromkeys([*getattr(watchlist, field), entry])))
        if len(watchlist.entries) > MOST_ENTRIES:
            raise InputError(f"A watchlist has at most {MOST_ENTRIES:,} entries")
    return _save(store, watchlist, "added", typed)


def remove_entries(store: Store, name: str, typed: Sequence[str]) -> Watchlist:
    """With none named, all of them. With its last entry, it goes with its open findings."""
    watchlist = get_watchlist(store, name)
    leaving = {one if one in watchlist.entries else read_entry(one)[1] for one in typed}
    if unknown := leaving.difference(watchlist.entries):
        raise InputError(f"The watchlist {name} does not have {', '.join(sorted(unknown))}")
    for field in get_args(Field):
        kept = [entry for entry in getattr(watchlist, field) if typed and entry not in leaving]
        setattr(watchlist, field, kept)
    return _save(store, watchlist, "removed", typed)


def apply_to_stored(
    store: Store, watchlists: Sequence[Watchlist], posts: Iterable[Post], *, alert: bool = False
) -> int:
    """Say how many mentions the posts have. Findings that lapse go, unless they were reviewed."""
    names, count = [watchlist.id for watchlist in watchlists], 0
    for batch in batched(posts if watchlists else (), BATCH, strict=False):
        found = mentions_in(batch, watchlists)
        record_for_stored(store, batch, found, kind="watchlist", topics=names, alert=alert)
        count += len(found)
    return count


def read_entry(typed: str) -> tuple[Field, str]:
    """What kind of thing was typed, and its spelling on a watchlist."""
    entry = " ".join(typed.split())
    if sum(map(str.isalnum, entry)) < 2 or len(entry) > LONGEST_ENTRY:
        raise InputError(f"{entry[:50]!r} cannot be watched: give 2 to {LONGEST_ENTRY} characters")
    if (site := SITE.fullmatch(entry)) and registered_domain(site[1]):
        return "domains", readable_host(site[1])
    contacts = find_contacts(entry)
    if len(contacts) == 1 and contacts[0].kind != "domain":
        return "contacts", str(contacts[0])
    if Contact.parse(entry).kind in get_args(ContactKind) and ":" in entry:
        return "contacts", entry
    if contacts and "://" in entry:
        raise InputError(f"Give the domain of {entry} alone, without its path")
    return "names", entry


def _save(store: Store, watchlist: Watchlist, action: str, typed: Sequence[str]) -> Watchlist:
    watchlist.updated_at = utc_now()
    with store.batch():
        if watchlist.entries:
            store.put([watchlist])
        else:
            store.delete(Watchlist, {"id": watchlist.id})
            _drop_findings(store, watchlist.id)
        record(store, "watchlist", watchlist.id, action, ", ".join(read_entry(t)[1] for t in typed))
    return watchlist


def _drop_findings(store: Store, name: str) -> None:
    unreviewed = {"verdict": None, "topic": name, "kind": "watchlist", "note": None}
    while findings := store.find(Finding, unreviewed, limit=BATCH):
        remove_findings(store, findings)
        # The index knows each post's topics, for the filter.
        index_posts(store, list(store.get_many(Post, {one.post for one in findings}).values()))
