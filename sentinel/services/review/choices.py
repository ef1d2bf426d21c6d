"""The names that a filter can offer."""

from sentinel.model.sites import Site
from sentinel.model.works import Work
from sentinel.services.topics.catalog import topic_names
from sentinel.store import Store

MOST_CHOICES = 1000


def site_ids(store: Store) -> list[str]:
    return [key for (key,) in store.values(Site, ["id"], order=["id"], limit=MOST_CHOICES)]


def work_ids(store: Store) -> list[str]:
    return [key for (key,) in store.values(Work, ["id"], order=["id"], limit=MOST_CHOICES)]


def subject_names(store: Store) -> list[str]:
    """What a finding's `topic` can be: a topic or a protected work."""
    return [*topic_names(store), *work_ids(store)]
