"""Tasks about actors and watchlists."""

from typing import Any

from sentinel.model.filters import Filters
from sentinel.model.posts import Post
from sentinel.model.tasks import UNFINISHED, Task
from sentinel.services.actors.upkeep import catch_up, upkeep
from sentinel.services.posts.batches import select_posts
from sentinel.services.tasks import board
from sentinel.services.tasks.run import Run
from sentinel.services.watchlists.catalog import apply_to_stored, get_watchlist
from sentinel.store import Store


def group_if_due(store: Store) -> None:
    """An older store's contacts and actors are not indexed yet."""
    under_way = {"state": {"$in": UNFINISHED}, "kind": "group"}
    if not store.count(Task, under_way) and upkeep(store) and upkeep(store):
        board.submit(store, "group", "Bring contacts and actors up to date")


def group(run: Run) -> dict[str, Any]:
    run.report(step="Grouping", done=0, total=None)
    catch_up(run.store)
    return {}


def apply_watchlist(run: Run) -> dict[str, Any]:
    watchlist = get_watchlist(run.store, run.arguments["name"])
    posts = run.counting(select_posts(run.store, Filters()), "Reading", run.store.count(Post))
    mentions = apply_to_stored(run.store, [watchlist], posts)
    group(run)
    return {"mentions": mentions}
