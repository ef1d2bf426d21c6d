import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from sentinel.cli.crawl import PASS_ON, ScrapyCommand, run_spider
from sentinel.cli.output import plain, print_rows, print_table, working


@click.command("inspect", cls=ScrapyCommand, context_settings=PASS_ON)
@click.argument("url")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option("--save", metavar="FOLDER", help="Keep the pages and their posts, for a bug report.")
def command(url: str, arguments: tuple[str, ...], save: str | None) -> None:
    """Show what Sentinel learns from a small sample of a forum. Nothing is stored.

    ARGUMENTS are those of `scrapy crawl forum`, such as -a pattern=/t/{id} or -a login=FILE.
    """
    arguments += ("-a", f"save={save}") if save else ()
    with TemporaryDirectory() as folder:
        result = Path(folder, "learnt.jsonl")
        scratch = ("-s", f"SENTINEL_STORE={folder}/store.db", "-O", str(result))
        with working("Reading about 20 pages, at the site's pace"):
            status = run_spider("inspect", "-a", f"url={url}", *arguments, *scratch)
        if status:
            raise SystemExit(status)
        learnt = json.loads(result.read_bytes())
    if sys.stdout.isatty():
        _print_report(learnt)
    else:
        print_rows([learnt], ())


def _print_report(learnt: dict[str, Any]) -> None:
    click.echo(plain(f"{learnt['site']}, from {learnt['requests']} pages: {learnt['summary']}"))
    for part in ("post", "body", "author", "date", "signature"):
        if selector := (learnt["template"] or {}).get(part):
            click.echo(plain(f"  {part}_selector: {selector}"))
    if any(example["time_basis"] == "assumed_utc" for example in learnt["examples"]):
        click.echo("  Its time zone is unknown, so UTC is assumed. Give it with -a timezone=NAME.")
    excerpts = (example | {"text": example["text"][:200]} for example in learnt["examples"])
    print_table(excerpts, ["title", "author", "posted_at", "text"])
