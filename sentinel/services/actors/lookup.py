"""The account or contact that someone has typed."""

from collections.abc import Iterator
from typing import get_args

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.contacts_phones import identity
from sentinel.errors import InputError
from sentinel.model.actors import ActorKind
from sentinel.model.campaigns import ContactKind
from sentinel.model.posts import Post
from sentinel.services.actors.summaries import post_ids
from sentinel.store import Store


def find_actor(store: Store, typed: str) -> tuple[ActorKind, str]:
    """Its kind and key. A contact's kind and an account's site may be left out."""
    typed = typed.strip()
    exact: list[tuple[ActorKind, str]] = [
        ("campaign", typed),
        ("contact", identity(typed)),
        ("account", typed),
    ]
    bare = typed.lstrip("@").lower()
    contacts = [
        *map(str, find_contacts(typed)),
        *(f"{kind}:{bare}" for kind in get_args(ContactKind)),
    ]
    loose: list[tuple[ActorKind, str]] = [("contact", identity(one)) for one in contacts]
    loose += (("account", f"{site}|{typed}") for site in _sites(store))
    for guesses in (exact, loose):
        found = [guess for guess in dict.fromkeys(guesses) if post_ids(store, *guess, limit=1)]
        if len(found) > 1:
            raise InputError(f"{typed} may be {' or '.join(key for _, key in found[:10])}")
        if found:
            return found[0]
    raise InputError(f"No post is by {typed!r} or gives it as a contact")


def _sites(store: Store) -> Iterator[str]:
    """Also those that were imported, which have no record."""
    site = ""
    while after := store.values(Post, ["site"], {"site": {"$gt": site}}, order=["site"], limit=1):
        yield (site := after[0][0])
