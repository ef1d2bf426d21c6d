"""How long a first crawl has still to go."""

from datetime import datetime, timedelta

from sentinel.model.pages import Page
from sentinel.model.sites import Site
from sentinel.store import Store

# Below this, a waiting thread's priority is its ID.
LOWEST_SIGNAL = 2**59
# The pace is measured over this time.
RECENT = timedelta(minutes=30)
FEWEST_RECENT = 10
LONGEST = timedelta(days=9999)


def time_left(
    store: Store, site: Site, fetched: int, queued: int, now: datetime
) -> timedelta | None:
    """At the present pace; None unless a first crawl is under way."""
    if site.crawled_at or not queued:
        return None
    own = {"site": site.id}
    recent = store.values(Page, ["fetched_at"], own | {"fetched_at": {"$gt": now - RECENT}})
    if len(recent) < FEWEST_RECENT:
        return None
    pace = (now - min(at for (at,) in recent)) / len(recent)
    pages = max(queued, _pages_below(store, site, fetched))
    return timedelta(seconds=min(pace.total_seconds() * pages, LONGEST.total_seconds()))


def describe_time_left(left: timedelta) -> str:
    unit, name = next(
        (unit, name)
        for unit, name in ((86_400, "days"), (3600, "hours"), (60, "minutes"))
        if left.total_seconds() >= 2 * unit or name == "minutes"
    )
    return f"the first crawl needs about {max(2, round(left.total_seconds() / unit))} more {name}"


def _pages_below(store: Store, site: Site, fetched: int) -> float:
    """Threads go newest first, and the lower IDs are taken to be as dense as those so far."""
    waiting = {"site": site.id, "kind": "thread", "priority": {"$gt": 0, "$lt": LOWEST_SIGNAL}}
    heads = store.values(Page, ["priority"], waiting, order=["-priority"], limit=1)
    reached: int = heads[0][0] if heads else 0
    passed = site.progress.newest_id - reached
    return fetched * reached / passed if passed > 0 else 0
