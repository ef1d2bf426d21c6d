"""An analyst's splits and merges. They pin posts to campaigns, which no later post undoes."""

from collections.abc import Collection, Sequence

from sentinel.errors import InputError
from sentinel.model.campaigns import Pin
from sentinel.model.findings import Finding, short_id
from sentinel.model.record import utc_now
from sentinel.services.actors.regrouping import regroup
from sentinel.services.actors.summaries import post_ids
from sentinel.services.actors.upkeep import refresh_campaigns
from sentinel.services.contacts.stale import mark_stale
from sentinel.services.findings.campaigns import move_campaign
from sentinel.services.history.log import record
from sentinel.store import Store


def merge_campaigns(store: Store, campaigns: Sequence[str]) -> str:
    """Make them one, under the first one's ID."""
    kept, *others = dict.fromkeys(campaigns)
    if not others:
        raise InputError("Name two or more different campaigns to merge")
    with store.batch():
        _pin(store, [post for one in (kept, *others) for post in _members(store, one)], kept)
        for other in others:
            move_campaign(store, other, kept)
        record(store, "campaign", kept, "merged", ", ".join(others))
        refresh_campaigns(store, [kept, *others])
    return kept


def split_campaign(store: Store, campaign: str, posts: Collection[str]) -> str:
    """Move those of the posts that are in the campaign to a new one, and return its ID."""
    with store.batch():
        members = _members(store, campaign)
        leaving = members.intersection(posts)
        if not leaving or leaving == members:
            amount = "all" if leaving else "none"
            raise InputError(
                f"That is {amount} of the posts of {campaign}, so nothing is split off"
            )
        new = short_id("c", f"{campaign}|split|{min(leaving)}")
        _pin(store, members - leaving, campaign)
        _pin(store, leaving, new)
        # Regrouping also hands over the ties, so that later posts follow.
        if regroup(store, campaign) is None:
            store.update(Finding, {"post": {"$in": list(leaving)}}, {"campaign": new})
        record(store, "campaign", campaign, "split", f"{len(leaving)} posts to {new}")
        refresh_campaigns(store, [campaign, new])
    return new


def release_campaign(store: Store, campaign: str) -> int:
    """Leave the campaign to Sentinel's own grouping again. Says how many posts were pinned."""
    with store.batch():
        pinned = store.delete(Pin, {"campaign": campaign})
        record(store, "campaign", campaign, "released")
        refresh_campaigns(store, [campaign])
    return pinned


def _members(store: Store, campaign: str) -> set[str]:
    if not (members := set(post_ids(store, "campaign", campaign))):
        raise InputError(f"No campaign has the ID {campaign}")
    return members


def _pin(store: Store, posts: Collection[str], campaign: str) -> None:
    mark_stale(store, [("campaign", campaign)])
    now = utc_now()
    store.put([Pin(id=post, campaign=campaign, at=now) for post in posts])
