"""`sentinel import`: brings in an existing dump of posts."""  # noqa: N999

from dataclasses import asdict

import click

from sentinel.cli.output import print_rows, tell, with_progress
from sentinel.cli.upkeep import bring_up_to_date
from sentinel.services.ingest.importing import import_posts, read_posts
from sentinel.store import open_store


@click.command("import")
@click.argument("file")
@click.option("--site", help="File the posts under this name, not their host's or the file's.")
@click.option("--topic", "topics", multiple=True, help="Use only this topic. May be repeated.")
@click.option(
    "--day-first/--month-first", default=None, help="How to read a date such as 01/02/2026."
)
def command(file: str, site: str | None, topics: tuple[str, ...], day_first: bool | None) -> None:
    """Store and analyse the rows of FILE (JSON Lines, CSV or Excel; - is standard input) as posts.

    A row has `text`, and may have `id`, `url`, `title`, `author` and `posted_at`. Importing a
    file again is harmless. Imported posts raise no alerts.
    """
    with open_store() as store:
        posts = read_posts(file, site=site, day_first=day_first, note=tell)
        summary = asdict(import_posts(store, with_progress(posts, "Importing"), topics))
        bring_up_to_date(store)
    print_rows([summary], list(summary))
