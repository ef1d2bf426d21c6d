"""What renaming or deleting a topic means for everything that names it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

from sentinel.errors import InputError
from sentinel.model.alerts import Channel
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.topics import Example, TopicVersion, check_name
from sentinel.services.findings.precedent import describe
from sentinel.services.findings.recording import remove_findings
from sentinel.services.history.log import record
from sentinel.services.ingest.trials import Counting
from sentinel.services.posts.batches import BATCH
from sentinel.services.search import index_posts
from sentinel.services.topics import catalog
from sentinel.services.topics.editing import shipped_source
from sentinel.store import Store, Where


def check_renaming(store: Store, name: str, new_name: str) -> None:
    catalog.require_topic(store, name)
    check_name(new_name)
    if shipped_source(name):
        raise InputError(f"{name} is a shipped topic, and keeps its name.")
    if new_name in catalog.topic_names(store):
        raise InputError(f"There is a topic {new_name} already.")


def check_unused(store: Store, name: str) -> None:
    """A site that names a missing topic cannot be crawled."""
    if sites := [site.id for site in store.find(Site) if name in site.options.topics]:
        raise InputError(f"First take {name} out of the topics of {', '.join(sites[:10])}.")


def rename_topic(store: Store, name: str, new_name: str, counting: Counting) -> None:
    """The old name goes last, so that an interrupted renaming can be repeated."""

    def renamed(names: list[str]) -> list[str]:
        return [new_name if one == name else one for one in names]

    versions = store.find(TopicVersion, {"name": name})
    store.put([replace(one, id=f"{new_name}|{one.version}", name=new_name) for one in versions])
    for batch in store.scan(Example, {"topic": name}):
        store.put(
            [replace(one, id=new_name + one.id[len(name) :], topic=new_name) for one in batch]
        )
    for site in store.find(Site):
        if name in site.options.topics:
            options = replace(site.options, topics=renamed(site.options.topics))
            store.update(Site, {"id": site.id}, {"options": options})
    for channel in store.find(Channel):
        if name in channel.topics:
            store.update(Channel, {"id": channel.id}, {"topics": renamed(channel.topics)})
    every = [{"verdict": verdict} for verdict in (None, "confirmed", "rejected")]
    for findings in _batches(store, name, every, counting):
        posts = store.get_many(Post, {found.post for found in findings})
        with store.batch():
            for found in findings:
                found.topic = new_name
                if found.post in posts:
                    describe(found, posts[found.post])
                store.update(Finding, {"id": found.id}, {"topic": new_name, "offer": found.offer})
            index_posts(store, list(posts.values()))
    store.delete(Example, {"topic": name})
    store.delete(TopicVersion, {"name": name})
    record(store, "topic", new_name, "renamed", f"from {name}")


def remove_open_findings(store: Store, name: str, counting: Counting) -> int:
    """Those of a deleted topic that nobody has worked on. Says how many."""
    removed = 0
    for findings in _batches(store, name, [{"verdict": None}], counting):
        untouched = [found for found in findings if not (found.verdict or found.note)]
        with store.batch():
            remove_findings(store, untouched)
            index_posts(store, list(store.get_many(Post, {f.post for f in untouched}).values()))
        removed += len(untouched)
    return removed


def _batches(
    store: Store, topic: str, states: Sequence[Where], counting: Counting
) -> Iterator[list[Finding]]:
    own = ({**state, "topic": topic, "kind": "topic"} for state in states)
    ids = [key for (key,) in chain(*(store.values(Finding, ["id"], where) for where in own))]
    for batch in batched(counting(ids, "Updating findings", len(ids)), BATCH, strict=False):
        yield list(store.get_many(Finding, batch).values())
