"""`sentinel encode`: the sentence encoder's work on stored posts, which crawls leave to it."""

import time
from collections import Counter

import click

from sentinel.cli.output import tell, with_progress
from sentinel.services.ingest.encoding import encode_posts
from sentinel.store import open_store


@click.command("encode")
@click.option(
    "--every", type=click.IntRange(1, 1440), metavar="MINUTES", help="Go on, with this pause."
)
def command(every: int | None) -> None:
    """Encode new and edited posts, and apply the topics that were learnt with the encoder.

    It needs the extra [semantic]. It may be stopped at any time, and goes on where it was.
    """
    while True:
        counts: Counter[str] = Counter()
        with open_store() as store:
            for posts, changes in with_progress(encode_posts(store), "Encoding"):
                counts["posts"] += posts
                counts.update(one.change for one in changes)
        tell(
            f"Encoded {counts['posts']:,} posts: {counts['gained']:,} findings gained, "
            f"{counts['lost']:,} lost."
        )
        if not every:
            return
        time.sleep(60 * every)
