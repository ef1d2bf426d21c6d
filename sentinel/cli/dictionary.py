"""`sentinel dictionary`: the dictionaries behind cross-lingual search."""

from dataclasses import asdict

import click

from sentinel.cli.output import print_rows, tell, working
from sentinel.services.search.dictionaries import (
    EDICT_URL,
    DictionarySource,
    install_edict,
    sources,
)


@click.group("dictionary")
def command() -> None:
    """Manage the dictionaries for cross-lingual search. Chinese comes with Sentinel."""


@command.command("list")
def list_dictionaries() -> None:
    """Show each dictionary, its credit, and its file if it is installed."""
    _print(*sources().values())


@command.command()
@click.argument("source", default=EDICT_URL)
def install(source: str) -> None:
    """Install the Japanese dictionary, EDICT, from its publisher.

    SOURCE names a file or another address to take it from.
    """
    tell(f"Reading {source}")
    with working("Installing"):
        installed = install_edict(source)
    _print(installed)


def _print(*listed: DictionarySource) -> None:
    rows = (asdict(source) | {"path": source.path and str(source.path)} for source in listed)
    print_rows(rows, ["language", "name", "credit", "path"])
