"""Scorers shared by the sites of a long job, rebuilt only when a topic has changed."""

from collections.abc import Sequence

from sentinel.model.topics import Topic, TopicVersion
from sentinel.services.topics.catalog import load_topics
from sentinel.services.topics.scoring import Scorer
from sentinel.store import Store


class Scorers:
    def __init__(self) -> None:
        self._built: dict[tuple[str, ...], tuple[list[Topic], Scorer]] = {}
        self._checked: set[tuple[str, ...]] = set()
        self._versions: set[tuple[object, ...]] | None = None

    def load(self, store: Store, names: Sequence[str]) -> Scorer:
        if self._versions is None:
            self.expire(store)
        key = tuple(names)
        if key not in self._checked:
            topics = load_topics(store, names)
            if key not in self._built or self._built[key][0] != topics:
                self._built[key] = topics, Scorer(topics)
            self._checked.add(key)
        return self._built[key][1]

    def expire(self, store: Store) -> bool:
        """If a topic has been saved or removed, have each scorer's read again, and say so."""
        seen, self._versions = self._versions, set(store.values(TopicVersion, ["id", "saved_at"]))
        if is_changed := seen != self._versions:
            self._checked.clear()
        return is_changed
