"""Bringing campaigns and summaries up to date with what crawls and imports have stored."""

from collections.abc import Mapping, Sequence
from math import inf
from time import monotonic

from sentinel.analysis.contacts_phones import identity
from sentinel.model.actors import ACTORS, ActorKind, Bond, Campaign, Indicator, Stale
from sentinel.services.actors.regrouping import regroup
from sentinel.services.actors.standing import shared_among
from sentinel.services.actors.summaries import (
    SAMPLE,
    drop_shared,
    post_ids,
    posts_of_each,
    summarise_each,
)
from sentinel.services.contacts.index import index_older_posts
from sentinel.services.contacts.stale import mark_stale
from sentinel.store import Store

STEP = 100
# Other work on the store waits about this long while campaigns are regrouped.
STEP_SECONDS = 0.5
# Summaries of accounts and contacts name campaigns, so those are settled first.
ORDER: tuple[ActorKind, ...] = ("campaign", "contact", "account")


def upkeep(store: Store) -> bool:
    """Do one short step of the work. True if more may be left."""
    if index_older_posts(store):
        return True
    for kind in ORDER:
        # "}" follows "|".
        if stale := store.find(Stale, {"id": {"$gt": f"{kind}|", "$lt": f"{kind}}}"}}, limit=STEP):
            tokens = {mark.id.partition("|")[2]: mark.token for mark in stale}
            with store.batch():
                done = _refresh(store, kind, list(tokens), monotonic() + STEP_SECONDS)
                marks = {"$in": [f"{kind}|{key}" for key in done]}
                store.delete(Stale, {"id": marks, "token": {"$in": list({*tokens.values()})}})
            return True
    return False


def catch_up(store: Store) -> None:
    while upkeep(store):
        pass


def refresh_campaigns(store: Store, campaigns: Sequence[str]) -> None:
    _refresh(store, "campaign", campaigns, deadline=inf)


def _refresh(store: Store, kind: ActorKind, keys: Sequence[str], deadline: float) -> list[str]:
    """Returns the keys that there was time for."""
    posts: dict[str, list[str]] = {}
    bonds: dict[str, list[Bond] | None] = {}
    size = 0
    for key, own in posts_of_each(store, kind, keys):
        if kind == "campaign" and len(own) > 1:
            bonds[key] = regroup(store, key)
            own = post_ids(store, kind, key, SAMPLE)
        posts[key] = own
        if (size := size + len(own)) >= SAMPLE or monotonic() > deadline:
            break
    actors = summarise_each(store, kind, posts)
    _complete_campaigns(store, [one for one in actors if isinstance(one, Campaign)], bonds)
    contacts = [one for one in actors if isinstance(one, Indicator) and one.flagged]
    shared = shared_among(store, [contact.id for contact in contacts])
    for contact in contacts:
        contact.shared = contact.id in shared
    kept = [actor for actor in actors if kind != "account" or actor.flagged or actor.contacts]
    store.put(kept)
    if gone := posts.keys() - {actor.id for actor in kept}:
        store.delete(ACTORS[kind], {"id": {"$in": list(gone)}})
    return list(posts)


def _complete_campaigns(
    store: Store, campaigns: Sequence[Campaign], bonds: Mapping[str, list[Bond] | None]
) -> None:
    stored = store.get_many(Campaign, (campaign.id for campaign in campaigns))
    parties: list[tuple[ActorKind, str]] = []
    for campaign in campaigns:
        before, found = stored.get(campaign.id), bonds.get(campaign.id, [])
        campaign.bonds = before.bonds if found is None and before else found or []
        # Posts from another campaign change what their accounts and contacts are in.
        if before is None or before.posts != campaign.posts:
            parties += (("account", one.name) for one in campaign.accounts)
            parties += (("contact", identity(one.name)) for one in campaign.contacts)
        drop_shared(campaign)
    mark_stale(store, parties)
