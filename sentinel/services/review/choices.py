"""The names that a filter can offer."""

from collections.abc import Iterator
from itertools import islice

from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.works import Work
from sentinel.services.topics.catalog import topic_names
from sentinel.services.watchlists.catalog import load_watchlists
from sentinel.store import Store

MOST_CHOICES = 1000
# Each costs a query.
MOST_NAMED = 200


def site_ids(store: Store) -> list[str]:
    crawled = store.values(Site, ["id"], order=["id"], limit=MOST_CHOICES)
    return sorted([*(key for (key,) in crawled), *imported_sites(store)])


def imported_sites(store: Store) -> list[str]:
    """The names that posts were imported under, which have no record of their own."""
    names = list(islice(sites_with_posts(store), MOST_NAMED))
    crawled = {key for (key,) in store.values(Site, ["id"], {"id": {"$in": names}})}
    return [name for name in names if name not in crawled]


def sites_with_posts(store: Store) -> Iterator[str]:
    name = ""
    while following := store.values(
        Post, ["site"], {"site": {"$gt": name}}, order=["site"], limit=1
    ):
        name = following[0][0]
        yield name


def work_ids(store: Store) -> list[str]:
    return [key for (key,) in store.values(Work, ["id"], order=["id"], limit=MOST_CHOICES)]


def subject_names(store: Store) -> list[str]:
    """What a finding's `topic` can be: a topic, a watchlist or a protected work."""
    return [*topic_names(store), *(one.id for one in load_watchlists(store)), *work_ids(store)]
