"""`sentinel prune`"""

from collections import Counter
from dataclasses import asdict

import click

from sentinel.cli.filters import warn_of_misnamed
from sentinel.cli.output import print_rows, with_progress
from sentinel.errors import InputError
from sentinel.model.arguments import parse_duration
from sentinel.model.filters import Filters
from sentinel.model.record import utc_now
from sentinel.services.admin.prune import prune
from sentinel.store import open_store


@click.command("prune")
@click.option(
    "--older-than", required=True, metavar="PERIOD", help="The retention period: 90d, 26w, 1y."
)
@click.option("--site", metavar="SITE", help="Only this site, as `sentinel status` names it.")
@click.option("--dry-run", is_flag=True, help="Count what would go, and remove nothing.")
def command(older_than: str, site: str | None, dry_run: bool) -> None:
    """Remove posts collected before the retention period.

    A post stays if a finding on it is confirmed or has a note.
    """
    period = parse_duration(older_than)
    if older_than.strip().lower().endswith("m"):
        # Whoever means six months would lose nearly everything.
        raise InputError(f"{older_than!r} would mean minutes. Give days, as in 180d")
    cutoff = utc_now() - period
    totals = Counter(posts=0, findings=0, spared=0)
    with open_store() as store:
        warn_of_misnamed(store, Filters(site=site))
        for pruned in with_progress(prune(store, cutoff, site=site, dry_run=dry_run), "Pruning"):
            totals.update(asdict(pruned))
    row = {"before": cutoff, **totals, "removed": not dry_run}
    print_rows([row], list(row))
