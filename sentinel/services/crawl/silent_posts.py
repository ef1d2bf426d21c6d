"""Forums whose listings do not show every new post, such as a comment on an answer."""

from datetime import UTC, datetime, timedelta
from itertools import islice

from sentinel.model.audit import Survey
from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Post
from sentinel.services.crawl.frontier import Frontier
from sentinel.store import Store

LATEST_POSTS = 3000
# What an update reads in such a forum, beyond what its listings show as changed.
ACTIVE_THREADS = 200
LISTING_PAGES = 20
FEWEST_SILENT = 3
SILENT_SHARE = 0.1
# A listing may give only the day, in another zone.
SLACK = timedelta(days=2)
MONTH = timedelta(days=33)


def has_silent_posts(store: Store, site_id: str, now: datetime) -> bool:
    """Whether many threads have a post that is later than their listing says the last one is."""
    latest = _latest_posts(store, site_id)
    pages = store.get_many(Page, (page_id(site_id, "thread", key) for key in latest)).values()
    announced = [(at, latest[page.series]) for page in pages if (at := page.announced_at)]
    silent = sum(posted - at > _slack(at, now) for at, posted in announced)
    return silent >= max(FEWEST_SILENT, SILENT_SHARE * len(announced))


def queue_active_threads(frontier: Frontier) -> None:
    store, site_id = frontier.store, frontier.site.id
    if (survey := store.get(Survey, site_id)) and survey.has_silent_posts:
        waiting = {"status": "present", "priority": None}
        frontier.requeue_all({"series": {"$in": list(_latest_posts(store, site_id))}} | waiting, 0)
        frontier.requeue_all({"kind": "listing", "number": {"$lte": LISTING_PAGES}} | waiting, 0)


def _slack(announced: datetime, now: datetime) -> timedelta:
    """A time with seconds may come from "a year ago", and a month's first from "May 2020"."""
    if announced.second:
        return max(SLACK, (now - announced) / 2)
    return MONTH if (announced + SLACK / 2).day <= 2 else SLACK


def _latest_posts(store: Store, site_id: str) -> dict[str, datetime]:
    """The time of the last post in each of the threads that were active most lately."""
    where = {"site": site_id, "posted_at": {"$gt": datetime(1970, 1, 1, tzinfo=UTC)}}
    fields = ["thread_id", "posted_at"]
    latest: dict[str, datetime] = {}
    for key, at in store.values(Post, fields, where, order=["-posted_at"], limit=LATEST_POSTS):
        latest.setdefault(key or "", at)
    return dict(islice(latest.items(), ACTIVE_THREADS))
