"""`sentinel alert`"""

import sys
from collections import Counter
from collections.abc import Callable
from typing import Any, get_args

import click

from sentinel.cli.filters import warn_of_misnamed
from sentinel.cli.output import print_rows, with_progress
from sentinel.errors import InputError, SentinelError
from sentinel.model.alerts import AlertKind
from sentinel.model.arguments import parse_duration
from sentinel.model.filters import Filters
from sentinel.model.record import utc_now
from sentinel.services.alerts import channels, outbox
from sentinel.services.handover.report import queue_due_reports
from sentinel.store import open_store

NO_CHANNEL = "There is no channel yet. Add one with: sentinel alert add URL"
SECRET = "Its requests are signed with this secret, which is not shown again: {}"
COLUMNS = ["name", "service", "routes", "min_severity", "digest_seconds", "waiting", "error"]


def _route(name: str, description: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(
        f"--{name}", f"{name}s", multiple=True, help=f"{description}; may be repeated.", **more
    )


@click.group("alert")
def command() -> None:
    """Manage alert channels and their outbox."""


@command.command()
@click.argument("url", required=False)
@click.option("--name", help="What to call it. An existing channel of that name is changed.")
@click.option("--min-severity", default=0.0, help="Leave out findings that score below this.")
@click.option("--digest", metavar="PERIOD", help="Collect alerts for this long: 15m, 1h, 1d.")
@click.option("--report", metavar="PERIOD", help="Also send it the report this often: 1d, 7d.")
@_route("kind", "Only alerts of this kind", type=click.Choice(get_args(AlertKind)))
@_route("topic", "Only alerts for this topic or protected work", metavar="NAME")
@_route("watchlist", "Only alerts for this watchlist", metavar="NAME")
@_route("site", "Only alerts about this site", metavar="SITE")
def add(
    url: str | None,
    name: str | None,
    min_severity: float,
    digest: str | None,
    report: str | None,
    **routes: tuple[str, ...],
) -> None:
    """Add a channel by its Apprise URL.

    Leave the URL out to type it or pipe it in, which keeps it out of the shell's history.
    """
    if "report" in routes["kinds"] and not report:
        raise InputError("Say how often the report is sent, as with --report 7d")
    digest_period, report_period = (
        parse_duration(one) if one else None for one in (digest, report)
    )
    if url is None:
        url = click.prompt("URL", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    with open_store() as store:
        channel = channels.add_channel(
            store,
            url,
            name=name,
            min_severity=min_severity,
            digest_period=digest_period,
            report_period=report_period,
            **{route: list(names) for route, names in routes.items()},
        )
        click.echo(f"Saved the channel {channel.id}. Try it with: sentinel alert test {channel.id}")
        if channel.is_webhook and not channel.secret:
            click.echo(SECRET.format(channels.renew_secret(store, channel)))
        for site in channel.sites:
            warn_of_misnamed(store, Filters(site=site))
        for topic in channel.subjects:
            warn_of_misnamed(store, Filters(topic=topic))


@command.command()
@click.argument("name")
def secret(name: str) -> None:
    """Give a webhook a new secret to sign its requests with."""
    with open_store() as store:
        click.echo(SECRET.format(channels.renew_secret(store, channels.get_channel(store, name))))


@command.command("list")
def list_() -> None:
    """List the channels. Their URLs are never shown."""
    with open_store() as store:
        rows = [
            {
                "name": channel.id,
                "service": channel.service,
                "routes": [*channel.kinds, *channel.subjects, *channel.sites],
                "report_at": channel.report_at,
                "min_severity": channel.min_severity,
                "digest_seconds": channel.digest_seconds and round(channel.digest_seconds),
                "waiting": outbox.count_waiting(store, channel),
                "error": channel.error,
                "retry_at": channel.retry_at,
            }
            for channel in channels.list_channels(store)
        ]
    print_rows(rows, COLUMNS, empty=NO_CHANNEL)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a channel, with the alerts that wait for it."""
    with open_store() as store:
        channel = channels.get_channel(store, name)
        waiting = outbox.count_waiting(store, channel)
        channels.remove_channel(store, channel)
    click.echo(f"Removed the channel {name}. Unsent alerts dropped: {waiting}.")


@command.command()
@click.argument("name", required=False)
def test(name: str | None) -> None:
    """Send a test message to one channel, or to all."""
    with open_store() as store:
        chosen = [channels.get_channel(store, name)] if name else channels.list_channels(store)
    if not chosen:
        raise InputError(NO_CHANNEL)
    errors = {
        channel.id: channels.send_test(channel) for channel in with_progress(chosen, "Sending")
    }
    rows = [{"name": key, "sent": not error, "error": error} for key, error in errors.items()]
    print_rows(rows, ["name", "sent", "error"])
    if any(errors.values()):
        sys.exit(1)


@command.command()
@click.option("--now", is_flag=True, help="Do not wait for a digest, a campaign's sum or a retry.")
def send(now: bool) -> None:
    """Deliver the alerts that are due. Crawls do this by themselves."""
    sent: Counter[str] = Counter()
    with open_store() as store:
        queue_due_reports(store, utc_now())
        for delivery in with_progress(outbox.deliver(store, flush=now), "Sending"):
            sent[delivery.channel.id] += len(delivery.messages) if delivery.sent else 0
        rows = [
            {"name": one.id, "sent": sent[one.id], "waiting": outbox.count_waiting(store, one)}
            for one in channels.list_channels(store)
        ]
        failing = outbox.failing_channels(store)
    print_rows(rows, ["name", "sent", "waiting"])
    if failing:
        raise SentinelError("\n".join(failing))
