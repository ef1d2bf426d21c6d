"""Encoding stored posts after the crawl, and applying the topics that need their vectors."""

from collections.abc import Iterator, Sequence

from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.topics import Topic
from sentinel.model.vectors import EncodedPost
from sentinel.services.ingest.rescore import FlagChange, rescore
from sentinel.services.semantic.vectors import BATCH, VectorStore
from sentinel.services.topics import catalog
from sentinel.store import Store

SCANNED = 5000


def encode_posts(store: Store) -> Iterator[tuple[int, list[FlagChange]]]:
    """For each batch of new or edited posts: its size, and the findings gained and lost."""
    vectors = VectorStore(store)
    fingerprint = vectors.encoder.fingerprint
    topics = [topic for topic in catalog.load_topics(store) if topic.sense]
    for posts in _pending(store, fingerprint):
        vectors.encode([post.text for post in posts])
        changes = [change for topic in topics for change in _apply(store, topic, posts)]
        # Last, so that a run that was interrupted scores the batch again.
        store.put(
            [
                EncodedPost(
                    id=post.id,
                    text_hash=digest(post.text),
                    encoder=fingerprint,
                    content_hash=post.content_hash,
                )
                for post in posts
            ]
        )
        yield len(posts), changes


def _pending(store: Store, fingerprint: str) -> Iterator[list[Post]]:
    fields, last = ["id", "content_hash"], ""
    while rows := store.values(Post, fields, {"id": {"$gt": last}}, order=["id"], limit=SCANNED):
        where = {"id": {"$gt": last, "$lte": rows[-1][0]}, "encoder": fingerprint}
        keys = sorted(key for key, _ in set(rows) - set(store.values(EncodedPost, fields, where)))
        for start in range(0, len(keys), BATCH):
            if posts := store.get_many(Post, keys[start : start + BATCH]):
                yield list(posts.values())
        last = rows[-1][0]


def _apply(store: Store, topic: Topic, posts: Sequence[Post]) -> Iterator[FlagChange]:
    """As in a crawl, only a post that came after the topic raises an alert."""
    since = catalog.topic_versions(store, topic.name)[-1].saved_at
    for alert in (False, True):
        if chosen := [post for post in posts if (post.first_seen > since) is alert]:
            yield from rescore(store, chosen, [topic], dry_run=False, alert=alert)
