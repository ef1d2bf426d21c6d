"""Which posts are one seller's, by what they have in common.

Ties are taken from the narrowest to the widest. A wide one is then judged by the groups that it
would join: if several already stand on their own, strangers are sharing it, as they do a helpline
or a template.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

# private: never shared, as a wallet. personal: a handle or a mobile number. office: another number.
# cited: toll-free, or given by strangers in ordinary posts. public: known to be shared.
# likeness: a text, picture or address, which anyone can copy. template: one known to be shared.
Standing = Literal["private", "personal", "office", "cited", "public", "likeness", "template"]

# How many separate groups it takes to show that a tie is shared.
STRANGERS: dict[Standing, int] = {"personal": 3, "office": 3, "cited": 2, "likeness": 3}
DOUBTED: set[Standing] = {"office", "cited"}
# An advert must say how to reach its author, so a contact that it gives alone is the author's.
SHARE_ALONE = 0.34
# Among many posts, one that resembles a stranger's is chance.
TYPICAL = 0.33


@dataclass(slots=True)
class Member:
    """A post, and the keys of what it may share with others."""

    post: str
    # The post's own ID, if no account stands behind it.
    account: str
    handles: list[str] = field(default_factory=list)
    likenesses: list[str] = field(default_factory=list)
    # The campaign that an analyst has put it in.
    pin: str | None = None


@dataclass(slots=True, eq=False)
class Group:
    members: list[Member]
    accounts: set[str]
    handles: set[str] = field(default_factory=set)
    pin: str | None = None

    @property
    def is_established(self) -> bool:
        return len(self.accounts) > 1 and bool(self.handles)


class Partition:
    def __init__(self, members: Sequence[Member], standings: Mapping[str, Standing]) -> None:
        self._group = {m.post: Group([m], {m.account}, pin=m.pin) for m in members}
        self.shared: set[str] = set()
        for same in _by_key(members, lambda member: filter(None, [member.pin])).values():
            self._unite(self._groups_of(same))
        for same in _by_key(members, lambda member: [member.account]).values():
            self._unite(self._groups_of(same))
        handles = _by_key(members, lambda member: member.handles)
        likenesses = _by_key(members, lambda member: member.likenesses)
        doubted = {key: handles.pop(key) for key in [*handles] if standings[key] in DOUBTED}
        for holders in (handles, likenesses, doubted):
            widths = {key: len({one.account for one in same}) for key, same in holders.items()}
            for key in sorted(holders, key=lambda key: (widths[key], key)):
                self._tie(key, holders[key], standings[key])

    @property
    def groups(self) -> list[Group]:
        """The largest first."""
        return sorted(dict.fromkeys(self._group.values()), key=lambda group: -len(group.members))

    def _tie(self, key: str, holders: Sequence[Member], standing: Standing) -> None:
        groups = self._groups_of(holders)
        is_likeness = standing in {"likeness", "template"}
        if _is_shared(key, holders, groups, standing):
            self.shared.add(key)
            # Copies that nothing else tells apart are still one thing to review.
            groups = [group for group in groups if is_likeness and not group.is_established]
        if is_likeness:
            groups = self._typified(holders, groups)
        for group in self._unite(groups):
            if not is_likeness:
                group.handles.add(key)

    def _typified(self, holders: Sequence[Member], groups: Sequence[Group]) -> list[Group]:
        """The group that uses a likeness most, and those of whose posts it is typical."""
        uses = Counter(self._group[holder.post] for holder in holders)
        ranked = sorted(groups, key=lambda group: (-uses[group], -len(group.members)))
        return ranked[:1] + [one for one in ranked[1:] if uses[one] >= TYPICAL * len(one.members)]

    def _groups_of(self, members: Iterable[Member]) -> list[Group]:
        return list(dict.fromkeys(self._group[member.post] for member in members))

    def _unite(self, groups: Sequence[Group]) -> list[Group]:
        """Join all but those that an analyst has set apart. Returns what is left of them."""
        pin = next((group.pin for group in groups if group.pin), None)
        joining = [group for group in groups if group.pin in {None, pin}]
        if joining:
            largest = max(joining, key=lambda group: len(group.members))
            largest.pin = pin
            for other in (group for group in joining if group is not largest):
                largest.members += other.members
                largest.accounts |= other.accounts
                largest.handles |= other.handles
                self._group.update((member.post, largest) for member in other.members)
        return self._groups_of(group.members[0] for group in groups)


def _is_shared(
    key: str, holders: Sequence[Member], groups: Sequence[Group], standing: Standing
) -> bool:
    if standing not in STRANGERS:
        return standing != "private"
    if standing != "likeness":
        alone = sum(holder.handles == [key] for holder in holders)
        if alone > SHARE_ALONE * len(holders):
            return False
    if standing in DOUBTED:
        separate = sum(bool(group.handles) for group in groups)
    else:
        separate = sum(group.is_established for group in groups)
    return separate >= STRANGERS[standing]


def _by_key(
    members: Iterable[Member], keys: Callable[[Member], Iterable[str]]
) -> dict[str, list[Member]]:
    holders = defaultdict(list)
    for member in members:
        for key in keys(member):
            holders[key].append(member)
    return holders
