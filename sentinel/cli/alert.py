"""`sentinel alert`"""

import sys
from collections import Counter

import click

from sentinel.cli.output import print_rows, with_progress
from sentinel.errors import InputError, SentinelError
from sentinel.model.arguments import parse_duration
from sentinel.services.alerts import channels, outbox
from sentinel.store import open_store

NO_CHANNEL = "There is no channel yet. Add one with: sentinel alert add URL"
COLUMNS = ["name", "service", "min_severity", "digest_seconds", "waiting", "error"]


@click.group("alert")
def command() -> None:
    """Manage alert channels and their outbox."""


@command.command()
@click.argument("url", required=False)
@click.option("--name", help="What to call it. An existing channel of that name is changed.")
@click.option("--min-severity", default=0.0, help="Leave out findings that score below this.")
@click.option("--digest", metavar="PERIOD", help="Collect alerts for this long: 15m, 1h, 1d.")
def add(url: str | None, name: str | None, min_severity: float, digest: str | None) -> None:
    """Add a channel by its Apprise URL.

    Leave the URL out to type it or pipe it in, which keeps it out of the shell's history.
    """
    period = parse_duration(digest) if digest else None
    if url is None:
        url = click.prompt("URL", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    with open_store() as store:
        channel = channels.add_channel(
            store, url, name=name, min_severity=min_severity, digest_period=period
        )
    click.echo(f"Saved the channel {channel.id}. Try it with: sentinel alert test {channel.id}")


@command.command("list")
def list_() -> None:
    """List the channels. Their URLs are never shown."""
    with open_store() as store:
        rows = [
            {
                "name": channel.id,
                "service": channel.service,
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
@click.option("--now", is_flag=True, help="Do not wait for a digest's period or the next retry.")
def send(now: bool) -> None:
    """Deliver the alerts that are due. Crawls do this by themselves."""
    sent: Counter[str] = Counter()
    with open_store() as store:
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
