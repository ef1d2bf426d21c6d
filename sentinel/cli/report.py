"""`sentinel report`"""

import sys
from pathlib import Path

import click

from sentinel.cli.export import FILE, destination
from sentinel.cli.filters import warn_of_misnamed
from sentinel.cli.output import tell
from sentinel.cli.upkeep import bring_up_to_date
from sentinel.model.arguments import parse_duration
from sentinel.model.filters import parse_filters
from sentinel.model.record import utc_now
from sentinel.services.handover.overview import overview
from sentinel.services.handover.report import report_html
from sentinel.store import open_store


@click.command("report")
@click.option("-o", "--output", type=FILE, help="A new file to write, such as week.html.")
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@click.option("--period", default="7d", show_default=True, help="How far back it looks.")
@click.option("--until", metavar="DATE", help="Its last day, if not today.")
@click.option("--site", help="Only this site.")
@click.option("--topic", metavar="NAME", help="Only this topic, work or watchlist.")
def command(
    output: Path | None,
    force: bool,
    period: str,
    until: str | None,
    site: str | None,
    topic: str | None,
) -> None:
    """Write the week's overview as one HTML file.

    To have it sent on a schedule, see `sentinel alert add --report`.
    """
    filters, length = parse_filters(site=site, topic=topic, until=until), parse_duration(period)
    if output is None and sys.stdout.isatty():
        output = Path(f"sentinel-report-{filters.until or utc_now():%Y-%m-%d}.html")
    with open_store() as store, destination(output, force) as file:
        warn_of_misnamed(store, filters)
        bring_up_to_date(store)
        data = overview(store, filters.until or utc_now(), length, filters.site, filters.topic)
        file.write(report_html(data).encode(errors="replace"))
    if output:
        tell(f"Wrote {output}.")
