"""A row for each contact, summed up from the posts that a filter admits."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import batched

from sentinel.analysis.contacts_phones import fullest
from sentinel.model.actors import Indicator
from sentinel.model.campaigns import Contact, Mention
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, State
from sentinel.model.posts import Post
from sentinel.services.posts.batches import BATCH
from sentinel.services.review.export import Row
from sentinel.store import Store

MOST_ADDRESSES = 100


def contact_rows(store: Store, filters: Filters, states: Collection[State] = ()) -> Iterator[Row]:
    after = ""
    while ahead := store.values(
        Mention, ["identity"], {"identity": {"$gt": after}}, order=["identity"], limit=BATCH
    ):
        mentions = store.find(Mention, {"identity": {"$gt": after, "$lte": ahead[-1][0]}})
        after = ahead[-1][0]
        by_identity = defaultdict(list)
        findings: dict[str, list[Finding]] = {}
        for batch in batched(mentions, BATCH, strict=False):
            findings |= _admitted(store, batch, filters, states)
        for mention in mentions:
            if mention.post in findings:
                by_identity[mention.identity].append(mention)
        shared = store.values(Indicator, ["id"], {"id": {"$in": [*by_identity]}, "shared": True})
        for key, own in sorted(by_identity.items()):
            yield _row(key, own, findings, shared=(key,) in shared)


def _admitted(
    store: Store, mentions: Sequence[Mention], filters: Filters, states: Collection[State]
) -> dict[str, list[Finding]]:
    """The posts that pass, each with its findings that do."""
    keys = {mention.post for mention in mentions}
    if replace(filters, topic=None) != Filters():
        keys = {key for key, post in store.get_many(Post, keys).items() if filters.admits(post)}
    findings: dict[str, list[Finding]] = {key: [] for key in keys}
    for found in store.find(Finding, {"post": {"$in": list(keys)}}):
        if filters.topic in (None, found.topic) and (not states or found.state in states):
            findings[found.post].append(found)
    return {key: some for key, some in findings.items() if some or not (filters.topic or states)}


def _row(
    key: str, mentions: Sequence[Mention], findings: dict[str, list[Finding]], *, shared: bool
) -> Row:
    spellings = sorted({mention.contact for mention in mentions})
    offers = [
        found
        for mention in mentions
        for found in findings[mention.post]
        if found.verdict == "confirmed" or (found.is_offer and not found.verdict)
    ]
    found_at = [mention.found_at or mention.seen_at for mention in mentions]
    return {
        "contact": fullest(spellings),
        "posts": len(mentions),
        "sites": sorted({mention.site for mention in mentions}),
        "authors": sorted({mention.author for mention in mentions if mention.author}),
        "first_seen": min(mention.seen_at for mention in mentions),
        "last_seen": max(mention.seen_at for mention in mentions),
        "id": key,
        "spellings": spellings,
        "addresses": sorted({one for m in mentions for one in m.addresses})[:MOST_ADDRESSES],
        "offers": len({found.post for found in offers}),
        "confirmed": len({found.post for found in offers if found.verdict}),
        "topics": sorted({found.topic for found in offers}),
        "campaigns": sorted({found.campaign for found in offers if found.campaign}),
        "shared": shared,
        "found_at": min(found_at),
        "updated_at": max([*found_at, *(one.reviewed_at or one.found_at for one in offers)]),
    }


def is_indicator(row: Row) -> bool:
    """Whether others may block it: not if strangers share it, or it is mostly in ordinary posts."""
    contact = Contact.parse(row["contact"])
    is_cited = contact.is_address and 2 * row["offers"] <= row["posts"]
    return bool(row["offers"]) and not (row["shared"] or is_cited or contact.kind == "card")


def description(row: Row) -> str:
    offers = f", {row['offers']} of them offers ({', '.join(row['topics'])})" * bool(row["offers"])
    return f"{row['contact']} in {row['posts']} posts{offers}, on {', '.join(row['sites'])}"
