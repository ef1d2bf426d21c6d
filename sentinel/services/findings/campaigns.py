"""Campaigns: findings whose posts share an account, a contact, a text or a picture, on any site.

A post looks up its marks by key, so joining a campaign costs the same however many there are.
Here campaigns only grow. `actors.regrouping` later takes apart those that strangers have joined.
"""

from collections.abc import Collection, Mapping, Sequence

from sentinel.model.campaigns import Contact, Pin, Tie
from sentinel.model.findings import Finding, short_id
from sentinel.model.posts import Post
from sentinel.services.contacts.stale import account_key, mark_stale
from sentinel.services.findings.marks import MOST_TYING_CONTACTS, Marks, is_common, read_marks
from sentinel.store import Store

# Of the contacts that one finding has had over all its edits.
MOST_REMEMBERED = 200
# Above this size, it no longer matters which of two campaigns is renamed.
LARGE_CAMPAIGN = 1000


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
        and not (one.kind == "domain" and is_common(store, one.value, {finding.post}))
    ]


def assign_campaigns(
    store: Store, posts: Mapping[str, Post], findings: Sequence[Finding], earlier: Sequence[Finding]
) -> None:
    """Set the campaign of each finding, merging the campaigns that its post ties together."""
    accounts = {key: account_key(post.site, post.author) for key, post in posts.items()}
    marks = read_marks(store, findings, accounts)
    grouping = Grouping(store, marks.values())
    before = {found.post: found.campaign for found in earlier}
    joined = {key: grouping.join(key, marks[key], before.get(key)) for key in marks}
    grouping.save()
    for found in findings:
        found.campaign = grouping.current(joined[found.post])


def move_campaign(store: Store, campaign: str, into: str) -> None:
    mark_stale(store, [("campaign", campaign), ("campaign", into)])
    # Ties go last: after a crash, they lead to the same merge again.
    for kind in (Finding, Pin, Tie):
        store.update(kind, {"campaign": campaign}, {"campaign": into})


def dissolve_if_empty(store: Store, campaigns: Collection[str]) -> None:
    mark_stale(store, (("campaign", campaign) for campaign in campaigns))
    empty = [campaign for campaign in campaigns if not _size(store, campaign, up_to=1)]
    store.delete(Tie, {"campaign": {"$in": empty}})


class Grouping:
    """The ties that a batch of posts touches, and the merges that it causes."""

    def __init__(self, store: Store, marks: Collection[Marks]) -> None:
        self._store = store
        self._ties = store.get_many(Tie, {key for one in marks for key in one.signatures})
        self._new: list[Tie] = []
        self._merged_into: dict[str, str] = {}

    def join(self, post_id: str, marks: Marks, before: str | None) -> str:
        tied = [tie for tie in self._known(marks.identifying) if not tie.shared]
        # Anyone may cite an address or copy a template: these place a post, but merge nothing.
        placing = self._known(marks.addresses)
        for likeness in marks.likenesses:
            alike = [tie for tie in self._known(likeness.keys) if likeness.matches(tie.signature)]
            (placing if any(tie.shared for tie in alike) else tied).extend(alike)
        campaigns = ([before] if before else []) + [tie.campaign for tie in tied]
        placed = [tie.campaign for tie in placing[:1]]
        campaign = self._merge(campaigns or placed or [short_id("c", post_id)])
        for key, signature in marks.signatures.items():
            if key not in self._ties:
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
            move_campaign(self._store, merged, self.current(merged))

    def _known(self, keys: Collection[str]) -> list[Tie]:
        return [self._ties[key] for key in keys if key in self._ties]

    def _merge(self, campaigns: Sequence[str]) -> str:
        """Of those that analysts have shaped, only the first takes part, and it keeps its ID."""
        distinct = list(dict.fromkeys(map(self.current, campaigns)))
        if len(distinct) > 1:
            shaped = [one for one in distinct if _is_shaped(self._store, one)]
            others = sorted(set(distinct) - set(shaped))
            others.sort(key=lambda one: -_size(self._store, one, up_to=LARGE_CAMPAIGN))
            distinct = shaped[:1] + others
        self._merged_into |= dict.fromkeys(distinct[1:], distinct[0])
        return distinct[0]


def _is_shaped(store: Store, campaign: str) -> bool:
    return bool(store.values(Pin, ["campaign"], {"campaign": campaign}, limit=1))


def _size(store: Store, campaign: str, *, up_to: int) -> int:
    return len(store.values(Finding, ["campaign"], {"campaign": campaign}, limit=up_to))
