"""`sentinel evidence`"""

from pathlib import Path

import click

from sentinel.cli.export import states_option
from sentinel.cli.filters import filter_options, warn_of_misnamed
from sentinel.cli.output import with_progress
from sentinel.model.filters import Filters
from sentinel.model.findings import State
from sentinel.services.handover.case import write_case
from sentinel.services.posts.batches import select_findings
from sentinel.services.review.export import finding_rows
from sentinel.services.review.triage import resolve
from sentinel.store import open_store


@click.command("evidence")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder to write."
)
@click.option(
    "--with-account",
    is_flag=True,
    help="Keep pages whole, with what they show of the account that Sentinel logged in with.",
)
@states_option
@filter_options
def command(
    ids: tuple[str, ...],
    output: Path,
    with_account: bool,
    states: tuple[State, ...],
    filters: Filters,
) -> None:
    """Write a case folder for findings or campaigns: a WARC, its hashes and a report.

    Without IDs or a state, it holds the open and confirmed findings.
    """
    if not ids and not states:
        states = ("open", "confirmed")
    with open_store() as store:
        warn_of_misnamed(store, filters)
        matches = select_findings(store, filters, states, [resolve(store, typed) for typed in ids])
        rows = with_progress(finding_rows(store, matches), "Archiving")
        case = write_case(store, rows, output, whole=with_account)
    click.echo(f"Wrote {output}. Findings: {case.findings}; responses: {len(case.responses)}.")
    if redacted := sum(bool(response["removed"]) for response in case.responses.values()):
        click.echo(f"Fetched under a login, so cut down to their posts: {redacted}.")
    if case.without_response:
        click.echo(
            f"Without a response, as imported or not yet fetched again: {case.without_response}."
        )
