"""Alert channels and their outbox."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sentinel.model.record import Record

AlertKind = Literal["finding", "copy", "watchlist", "contact", "health", "notice", "report"]


@dataclass(slots=True, kw_only=True)
class Channel(Record):
    """Somewhere to send alerts. Its `id` is the name that the operator gave it."""

    collection = "channels"

    # An Apprise URL, which holds secrets: never print, log or export it.
    url: str = field(repr=False)
    min_severity: float = 0.0
    # How long alerts are collected into one message; None sends each by itself.
    digest_seconds: float | None = None
    # Its routes. An empty one takes all.
    kinds: list[AlertKind] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    watchlists: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    # How often it gets the report, and when next.
    report_seconds: float | None = None
    report_at: datetime | None = None
    # What a webhook's requests are signed with.
    secret: str | None = field(default=None, repr=False)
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

    @property
    def is_webhook(self) -> bool:
        return self.service in {"json", "jsons"}

    @property
    def subjects(self) -> list[str]:
        return [*self.topics, *self.watchlists]

    def wants(self, alert: Alert) -> bool:
        """An alert without a topic or a site passes those routes only if its kind is named."""
        named = alert.kind in self.kinds
        subjects = self.watchlists if alert.kind == "watchlist" else self.topics
        on_subject = alert.subject in subjects if alert.subject else named
        on_site = alert.site in self.sites if alert.site else named
        return (
            alert.severity >= self.min_severity
            and (named or not self.kinds)
            and (on_subject or not self.subjects)
            and (on_site or not self.sites)
        )


@dataclass(slots=True, kw_only=True)
class Alert:
    """Something to say, once for each `key`."""

    key: str
    title: str
    body: str
    severity: float = 1.0
    url: str | None = None
    kind: AlertKind = "notice"
    site: str | None = None
    # A topic, a protected work or a watchlist.
    subject: str | None = None
    # Of all alerts in a group, a channel gets the first, and then sums of the rest.
    group: str | None = None
    # More for webhooks, as JSON can hold it.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Announced(Record):
    """The hash of an alert's key. It is never pruned, so nothing is announced twice."""

    collection = "announced"


@dataclass(slots=True, kw_only=True)
class Message(Record):
    """An alert on its way to one channel. Once sent, it stays without its text."""

    collection = "outbox"
    indexes = (
        ("channel", "sent_at", "due_at", "attempts", "-urgent", "queued_at"),
        ("sent_at",),
    )

    channel: str
    title: str
    body: str
    queued_at: datetime
    urgent: bool = False
    # For the sum of a group's alerts, which collects them until it is due.
    group: str | None = None
    due_at: datetime | None = None
    data: dict[str, Any] = field(default_factory=dict)
    # An HTML file that goes with it.
    attachment: str | None = None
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
