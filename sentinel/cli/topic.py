"""`sentinel topic`: add, learn, evaluate and list topics."""

import click

from sentinel.services import topics
from sentinel.store import open_store


@click.group("topic")
def command() -> None:
    """Add, learn, evaluate or list topics."""


@command.command()
@click.argument("name")
@click.argument("file")
def add(name: str, file: str) -> None:
    """Store a word list (.txt or .csv; weights optional) or a topic file (.toml)."""
    with open_store() as store:
        topics.add_topic(store, name, file)
