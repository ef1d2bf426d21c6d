"""`sentinel rescore`: apply changed topics to stored posts, without crawling."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from sentinel.cli.output import print_rows, with_progress
from sentinel.cli.upkeep import bring_up_to_date, tell_of_wanted_evidence
from sentinel.errors import InputError
from sentinel.model.filters import parse_filters
from sentinel.model.posts import Post
from sentinel.services.ingest.rescore import rescore
from sentinel.services.posts.batches import select_posts
from sentinel.services.topics.catalog import load_topics
from sentinel.store import open_store

FIELDS = ("topic", "score", "post", "url", "reason", "excerpt")


@click.command("rescore")
@click.argument("names", metavar="[TOPIC]...", nargs=-1)
@click.option("--topic", "more_names", multiple=True, help="The same as a TOPIC argument.")
@click.option("--site", help="Only this site's posts.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def command(
    names: tuple[str, ...], more_names: tuple[str, ...], site: str | None, dry_run: bool
) -> None:
    """Score stored posts again with the named topics, or all, and list findings gained and lost.

    Verdicts are kept, and no alert is sent.
    """
    names += more_names
    counts: Counter[str] = Counter()
    filters = parse_filters(site=site)
    with open_store() as store:
        topics = load_topics(store, names)
        total = store.count(Post, {"site": filters.site} if filters.site else None)
        if site and not total:
            raise InputError(f"No posts of {site} are stored.")
        posts = with_progress(select_posts(store, filters), "Rescoring", total)

        def rows() -> Iterator[dict[str, Any]]:
            for one in rescore(store, posts, topics, dry_run=dry_run, every_topic=not names):
                counts[one.change] += 1
                yield {"change": one.change} | {name: getattr(one.finding, name) for name in FIELDS}

        print_rows(rows(), ["change", "topic", "score", "url", "excerpt"])
        if not dry_run:
            bring_up_to_date(store)
            tell_of_wanted_evidence(store)
    outcome = "Nothing was changed" if dry_run else "Saved"
    gained, lost = counts["gained"], counts["lost"]
    click.echo(f"{total:,} posts: {gained:,} findings gained, {lost:,} lost. {outcome}.", err=True)
