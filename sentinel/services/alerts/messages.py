"""What a channel is told: an alert, or the sum of many in one group."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sentinel.model.alerts import Alert, Channel, Message
from sentinel.model.record import digest, utc_now
from sentinel.text.inert import inert_line, inert_url, unlinked

GROWTH_PERIOD = timedelta(hours=1)
LONGEST_TITLE = 150
LONGEST_BODY = 1500
# Of the findings and the contacts in a sum: for a webhook, and in its text.
MOST_LISTED = 200
MOST_NAMED = 10


def message_id(alert: Alert, channel: Channel) -> str:
    return f"{channel.id}|{digest(alert.key)}"


def to_message(alert: Alert, channel: Channel) -> Message:
    lines = [inert_line(line) for line in alert.body[:LONGEST_BODY].splitlines()]
    if link := alert.url and inert_url(alert.url):
        lines.append(link)
    about = {"kind": alert.kind, "severity": alert.severity, "site": alert.site, "url": alert.url}
    return Message(
        id=message_id(alert, channel),
        channel=channel.id,
        title=inert_line(alert.title[:LONGEST_TITLE]),
        body="\n".join(lines),
        queued_at=utc_now(),
        urgent=alert.kind == "health",
        data={"id": digest(alert.key), **about, **alert.details},
    )


def summed_up(alerts: Sequence[Alert], channel: Channel, earlier: Message | None) -> Message:
    """The message that says how a campaign has grown, with these findings added to it."""
    first, before = alerts[0], earlier.data if earlier else {}

    def listed(name: str, new: list[Any]) -> list[Any]:
        return list(dict.fromkeys([*before.get(name, ()), *new]))[:MOST_LISTED]

    sites = Counter(dict(before.get("sites", ()))) + Counter(one.site for one in alerts)
    contacts = listed("contacts", [c for one in alerts for c in one.details["contacts"]])
    count, campaign = sites.total(), first.details["campaign"]
    by_site = ", ".join(f"{site} ({posts})" for site, posts in sites.most_common(MOST_NAMED))
    named = f"Contacts: {unlinked(', '.join(contacts[:MOST_NAMED]))}\n" if contacts else ""
    growth = Alert(
        key=f"growth|{first.key}",
        title=f"Sentinel: campaign {campaign} ({first.subject}) has grown by {count}",
        body=f"New posts on {by_site}\n{named}See them with: sentinel review show {campaign}",
        severity=max(before.get("severity", 0), *(one.severity for one in alerts)),
        url=alerts[-1].url,
        details={
            "kind": "growth",
            "campaign": campaign,
            "topic": first.subject,
            "count": count,
            "sites": [list(pair) for pair in sites.most_common()],
            "contacts": contacts,
            "findings": listed("findings", [one.details["finding"] for one in alerts]),
        },
    )
    message = to_message(growth, channel)
    message.group, message.due_at = first.group, message.queued_at + GROWTH_PERIOD
    if earlier:
        message.id, message.queued_at, message.due_at = (
            earlier.id,
            earlier.queued_at,
            earlier.due_at,
        )
    return message
