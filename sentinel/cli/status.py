from dataclasses import asdict

import click

from sentinel.cli.output import print_rows, tell, with_progress
from sentinel.model.record import utc_now
from sentinel.services.alerts.outbox import deliver, failing_channels
from sentinel.services.sites.status import report_stalled, site_statuses
from sentinel.store import open_store

COLUMNS = [
    "site",
    "health",
    "strategy",
    "pages",
    "coverage",
    "last_success",
    "next_visit",
    "delay",
    "detail",
]


@click.command("status")
def command() -> None:
    """Show each site's health, coverage and schedule; exit 1 while something is wrong.

    Run it regularly from outside the monitor: it also sends the alert for a monitor that has
    stopped. `delay` is the mean number of seconds from a post to its fetch.
    """
    with open_store() as store:
        report_stalled(store, utc_now())
        statuses = site_statuses(store, utc_now())
        if any(status.health == "stalled" for status in statuses):
            list(with_progress(deliver(store), "Sending alerts"))
        problems = [f"{s.site}: {s.health}: {s.detail}" for s in statuses if s.is_wrong]
        problems += failing_channels(store)
    empty = "No sites yet. Add one with `sentinel site add URL`."
    print_rows(map(asdict, statuses), COLUMNS, empty=empty)
    for problem in problems:
        tell(problem)
    if problems:
        raise SystemExit(1)
