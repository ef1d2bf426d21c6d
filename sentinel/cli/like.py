"""`sentinel like`: posts that mean the same as a post or a text."""

import click

from sentinel.cli.output import print_rows, tell, working
from sentinel.model.posts import Post
from sentinel.model.vectors import EncodedPost
from sentinel.services.semantic.similar import more_like, posts_like
from sentinel.store import open_store


@click.command("like")
@click.argument("post", required=False)
@click.option("--text", help="Compare with this text instead.")
@click.option("--limit", type=click.IntRange(1, 500), default=10, show_default=True)
def command(post: str | None, text: str | None, limit: int) -> None:
    """List the posts that are most like POST, in any language. POST is an `id` from an export.

    It needs the extra [semantic], and finds the posts that `sentinel encode` has read.
    """
    if bool(post) == bool(text):
        raise click.UsageError("Give either a POST or --text TEXT.")
    with open_store() as store, working("Comparing"):
        found = more_like(store, post, limit) if post else posts_like(store, text or "", limit)
        unread = store.count(Post) - store.count(EncodedPost)
    rows = (
        {"similarity": one.similarity}
        | {name: getattr(one.post, name) for name in ("id", "url", "language", "text")}
        for one in found
    )
    print_rows(rows, ["similarity", "id", "language", "text"])
    if unread > 0:
        tell(f"{unread:,} posts were left out. `sentinel encode` reads them.")
