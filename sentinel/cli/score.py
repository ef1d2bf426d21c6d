"""`sentinel score`: what the topics make of rows of text."""

import click
from msgspec.structs import asdict

from sentinel.cli.output import print_rows, with_progress
from sentinel.input_files import read_rows
from sentinel.services.semantic.vectors import load_senses
from sentinel.services.topics.catalog import load_topics
from sentinel.services.topics.scoring import Scorer
from sentinel.store import open_store


@click.command("score")
@click.argument("file")
@click.option("--topic", "names", multiple=True, help="Use only this topic. May be repeated.")
def command(file: str, names: tuple[str, ...]) -> None:
    """Score the rows of FILE (JSON Lines, CSV or Excel with `text`; - is standard input).

    Each row gets the verdict of the topic that fits it best. Nothing is stored.
    """
    with open_store() as store:
        topics = load_topics(store, names)
    scorer = Scorer(topics, load_senses(topics, None))
    rows = with_progress(read_rows(file, ["text"]), "Scoring")
    results = map(asdict, scorer.assess_all(row["text"] for row in rows))
    print_rows(results, ["language", "topic", "score", "flagged", "reason"])
