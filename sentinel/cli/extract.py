"""`sentinel extract`: what Sentinel reads from saved pages."""

import sys
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from sentinel.cli.output import plain, print_rows, with_progress
from sentinel.model.record import utc_now
from sentinel.services.parsing.saved_pages import read_file


@click.command("extract")
@click.argument("file")
@click.option("--url", help="The page's address, which its links are relative to.")
@click.option("--explain", is_flag=True, help="Say why each page was read as it was.")
def command(file: str, url: str | None, explain: bool) -> None:
    """Extract posts and text from saved pages.

    FILE is an HTML page, or rows of `url` and `html` in a .jsonl, .csv or .xlsx file.
    """
    rows = map(msgspec.to_builtins, read_file(file, url, utc_now(), explain=explain))
    if explain and sys.stdout.isatty():
        for row in rows:
            click.echo("\n".join(map(plain, _report(row))))
    else:
        print_rows(with_progress(rows, "Reading pages"), ["kind", "language", "title", "text"])


def _report(page: dict[str, Any]) -> Iterator[str]:
    explanation = page["explanation"] or {"verdict": page["error"], "candidates": []}
    yield f"{page['url'] or 'The page'}: {page['kind']} ({explanation['verdict']})"
    for group in explanation["candidates"]:
        verdict = f"rejected: {group['rejected']}" if group["rejected"] else "accepted"
        yield ""
        yield f"Round {group['round']}: {group['count']} of {group['post']}, {verdict}"
        yield from _choice("body", group | {"selector": group["body"]})
        for part, candidates in group["fields"].items():
            for candidate in candidates:
                yield from _choice(part, candidate)
    yield ""


def _choice(part: str, candidate: dict[str, Any]) -> Iterator[str]:
    score = "" if candidate["score"] is None else candidate["score"]
    features = (f"{name}={value:g}" for name, value in candidate["features"].items())
    yield f'  {part:6} {score:>7}  {candidate["selector"]}  "{candidate["example"]}"'
    yield f"{'':18}{' '.join(features)}"
