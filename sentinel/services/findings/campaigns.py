"""Campaigns: findings whose posts share a contact or nearly the same text, on any site.

A post looks up its contacts and the bands of its signature by key, so joining a campaign costs
the same however many there are.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sentinel.model.campaigns import Contact, Tie
from sentinel.model.findings import Finding, short_id
from sentinel.model.posts import Link
from sentinel.model.record import digest
from sentinel.services.contacts.index import (
    count_mentions,
    mentions_of,
    post_contacts,
    posts_with,
    recorded_contacts,
)
from sentinel.store import Store

__all__ = ["count_mentions", "mentions_of", "post_contacts", "posts_with", "recorded_contacts"]

# A post with more is a directory or a blacklist, and would tie strangers together.
MOST_TYING_CONTACTS = 8
# Of the contacts that one finding has had over all its edits.
MOST_REMEMBERED = 200
LINK_SAMPLE = 40
FEWEST_ORDINARY_LINKS = 3
# Above this size, it no longer matters which of two campaigns is renamed.
LARGE_CAMPAIGN = 1000


@dataclass(slots=True, kw_only=True)
class Marks:
    """The IDs of the ties that a post can share with others."""

    signature: bytes
    bands: list[str]
    handles: list[str]
    # Anyone may cite an address, so these place a post but never merge campaigns.
    addresses: list[str]


def merged_contacts(earlier: Sequence[str], current: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*current, *earlier]))[:MOST_REMEMBERED]


def new_contacts(store: Store, finding: Finding, before: Finding) -> list[str]:
    """Those that are news. The links of a directory, and links to a well-known site, are none."""
    known = {Contact.parse(written).value for written in before.contacts or ()}
    given = list(map(Contact.parse, finding.contacts or ()))
    return [
        str(one)
        for one in given
        if one.value not in known
        and not (one.is_address and len(given) > MOST_TYING_CONTACTS)
        and not (one.kind == "domain" and _is_common(store, one.value, {finding.post}))
    ]


def assign_campaigns(store: Store, findings: Sequence[Finding], earlier: Sequence[Finding]) -> None:
    """Set the campaign of each finding, merging the campaigns that its post ties together."""
    best = {
        found.post: found for found in sorted(findings, key=lambda one: (one.flagged, one.score))
    }
    contacts = {key: list(map(Contact.parse, found.contacts or ())) for key, found in best.items()}
    domains = {one for given in contacts.values() for one in given if one.kind == "domain"}
    common = {domain for domain in domains if _is_common(store, domain.value, best)}
    marks = {
        key: _marks(best[key], [one for one in contacts[key] if one not in common])
        for key in dict.fromkeys(found.post for found in findings)
    }
    grouping = Grouping(store, marks.values())
    before = {found.post: found.campaign for found in earlier}
    joined = {key: grouping.join(key, marks[key], before.get(key)) for key in marks}
    grouping.save()
    for found in findings:
        found.campaign = grouping.current(joined[found.post])


def dissolve_if_empty(store: Store, campaigns: Collection[str]) -> None:
    empty = [campaign for campaign in campaigns if not _size(store, campaign, up_to=1)]
    store.delete(Tie, {"campaign": {"$in": empty}})


class Grouping:
    """The ties that a batch of posts touches, and the merges that it causes."""

    def __init__(self, store: Store, marks: Collection[Marks]) -> None:
        self._store = store
        keys = {key for one in marks for key in (*one.bands, *one.handles, *one.addresses)}
        self._ties = store.get_many(Tie, keys)
        self._new: list[Tie] = []
        self._merged_into: dict[str, str] = {}

    def join(self, post_id: str, marks: Marks, before: str | None) -> str:
        from sentinel.text.similarity import near_duplicates

        tied = self._known(marks.handles) + [
            tie
            for tie in self._known(marks.bands)
            if tie.signature and near_duplicates(tie.signature, marks.signature)
        ]
        campaigns = [tie.campaign for tie in tied] + ([before] if before else [])
        cited = [tie.campaign for tie in self._known(marks.addresses)]
        campaign = self._merge(campaigns or cited[:1] or [short_id("c", post_id)])
        for key in (*marks.bands, *marks.handles, *marks.addresses):
            if key not in self._ties:
                signature = marks.signature if key in marks.bands else None
                self._ties[key] = Tie(id=key, campaign=campaign, signature=signature)
                self._new.append(self._ties[key])
        return campaign

    def current(self, campaign: str) -> str:
        while campaign in self._merged_into:
            campaign = self._merged_into[campaign]
        return campaign

    def save(self) -> None:
        self._store.add(self._new)
        for merged in self._merged_into:
            # Ties go last: after a crash, they lead to the same merge again.
            for kind in (Finding, Tie):
                self._store.update(kind, {"campaign": merged}, {"campaign": self.current(merged)})

    def _known(self, keys: Sequence[str]) -> list[Tie]:
        return [self._ties[key] for key in keys if key in self._ties]

    def _merge(self, campaigns: Sequence[str]) -> str:
        distinct = sorted(set(map(self.current, campaigns)))
        if len(distinct) > 1:
            distinct.sort(key=lambda one: -_size(self._store, one, up_to=LARGE_CAMPAIGN))
        self._merged_into |= dict.fromkeys(distinct[1:], distinct[0])
        return distinct[0]


def _marks(finding: Finding, contacts: Sequence[Contact]) -> Marks:
    # Imported late, as it loads NumPy, which reading contacts and campaigns does not need.
    from sentinel.text.similarity import bands, signature

    # A warning or a report names other people's contacts.
    if not finding.flagged or len(contacts) > MOST_TYING_CONTACTS:
        contacts = []
    signed = signature(finding.text or "")
    # By value alone, as one number serves for the phone, WeChat and WhatsApp.
    keys = {digest(one.value): one.is_address for one in contacts}
    return Marks(
        signature=signed,
        bands=bands(signed),
        handles=[key for key, is_address in keys.items() if not is_address],
        addresses=[key for key, is_address in keys.items() if is_address],
    )


def _is_common(store: Store, domain: str, matching: Collection[str]) -> bool:
    """Whether most posts that link to the domain are ordinary ones, without a finding."""
    hosts = {"target_host": {"$in": [domain, f"www.{domain}"]}}
    linking = {post for (post,) in store.values(Link, ["post"], hosts, limit=LINK_SAMPLE)}
    others = {post for post in linking if post not in matching}
    if len(others) < FEWEST_ORDINARY_LINKS:
        return False
    found = store.count_by(Finding, "post", {"post": {"$in": list(others)}})
    ordinary = len(others) - len(found)
    return ordinary >= FEWEST_ORDINARY_LINKS and ordinary * 2 > len(linking)


def _size(store: Store, campaign: str, *, up_to: int) -> int:
    return len(store.values(Finding, ["campaign"], {"campaign": campaign}, limit=up_to))
