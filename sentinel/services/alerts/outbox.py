"""The outbox. An alert is stored before it is sent, and stays until a channel has taken it.

Delivery has three steps, so that a slow service never holds up the store: `claim_due`, then
`send` and `settle` for each delivery, until nothing more is due.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any
from uuid import uuid4

from sentinel.model.alerts import Alert, Announced, Channel, Delivery, Message
from sentinel.model.record import digest, utc_now
from sentinel.services.alerts.channels import SEND_TIMEOUT, fits_one_message, notify, time_allowed
from sentinel.services.alerts.messages import GROWTH_PERIOD, message_id, summed_up, to_message
from sentinel.store import Store

FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(minutes=15)
DIGEST_SIZE = 50


def queue_alert(store: Store, key: str, title: str, body: str, **more: Any) -> None:
    """Queue an `Alert` for every channel that wants it, unless its key has been used before."""
    queue_alerts(store, [Alert(key=key, title=title, body=body, **more)])


def queue_alerts(store: Store, alerts: Sequence[Alert], *, suppress: bool = False) -> None:
    """Like `queue_alert` for each. With `suppress`, their keys are used up and nothing is sent."""
    by_hash = {digest(alert.key): alert for alert in alerts}
    announced = store.get_many(Announced, by_hash)
    new = {key: alert for key, alert in by_hash.items() if key not in announced}
    with store.batch():
        for channel in store.find(Channel) if new and not suppress else []:
            _queue(store, channel, list(filter(channel.wants, new.values())))
        store.add([Announced(id=key) for key in new])


def claim_due(store: Store, now: datetime, *, flushed: Collection[str] = ()) -> list[Delivery]:
    """The next delivery of each channel. The `flushed` ones wait for no digest, sum or retry."""
    # Long enough to send to one channel after the other; a dead process's claim then lapses.
    until = now + SEND_TIMEOUT
    deliveries = []
    for channel in store.find(Channel):
        if channel.claimed_until and channel.claimed_until > now:
            continue
        waiting = _next_messages(store, channel, now + GROWTH_PERIOD * 2 * (channel.id in flushed))
        if waiting and (channel.id in flushed or _is_due(channel, waiting, now)):
            messages = _fitting(channel, waiting)
            partial = len(messages) < len(waiting)
            deliveries.append(Delivery(channel=channel, messages=messages, partial=partial))
            until += time_allowed(channel, *_wording(messages))
    return [delivery for delivery in deliveries if _claim(store, delivery.channel, until)]


def send(delivery: Delivery) -> None:
    """Send it, and note the outcome on it. This blocks, and does not use the store."""
    delivery.error = notify(delivery.channel, *_wording(delivery.messages), delivery.messages)
    delivery.sent = delivery.error is None


def settle(store: Store, delivery: Delivery, now: datetime) -> None:
    """Record the outcome, and release the channel."""
    channel, messages = delivery.channel, delivery.messages
    failures = 0 if delivery.sent else channel.failures + 1
    wait = min(FIRST_RETRY * 2 ** min(channel.failures, 10), LONGEST_RETRY)
    with store.batch():
        store.update(
            Message,
            {"id": {"$in": [message.id for message in messages]}},
            {"sent_at": now, "title": "", "body": "", "data": {}, "attachment": None}
            if delivery.sent
            else {"attempts": messages[-1].attempts + 1},
        )
        store.update(
            Channel,
            {"id": channel.id, "claim": channel.claim},
            {
                "claimed_until": None,
                "failures": failures,
                "error": delivery.error,
                "retry_at": now + wait if failures else now if delivery.partial else None,
            },
        )


def deliver(store: Store, *, flush: bool = False) -> Iterator[Delivery]:
    """Send all that is due or, with `flush`, all that waits. Yields each settled delivery."""
    flushed = {channel.id for channel in store.find(Channel)} if flush else set()
    while deliveries := claim_due(store, utc_now(), flushed=flushed):
        for delivery in deliveries:
            send(delivery)
            settle(store, delivery, utc_now())
            if not delivery.sent:
                flushed.discard(delivery.channel.id)
            yield delivery


def count_waiting(store: Store, channel: Channel) -> int:
    return store.count(Message, {"channel": channel.id, "sent_at": None})


def failing_channels(store: Store) -> list[str]:
    """A sentence for each channel whose last delivery failed."""
    return [
        f"Alert channel {channel.id} is failing, with {count_waiting(store, channel)} waiting: "
        f"{channel.error}"
        for channel in store.find(Channel, {"failures": {"$gt": 0}}, order=["id"])
    ]


def _queue(store: Store, channel: Channel, alerts: Sequence[Alert]) -> None:
    groups = {one.group: digest(channel.id, one.group) for one in alerts if one.group}
    told = store.get_many(Announced, groups.values())
    messages: list[Message] = []
    later: dict[str, list[Alert]] = {group: [] for group, key in groups.items() if key in told}
    for alert in _gravest_of_each_post(alerts):
        if alert.group in later:
            later[alert.group].append(alert)
        else:
            messages.append(to_message(alert, channel))
            later |= {alert.group: []} if alert.group else {}
    store.add(messages)
    store.add([Announced(id=key) for key in groups.values() if key not in told])
    if following := [alert for some in later.values() for alert in some]:
        _add_to_sums(store, channel, following)


def _add_to_sums(store: Store, channel: Channel, alerts: Sequence[Alert]) -> None:
    collecting = {"channel": channel.id, "sent_at": None, "due_at": {"$gt": utc_now()}}
    waiting = store.find(Message, {**collecting, "group": {"$in": [one.group for one in alerts]}})
    sums = {message.group: message for message in waiting}
    # After a crash, some may have been queued or counted already.
    queued = store.get_many(Message, (message_id(alert, channel) for alert in alerts))
    counted = {key for message in waiting for key in message.data["findings"]}
    by_group = defaultdict(list)
    for alert in alerts:
        if message_id(alert, channel) not in queued and alert.details["finding"] not in counted:
            by_group[alert.group].append(alert)
    store.put([summed_up(some, channel, sums.get(group)) for group, some in by_group.items()])


def _gravest_of_each_post(alerts: Sequence[Alert]) -> Iterable[Alert]:
    gravest: dict[object, Alert] = {}
    for alert in alerts:
        key = (alert.group, alert.details["post"]) if alert.group else alert.key
        gravest[key] = max(gravest.get(key, alert), alert, key=attrgetter("severity"))
    return gravest.values()


def _next_messages(store: Store, channel: Channel, until: datetime) -> list[Message]:
    """Health comes first. What the service keeps refusing goes last, and so blocks nothing."""
    most = DIGEST_SIZE + 1 if channel.digest_seconds else 1
    order = ["attempts", "-urgent", "queued_at"]
    unsent = {"channel": channel.id, "sent_at": None}
    messages = [
        message
        for due in (None, {"$lte": until})
        for message in store.find(Message, {**unsent, "due_at": due}, order=order, limit=most)
    ]
    return sorted(messages, key=lambda one: (one.attempts, not one.urgent, one.queued_at))[:most]


def _fitting(channel: Channel, waiting: list[Message]) -> list[Message]:
    """What the service takes as one message. Were it split, a part that failed or came late would
    have all the others sent again.
    """
    size, most = 1, min(len(waiting), DIGEST_SIZE)
    while size < most and fits_one_message(channel, *_wording(waiting[: size + 1])):
        size += 1
    return waiting[:size]


def _wording(messages: Sequence[Message]) -> tuple[str, str]:
    """The title and the body."""
    if len(messages) == 1:
        return messages[0].title, messages[0].body
    body = "\n\n".join(f"{message.title}\n{message.body}" for message in messages)
    return f"Sentinel: {len(messages)} alerts", body


def _claim(store: Store, channel: Channel, until: datetime) -> bool:
    """If nobody has claimed the channel since it was read, its messages are still unsent."""
    unchanged = {"id": channel.id, "claim": channel.claim}
    channel.claim = uuid4().hex
    return bool(store.update(Channel, unchanged, {"claim": channel.claim, "claimed_until": until}))


def _is_due(channel: Channel, waiting: Sequence[Message], now: datetime) -> bool:
    if channel.retry_at:
        return channel.retry_at <= now
    if not channel.digest_seconds:
        return True
    oldest = min(message.queued_at for message in waiting)
    return oldest + timedelta(seconds=channel.digest_seconds) <= now
