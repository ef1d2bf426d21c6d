"""Alert channels: any service that Apprise can reach."""

import logging
import re
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sentinel.errors import InputError
from sentinel.model.alerts import Channel, Message
from sentinel.model.record import digest
from sentinel.store import Store

if TYPE_CHECKING:
    from apprise import Apprise

SEND_TIMEOUT = timedelta(seconds=30)
NAME = re.compile(r"\w[\w.-]{0,39}")
URL_PART = re.compile(r"[^/:@?&=#,]{4,}")
LONGEST_ERROR = 300


def add_channel(
    store: Store,
    url: str,
    *,
    name: str | None = None,
    min_severity: float = 0.0,
    digest_period: timedelta | None = None,
) -> Channel:
    """Add a channel, or change the one of that name; its waiting alerts stay."""
    if name is not None and not NAME.fullmatch(name):
        raise InputError("A channel's name is up to 40 letters, digits, dots and dashes")
    if not 0 <= min_severity <= 1:
        raise InputError(f"A severity is between 0 and 1, not {min_severity}")
    channel = Channel(
        id="",
        url=url.strip(),
        min_severity=min_severity,
        digest_seconds=digest_period.total_seconds() if digest_period else None,
    )
    if _notifier(channel.url) is None:
        raise InputError(
            "That is not an Apprise URL, such as jsons://host/path for a webhook or "
            "mailtos://user:password@example.org for mail"
        )
    channel.id = name or f"{channel.service}-{digest(channel.url)[:4]}"
    store.put([channel], keep=["claim", "claimed_until"])
    return channel


def list_channels(store: Store) -> list[Channel]:
    return store.find(Channel, order=["id"])


def get_channel(store: Store, name: str) -> Channel:
    channel = store.get(Channel, name)
    if channel is None:
        # What was typed is not repeated: it may be a URL.
        names = ", ".join(known.id for known in list_channels(store)) or "none"
        raise InputError(f"No channel has that name. The channels are: {names}")
    return channel


def remove_channel(store: Store, channel: Channel) -> None:
    with store.batch():
        store.delete(Message, {"channel": channel.id})
        store.delete(Channel, {"id": channel.id})


def send_test(channel: Channel) -> str | None:
    """Send a test message past the outbox, and return why it failed, if it did."""
    return notify(channel, "Sentinel: test", f"Alerts reach the channel {channel.id}.")


def notify(channel: Channel, title: str, body: str) -> str | None:
    """Send plain text, and return why it failed, if it did."""
    notifier = _notifier(channel.url)
    if notifier is None:
        return "Apprise no longer accepts its URL"
    # Only when told that the body is text does Apprise escape it for HTML and Markdown services.
    with notifier.notify(
        body or title, title, body_format="text", timeout=SEND_TIMEOUT.total_seconds()
    ) as result:
        if result:
            return None
        error = " ".join(entry.message for entry in result.logs()) or result.status.name.lower()
    return _without_secrets(error, channel.url)[:LONGEST_ERROR]


@lru_cache
def _notifier(url: str) -> Apprise | None:
    """Kept, since it is this object that spaces messages as its service asks."""
    from apprise import Apprise, OverflowMode

    # Both log the addresses that they request, tokens included.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    service = Apprise.instantiate(url)
    if service is None:
        return None
    if service.overflow_mode == OverflowMode.UPSTREAM:
        # A service would refuse a digest above its size limit, however often it was retried.
        service.overflow_mode = OverflowMode.SPLIT
    return Apprise(service)


def _without_secrets(text: str, url: str) -> str:
    parts = URL_PART.findall(url.partition("://")[2])
    for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
        text = re.sub(re.escape(part), "…", text, flags=re.IGNORECASE)
    return text
