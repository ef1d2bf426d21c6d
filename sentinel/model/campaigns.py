"""Who is behind a post, and what ties posts into a campaign."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, cast

from sentinel.model.record import Record

ContactKind = Literal[
    "qq", "wechat", "telegram", "whatsapp", "line", "batchat", "discord", "skype", "signal",
    "instagram", "phone", "mail", "alipay", "wallet", "iban", "card", "domain", "link",
]  # fmt: skip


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
    """A contact that a post gives, or gave in one of its findings."""

    collection = "mentions"
    indexes = (("post",), ("identity", "-seen_at"), ("found_at",))

    site: str
    post: str
    # As in `whatsapp:447700900123`.
    contact: str
    # When the post was written.
    seen_at: datetime
    # Mentions of format 1 lack the rest until their post is indexed again.
    # The same for all spellings of a contact, as in `phone:07700900123`.
    identity: str = ""
    author: str | None = None
    thread_id: str | None = None
    # The whole web addresses that it was read from.
    addresses: list[str] = field(default_factory=list)
    found_at: datetime | None = None


@dataclass(slots=True, kw_only=True)
class Tie(Record):
    """Leads to a campaign from the hash of an account or a contact, or a band of a signature."""

    collection = "ties"
    indexes = (("campaign",),)

    campaign: str
    # The whole signature, for a band: sharing one band only makes two texts worth comparing.
    signature: bytes | None = None
    # Strangers use it, as they do a helpline or a template, so it merges no campaigns.
    shared: bool = False


@dataclass(slots=True, kw_only=True)
class Pin(Record):
    """An analyst has put the post with this `id` in this campaign."""

    collection = "pins"
    indexes = (("campaign",),)

    campaign: str
    at: datetime
