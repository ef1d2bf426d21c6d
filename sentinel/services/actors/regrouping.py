"""Looking at a whole campaign again: what ties its posts, and whether they are one seller's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sentinel.analysis.grouping import Group, Member, Partition, Standing
from sentinel.model.actors import Bond
from sentinel.model.campaigns import Pin, Tie
from sentinel.model.findings import Finding, short_id
from sentinel.model.posts import Post
from sentinel.services.actors.standing import is_regular, standing_of
from sentinel.services.contacts.stale import account_key, mark_stale
from sentinel.services.findings.marks import Likeness, Marks, read_marks
from sentinel.store import Store
from sentinel.text.cards import mask_cards

# A larger campaign stays as it is, unless an analyst splits it.
MOST_FINDINGS = 10_000
MOST_BONDS = 40
EXAMPLES = 3


def regroup(store: Store, campaign: str) -> list[Bond] | None:
    """Move the posts that nothing but shared ties hold to campaigns of their own.

    Returns the evidence for those that stay, or None if the campaign is too large to look at.
    """
    findings = store.find(Finding, {"campaign": campaign}, limit=MOST_FINDINGS + 1)
    if len(findings) > MOST_FINDINGS:
        return None
    findings.sort(key=lambda found: (found.found_at, found.id))
    if len({found.post for found in findings}) < 2:
        return []
    regrouping = Regrouping(store, campaign, findings)
    regrouping.save()
    return regrouping.bonds()


class Regrouping:
    def __init__(self, store: Store, campaign: str, findings: Sequence[Finding]) -> None:
        self._store, self._campaign = store, campaign
        self._excerpts = {found.post: mask_cards(found.excerpt) for found in findings}
        authors = store.values(Post, ["id", "site", "author"], {"id": {"$in": [*self._excerpts]}})
        self._accounts = {key: account_key(site, author) for key, site, author in authors}
        self._marks = read_marks(store, findings, self._accounts)
        self._ties = store.get_many(Tie, {k for m in self._marks.values() for k in m.signatures})
        self._clusters = _clusters(self._marks)
        self._pins = store.get_many(Pin, self._marks)
        self._shared = self._regulars()
        members = list(map(self._member, self._marks))
        partition = Partition(members, self._standings(members))
        self._shared |= partition.shared
        self._homes = dict(self._named(partition.groups))

    def save(self) -> None:
        moves = defaultdict(list)
        for post, home in self._homes.items():
            if home != self._campaign:
                moves[home].append(post)
        mark_stale(self._store, (("campaign", home) for home in moves))
        self._store.put([tie for tie in self._new_ties() if tie != self._ties.get(tie.id)])
        for home, posts in moves.items():
            where = {"post": {"$in": posts}, "campaign": self._campaign}
            self._store.update(Finding, where, {"campaign": home})

    def bonds(self) -> list[Bond]:
        holders = defaultdict(list)
        labels: dict[str, Bond] = {}
        for post, home in self._homes.items():
            for key, bond in dict(self._labels(post)).items() if home == self._campaign else ():
                holders[key].append(post)
                labels.setdefault(key, bond)
        bonds = [
            replace(labels[key], posts=len(posts), examples=self._varied(posts), shared=shared)
            for key, posts in holders.items()
            if (shared := key in self._shared) or len(posts) > 1
        ]
        return sorted(bonds, key=lambda bond: (bond.shared, -bond.posts))[:MOST_BONDS]

    def _varied(self, posts: Sequence[str]) -> list[str]:
        """A few of them, by different accounts where there are several."""
        by_account = {self._accounts.get(post): post for post in posts}
        return list(dict.fromkeys([*by_account.values(), *posts]))[:EXAMPLES]

    def _labels(self, post: str) -> Iterator[tuple[str, Bond]]:
        marks, blank = self._marks[post], Bond(kind="analyst", value="", posts=0, examples=[])
        if pin := self._pins.get(post):
            yield "analyst", replace(blank, value=f"{pin.at:%Y-%m-%d}")
        for key, account in marks.account.items():
            yield key, replace(blank, kind="account", value=account)
        for key, contact in (marks.handles | marks.addresses).items():
            yield key, replace(blank, kind="contact", value=contact)
        for one in marks.likenesses:
            value = self._excerpts[post] if one.kind == "text" else one.signature.hex()
            yield self._clusters[one.signature], replace(blank, kind=one.kind, value=value)

    def _regulars(self) -> set[str]:
        """The ties of members who mostly write other things, and whose findings are by the way."""
        findings = Counter(pair for marks in self._marks.values() for pair in marks.account.items())
        return {
            key
            for (key, account), count in findings.items()
            if (key in self._ties and self._ties[key].shared)
            or (count > 1 and is_regular(self._store, account, count))
        }

    def _member(self, post: str) -> Member:
        marks, pin = self._marks[post], self._pins.get(post)
        return Member(
            post=post,
            account=next(
                (one for key, one in marks.account.items() if key not in self._shared), post
            ),
            handles=list(marks.handles),
            likenesses=[*marks.addresses, *{self._clusters[x.signature] for x in marks.likenesses}],
            pin=pin.campaign if pin else None,
        )

    def _standings(self, members: Sequence[Member]) -> dict[str, Standing]:
        standings: dict[str, Standing] = {}
        contacts: dict[str, str] = {}
        givers = defaultdict(set)
        for member in members:
            standings |= dict.fromkeys(member.likenesses, "likeness")
            contacts |= self._marks[member.post].handles
            for key in member.handles:
                givers[key].add(member.account)
        accounts = {member.account for member in members}
        for key, contact in contacts.items():
            is_wide = len(givers[key]) > 1
            standings[key] = standing_of(self._store, contact, accounts) if is_wide else "personal"
        for marks in self._marks.values():
            for key, subject in self._subjects(marks).items():
                if key in self._ties and self._ties[key].shared and subject in standings:
                    standings[subject] = "public" if subject in contacts else "template"
        return standings

    def _subjects(self, marks: Marks) -> dict[str, str]:
        """The key under which each tie is judged: a band's is that of all that is alike."""
        subjects = {key: key for key in marks.signatures}
        for likeness in marks.likenesses:
            for key in likeness.keys:
                is_ours = key not in self._ties or likeness.matches(self._ties[key].signature)
                subjects[key] = self._clusters[likeness.signature] if is_ours else ""
        return subjects

    def _named(self, groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
        """Each post with its campaign. The ID stays with the post that it was made from."""
        order = {post: number for number, post in enumerate(self._marks)}
        founded = (
            g for g in groups if self._campaign in (short_id("c", m.post) for m in g.members)
        )
        pinned = (group for group in groups if group.pin == self._campaign)
        heir = next(pinned, None) or next(founded, groups[0])
        for group in groups:
            posts = sorted((member.post for member in group.members), key=order.__getitem__)
            name = group.pin or (self._campaign if group is heir else short_id("c", posts[0]))
            yield from ((post, name) for post in posts)

    def _new_ties(self) -> Iterator[Tie]:
        """Each leads to where most of its posts are. Another campaign's ties stay with it."""
        homes: dict[str, Counter[str]] = defaultdict(Counter)
        ties: dict[str, Tie] = {}
        for post, marks in self._marks.items():
            signatures = marks.signatures
            for key, subject in self._subjects(marks).items():
                if subject:
                    homes[key][self._homes[post]] += 1
                    new = Tie(id=key, campaign=self._campaign, signature=signatures[key])
                    ties[key] = replace(self._ties.get(key, new), shared=subject in self._shared)
        for key, tie in ties.items():
            is_own = tie.campaign == self._campaign
            yield replace(tie, campaign=homes[key].most_common(1)[0][0]) if is_own else tie


def _clusters(marks: Mapping[str, Marks]) -> dict[bytes, str]:
    """For each signature, a key that it shares with all that are like it, or like those."""
    parents: dict[bytes, bytes] = {}

    def root(signature: bytes) -> bytes:
        while parents[signature] != signature:
            parents[signature] = parents[parents[signature]]
            signature = parents[signature]
        return signature

    # Comparing with the first and the latest in each band keeps the work linear.
    first: dict[str, bytes] = {}
    latest: dict[str, bytes] = {}
    distinct: dict[bytes, Likeness] = {x.signature: x for m in marks.values() for x in m.likenesses}
    for signature, likeness in distinct.items():
        parents[signature] = signature
        for other in {
            held[key] for held in (first, latest) for key in likeness.keys if key in held
        }:
            if root(other) != root(signature) and likeness.matches(other):
                parents[root(signature)] = root(other)
        for key in likeness.keys:
            first.setdefault(key, signature)
            latest[key] = signature
    return {signature: root(signature).hex() for signature in distinct}
