"""Who is behind a post, and what ties posts into a campaign."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, cast

from sentinel.model.record import Record

ContactKind = Literal[
    "qq", "wechat", "telegram", "whatsapp", "line", "phone", "mail", "wallet", "domain", "link"
]


@dataclass(frozen=True, slots=True)
class Contact:
    """A way to reach or pay someone, in one spelling however it was disguised."""

    kind: ContactKind
    value: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.value}"

    @classmethod
    def parse(cls, written: str) -> Contact:
        kind, _, value = written.partition(":")
        return cls(cast("ContactKind", kind), value)

    @property
    def is_address(self) -> bool:
        """Anyone may cite an address; the other kinds lead to one person."""
        return self.kind in {"domain", "link"}


@dataclass(slots=True, kw_only=True)
class Mention(Record):
    """A contact in a post that has a finding."""

    collection = "mentions"
    indexes = (("post",), ("contact", "-seen_at"))

    site: str
    post: str
    # As in `qq:12345678`.
    contact: str
    seen_at: datetime


@dataclass(slots=True, kw_only=True)
class Tie(Record):
    """Leads from the hash of a contact, or from a band of a text's signature, to a campaign."""

    collection = "ties"
    indexes = (("campaign",),)

    campaign: str
    # The whole signature, for a band: sharing one band only makes two texts worth comparing.
    signature: bytes | None = None
