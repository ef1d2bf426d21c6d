"""How far a newcomer has come on the way to a first finding."""

from dataclasses import dataclass

from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.topics import TopicVersion
from sentinel.store import Store


@dataclass(frozen=True, slots=True, kw_only=True)
class FirstSteps:
    sites: int
    has_own_topic: bool
    has_posts: bool


def first_steps(store: Store) -> FirstSteps:
    return FirstSteps(
        sites=store.count(Site),
        has_own_topic=bool(store.values(TopicVersion, ["id"], limit=1)),
        has_posts=bool(store.values(Post, ["id"], limit=1)),
    )
