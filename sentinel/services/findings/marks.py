"""What a post with a finding can have in common with others, and the keys to look that up by."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sentinel.analysis.contacts_phones import identity
from sentinel.analysis.pictures import picture_bands, same_picture
from sentinel.model.campaigns import Contact
from sentinel.model.findings import Finding
from sentinel.model.posts import Link
from sentinel.model.record import digest
from sentinel.store import Store

# A post with more is a directory or a blacklist, and would tie strangers together.
MOST_TYING_CONTACTS = 8
LINK_SAMPLE = 40
FEWEST_ORDINARY_LINKS = 3


@dataclass(slots=True)
class Likeness:
    """A text or a picture. Sharing one of its keys only makes another worth comparing."""

    kind: Literal["text", "picture"]
    signature: bytes
    keys: list[str]

    def matches(self, other: bytes | None) -> bool:
        from sentinel.text.similarity import near_duplicates

        alike = near_duplicates if self.kind == "text" else same_picture
        return other is not None and alike(self.signature, other)


@dataclass(slots=True)
class Marks:
    """The dictionaries lead from the ID of a tie to what it stands for."""

    account: dict[str, str] = field(default_factory=dict)
    handles: dict[str, str] = field(default_factory=dict)
    addresses: dict[str, str] = field(default_factory=dict)
    likenesses: list[Likeness] = field(default_factory=list)

    @property
    def identifying(self) -> list[str]:
        return [*self.account, *self.handles]

    @property
    def signatures(self) -> dict[str, bytes | None]:
        """By the ID of each of its ties."""
        bands = {key: one.signature for one in self.likenesses for key in one.keys}
        return {**dict.fromkeys([*self.identifying, *self.addresses]), **bands}


def read_marks(
    store: Store, findings: Sequence[Finding], accounts: Mapping[str, str | None]
) -> dict[str, Marks]:
    """By post, in the order of the findings. `accounts` has the account of each post."""
    # Imported late, as it loads NumPy, which reading contacts and campaigns does not need.
    from sentinel.text.similarity import bands, signature

    marks = {found.post: Marks() for found in findings}
    for found in findings:
        own, signed = marks[found.post], signature(found.text or found.excerpt)
        if all(one.signature != signed for one in own.likenesses):
            own.likenesses.append(Likeness("text", signed, bands(signed)))
        # A warning or a report names other people's contacts, and shows their pictures.
        if not found.is_offer:
            continue
        if account := accounts.get(found.post):
            own.account[digest("account", account)] = account
        for picture in map(bytes.fromhex, found.pictures[:MOST_TYING_CONTACTS]):
            own.likenesses.append(Likeness("picture", picture, picture_bands(picture)))
        given = list(dict.fromkeys(map(identity, found.contacts or ())))
        for contact in map(Contact.parse, given if len(given) <= MOST_TYING_CONTACTS else ()):
            # Two cards can look alike once they are masked.
            is_weak = contact.is_address or contact.kind == "card"
            (own.addresses if is_weak else own.handles)[contact_tie(str(contact))] = str(contact)
    _drop_common_domains(store, marks)
    return marks


def contact_tie(written: str) -> str:
    """By value alone, as one name serves on several services."""
    return digest(Contact.parse(written).value)


def _drop_common_domains(store: Store, marks: Mapping[str, Marks]) -> None:
    cited = {Contact.parse(one) for own in marks.values() for one in own.addresses.values()}
    domains = (contact.value for contact in cited if contact.kind == "domain")
    common = {digest(domain) for domain in domains if is_common(store, domain, marks)}
    for own in marks.values():
        own.addresses = {key: one for key, one in own.addresses.items() if key not in common}


def is_common(store: Store, domain: str, matching: Collection[str]) -> bool:
    """Whether most posts that link to the domain are ordinary ones, without a finding."""
    hosts = {"target_host": {"$in": [domain, f"www.{domain}"]}}
    linking = {post for (post,) in store.values(Link, ["post"], hosts, limit=LINK_SAMPLE)}
    others = {post for post in linking if post not in matching}
    if len(others) < FEWEST_ORDINARY_LINKS:
        return False
    found = store.count_by(Finding, "post", {"post": {"$in": list(others)}})
    ordinary = len(others) - len(found)
    return ordinary >= FEWEST_ORDINARY_LINKS and ordinary * 2 > len(linking)
