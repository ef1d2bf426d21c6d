"""`sentinel doctor`: is this machine ready to run unattended?"""

from dataclasses import asdict

import click

from sentinel.cli.output import print_rows, working
from sentinel.config import store_location
from sentinel.services.admin.doctor import run_checks


@click.command("doctor")
@click.option("--send", is_flag=True, help="Send a test message to each alert channel.")
@click.pass_context
def command(context: click.Context, send: bool) -> None:
    """Check the store, alert channels, browser and dictionaries, and say how to mend each.

    Exits with status 1 if a check fails. A warning does not count as a failure.
    """
    with working("Checking"):
        checks = list(run_checks(store_location(), send=send))
    print_rows(map(asdict, checks), ["check", "state", "detail", "remedy"])
    context.exit(1 if any(check.state == "failed" for check in checks) else 0)
