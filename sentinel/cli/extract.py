"""`sentinel extract`: what Sentinel reads from saved pages."""

import click
import msgspec

from sentinel.cli.output import print_rows, with_progress
from sentinel.model.record import utc_now
from sentinel.services.parsing.saved_pages import read_file


@click.command("extract")
@click.argument("file")
@click.option("--url", help="The page's address, which its links are relative to.")
def command(file: str, url: str | None) -> None:
    """Extract posts and text from saved pages.

    FILE is an HTML page, or rows of `url` and `html` in a .jsonl, .csv or .xlsx file.
    """
    readings = with_progress(read_file(file, url, utc_now()), "Reading pages")
    print_rows(map(msgspec.to_builtins, readings), ["kind", "language", "title", "text"])
