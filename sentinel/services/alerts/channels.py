"""Alert channels: any service that Apprise can reach."""

import atexit
import logging
import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from math import ceil
from secrets import token_bytes
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from sentinel.errors import InputError
from sentinel.model.alerts import Channel, Message
from sentinel.model.record import digest, utc_now
from sentinel.store import Store

if TYPE_CHECKING:
    from apprise import NotifyBase

SEND_TIMEOUT = timedelta(seconds=30)
# The share of a service's size limit that is filled; escaping takes up the rest.
FILL = 0.8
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
    report_period: timedelta | None = None,
    **routes: Any,
) -> Channel:
    """Add a channel, or change the one of that name; its waiting alerts and its secret stay."""
    if name is not None and not NAME.fullmatch(name):
        raise InputError("A channel's name is up to 40 letters, digits, dots and dashes")
    if not 0 <= min_severity <= 1:
        raise InputError(f"A severity is between 0 and 1, not {min_severity}")
    channel = Channel(
        id="",
        url=url.strip(),
        min_severity=min_severity,
        digest_seconds=digest_period.total_seconds() if digest_period else None,
        report_seconds=report_period.total_seconds() if report_period else None,
        report_at=utc_now() + report_period if report_period else None,
        **routes,
    )
    if _service(channel.url, channel.id) is None:
        raise InputError(
            "That is not an Apprise URL, such as jsons://host/path for a webhook or "
            "mailtos://user:password@example.org for mail"
        )
    channel.id = name or f"{channel.service}-{digest(channel.url)[:4]}"
    store.put([channel], keep=["claim", "claimed_until", "secret"])
    return get_channel(store, channel.id)


def renew_secret(store: Store, channel: Channel) -> str:
    if not channel.is_webhook:
        raise InputError(f"Only a webhook's requests are signed, and {channel.id} is none")
    channel.secret = f"whsec_{b64encode(token_bytes(32)).decode()}"
    store.update(Channel, {"id": channel.id}, {"secret": channel.secret})
    return channel.secret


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


def fits_one_message(channel: Channel, title: str, body: str) -> bool:
    service = _service(channel.url, channel.id)
    if service is None:
        return True
    # Apprise drops the lines past a service's limit.
    too_many_lines = 0 < service.body_max_line_count <= body.count("\n") + 1
    return _parts(service, title, body) == 1 and not too_many_lines


def time_allowed(channel: Channel, title: str, body: str) -> timedelta:
    """Apprise sends each part to each recipient in turn, with the pause that the service asks."""
    service = _service(channel.url, channel.id)
    if service is None:
        return SEND_TIMEOUT
    requests = _parts(service, title, body) * max(len(service), 1)
    seconds = requests * service.request_rate_per_sec + (requests - 1) * sum(
        service.request_timeout
    )
    return SEND_TIMEOUT + timedelta(seconds=seconds)


def notify(channel: Channel, title: str, body: str, messages: Sequence[Message] = ()) -> str | None:
    """Send plain text, and return why it failed, if it did."""
    from apprise import Apprise
    from apprise.attachment.memory import AttachMemory

    from sentinel.services.alerts.webhook import Webhook

    service = _service(channel.url, channel.id)
    if service is None:
        return "Apprise no longer accepts its URL"
    if isinstance(service, Webhook):
        service.load(channel, messages)
    files = [
        AttachMemory(content=one.attachment, name="report.html", mimetype="text/html")
        for one in messages
        if one.attachment and service.attachment_support
    ]
    seconds = time_allowed(channel, title, body).total_seconds()
    # Only when told that the body is text does Apprise escape it for HTML and Markdown services.
    with Apprise(service).notify(
        body or title, title, body_format="text", attach=files or None, timeout=seconds
    ) as result:
        if result:
            return None
        error = " ".join(entry.message for entry in result.logs()) or result.status.name.lower()
    return _without_secrets(error, channel.url)[:LONGEST_ERROR]


def _parts(service: NotifyBase, title: str, body: str) -> int:
    text = f"{title}\n{body}"
    size = len(text.encode()) if service.maxlen_in_bytes else len(text)
    return ceil(size / (FILL * service.body_maxlen)) if service.body_maxlen > 0 else 1


@lru_cache
def _service(url: str, channel: str) -> NotifyBase | None:
    """Kept for each channel, since it is this object that spaces messages as its service asks."""
    from apprise import Apprise, OverflowMode
    from apprise.plugins.custom_json import NotifyJSON

    from sentinel.services.alerts.webhook import Webhook

    # Both log the addresses that they request, tokens included.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).propagate = False
    service = Apprise.instantiate(url)
    if service is None:
        return None
    if type(service) is NotifyJSON:
        service = Webhook(**Webhook.parse_url(url))  # type: ignore[no-untyped-call]
    if service.overflow_mode == OverflowMode.UPSTREAM:
        # A service would refuse an alert above its size limit, however often it was retried.
        service.overflow_mode = OverflowMode.SPLIT
    return service


# Apprise's objects cannot be finalised once the interpreter has begun to shut down.
atexit.register(_service.cache_clear)


def _without_secrets(text: str, url: str) -> str:
    parts = URL_PART.findall(url.partition("://")[2])
    for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
        text = re.sub(re.escape(part), "…", text, flags=re.IGNORECASE)
    return text
