"""`sentinel history`"""

from dataclasses import asdict
from typing import get_args

import click

from sentinel.cli.output import print_rows
from sentinel.model.history import Area
from sentinel.services.history.log import events
from sentinel.store import open_store


@click.command("history")
@click.argument("subject", required=False)
@click.option("--area", type=click.Choice(get_args(Area)), help="Only changes of this kind.")
@click.option("--who", metavar="NAME", help="Only what this person did.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, show_default=True)
def command(subject: str | None, area: str | None, who: str | None, limit: int) -> None:
    """List who changed what, newest first. SUBJECT is a topic, site, work or account."""
    with open_store() as store:
        found = events(store, area=area, subject=subject, who=who, limit=limit)
    columns = ["at", "who", "area", "subject", "action", "text"]
    print_rows(map(asdict, found), columns, empty="The history has nothing like that.")
