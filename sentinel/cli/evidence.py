"""`sentinel evidence`"""

from pathlib import Path
from typing import get_args

import click

from sentinel.cli.filters import filter_options
from sentinel.cli.output import with_progress
from sentinel.model.filters import Filters
from sentinel.model.findings import State
from sentinel.services.case import write_case
from sentinel.services.export import finding_rows
from sentinel.services.review import resolve
from sentinel.services.selection import select_findings
from sentinel.store import open_store


@click.command("evidence")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder to write."
)
@click.option(
    "--state",
    "states",
    type=click.Choice(get_args(State)),
    multiple=True,
    help="Only findings in this state; may be repeated. Without IDs: open and confirmed.",
)
@filter_options
def command(
    ids: tuple[str, ...], output: Path, states: tuple[State, ...], filters: Filters
) -> None:
    """Write a case folder for findings or campaigns: a WARC, its hashes and a report."""
    if not ids and not states:
        states = ("open", "confirmed")
    with open_store() as store:
        matches = select_findings(store, filters, states, [resolve(store, typed) for typed in ids])
        rows = with_progress(finding_rows(store, matches), "Archiving")
        case = write_case(store, rows, output)
    click.echo(f"Wrote {output}. Findings: {case.findings}; responses: {len(case.responses)}.")
    if case.without_response:
        click.echo(f"Imported or rescored, so without a response: {case.without_response}.")
