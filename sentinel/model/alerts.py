"""Alert channels and their outbox."""

from dataclasses import dataclass, field
from datetime import datetime

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Channel(Record):
    """Somewhere to send alerts. Its `id` is the name that the operator gave it."""

    collection = "channels"

    # An Apprise URL, which holds secrets: never print, log or export it.
    url: str = field(repr=False)
    min_severity: float = 0.0
    # How long alerts are collected into one message; None sends each by itself.
    digest_seconds: float | None = None
    # One process at a time sends to a channel.
    claim: str | None = None
    claimed_until: datetime | None = None
    failures: int = 0
    error: str | None = None
    retry_at: datetime | None = None

    @property
    def service(self) -> str:
        """All that may be shown of the URL: with some services, even the host is a token."""
        return self.url.partition("://")[0].lower()


@dataclass(slots=True, kw_only=True)
class Alert:
    """Something to say, once for each `key`."""

    key: str
    title: str
    body: str
    severity: float = 1.0
    url: str | None = None


@dataclass(slots=True, kw_only=True)
class Announced(Record):
    """The hash of an alert's key. It is never pruned, so nothing is announced twice."""

    collection = "announced"


@dataclass(slots=True, kw_only=True)
class Message(Record):
    """An alert on its way to one channel. Once sent, it stays without its text."""

    collection = "outbox"
    indexes = (("channel", "sent_at", "attempts", "queued_at"), ("sent_at",))

    channel: str
    title: str
    body: str
    queued_at: datetime
    attempts: int = 0
    sent_at: datetime | None = None


@dataclass(slots=True, kw_only=True)
class Delivery:
    """Messages that one process has claimed, to be sent as one notification."""

    channel: Channel
    messages: list[Message]
    # True for a part of a digest that has more to come.
    partial: bool = False
    sent: bool = False
    error: str | None = None
