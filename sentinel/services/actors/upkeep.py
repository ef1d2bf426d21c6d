"""Bringing campaigns and summaries up to date with what crawls and imports have stored."""

from collections.abc import Sequence
from time import monotonic
from typing import cast

from sentinel.analysis.contacts_phones import identity
from sentinel.model.actors import ACTORS, Actor, ActorKind, Campaign, Indicator, Stale
from sentinel.services.actors.regrouping import regroup
from sentinel.services.actors.standing import is_shared
from sentinel.services.actors.summaries import drop_shared, summarise
from sentinel.services.contacts.index import index_older_posts
from sentinel.services.contacts.stale import mark_stale
from sentinel.store import Store

STEP = 200
# Other work on the store waits about this long for a step.
STEP_SECONDS = 0.5
# Summaries of accounts and contacts name campaigns, so those are settled first. "}" follows "|".
CAMPAIGNS = {"id": {"$gt": "campaign|", "$lt": "campaign}"}}


def upkeep(store: Store) -> bool:
    """Do one short step of the work. True if more may be left."""
    if index_older_posts(store):
        return True
    stale = store.find(Stale, CAMPAIGNS, limit=STEP) or store.find(Stale, limit=STEP)
    if not stale:
        return False
    deadline = monotonic() + STEP_SECONDS
    done: list[Stale] = []
    with store.batch():
        for mark in stale:
            kind, _, key = mark.id.partition("|")
            _refresh(store, cast("ActorKind", kind), key)
            done.append(mark)
            if monotonic() > deadline:
                break
        tokens = list({mark.token for mark in done})
        store.delete(Stale, {"id": {"$in": [mark.id for mark in done]}, "token": {"$in": tokens}})
    return True


def catch_up(store: Store) -> None:
    while upkeep(store):
        pass


def refresh_campaigns(store: Store, campaigns: Sequence[str]) -> None:
    for campaign in campaigns:
        _refresh(store, "campaign", campaign)


def _refresh(store: Store, kind: ActorKind, key: str) -> None:
    bonds = regroup(store, key) if kind == "campaign" else None
    actor = summarise(store, kind, key)
    if isinstance(actor, Campaign):
        before = store.get(Campaign, key)
        actor.bonds = before.bonds if bonds is None and before else bonds or []
        _mark_parties(store, actor, before)
        drop_shared(actor)
    elif isinstance(actor, Indicator) and actor.flagged:
        actor.shared = is_shared(store, key)
    if actor and (kind != "account" or actor.flagged or actor.contacts):
        store.put([actor])
    else:
        store.delete(ACTORS[kind], {"id": key})


def _mark_parties(store: Store, campaign: Actor, before: Actor | None) -> None:
    """Posts that have come from another campaign change what their accounts and contacts are in."""
    if before is None or before.posts != campaign.posts:
        parties: list[tuple[ActorKind, str]] = [("account", one.name) for one in campaign.accounts]
        parties += (("contact", identity(one.name)) for one in campaign.contacts)
        mark_stale(store, parties)
