"""Reordering a search's first hits by meaning, where a dictionary had to find them."""

import logging
from collections.abc import Sequence

from sentinel.errors import SentinelError
from sentinel.model.posts import Post
from sentinel.services.semantic.vectors import VectorStore, encoder_installed
from sentinel.store import Store

logger = logging.getLogger(__name__)

RERANKED = 10
# What a cosine of 1 adds, where the best hit's words count 1.
SAY = 2.0


def order_by_meaning(
    store: Store, query: str, language: str, hits: Sequence[tuple[Post, float]]
) -> list[int]:
    """The hits' indexes, the best first. Within the query's language, words do as well alone."""
    order = list(range(len(hits)))
    is_foreign = any(post.language not in (language, None) for post, _ in hits)
    if len(hits) < 2 or not is_foreign or not encoder_installed():
        return order
    try:
        [wanted] = VectorStore(None).encode([query])
        cosines = VectorStore(store).encode([post.text for post, _ in hits]) @ wanted
    except SentinelError as error:
        logger.warning("Hits are ranked by their words alone. %s", error)
        return order
    best = max(score for _, score in hits) or 1
    return sorted(order, key=lambda at: -(hits[at][1] / best + SAY * cosines[at]))
