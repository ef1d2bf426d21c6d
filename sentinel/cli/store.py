"""`sentinel store`: moves everything between the embedded store and MongoDB."""

import click

from sentinel.cli.output import print_rows, tell, working
from sentinel.services.admin.transfer import copy_store


@click.group("store")
def command() -> None:
    """Work on whole stores."""


@command.command()
@click.argument("source")
@click.argument("target")
def copy(source: str, target: str) -> None:
    """Copy everything from SOURCE to an empty TARGET, and verify it.

    Each is a file path or a mongodb:// URI with a database name. Stop the crawls first. If the
    copy is interrupted, the same command finishes it.
    """
    with working("Working"):
        sizes = copy_store(source, target, report=tell)
    rows = [{"collection": name, "records": size} for name, size in sizes.items()]
    print_rows(rows, ["collection", "records"])
