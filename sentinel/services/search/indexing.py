"""Files posts in the text index."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sentinel.model.findings import Finding
from sentinel.model.media import media_texts
from sentinel.model.posts import Post
from sentinel.services.search.labels import post_labels
from sentinel.services.search.quotes import original_quotes
from sentinel.store import Store
from sentinel.store.search import IndexEntry, text_index
from sentinel.text.searchable import fold

# Characters of a post's body, and of its headlines, that are searched.
SEARCHED_LENGTH = 100_000


def index_posts(store: Store, posts: Sequence[Post]) -> None:
    """File posts that are new, edited, or have gained a finding. A repeat is harmless."""
    if posts:
        topics = finding_topics(store, (post.id for post in posts))
        quoted = original_quotes(store, posts)
        entries = [_entry(post, topics[post.id], quoted.get(post.id)) for post in posts]
        text_index(store).put(entries)


def unindex_posts(store: Store, post_ids: Collection[str]) -> None:
    text_index(store).remove(post_ids)


def finding_topics(store: Store, post_ids: Iterable[str]) -> defaultdict[str, list[str]]:
    topics = defaultdict(list)
    for post, topic in store.values(Finding, ["post", "topic"], {"post": {"$in": list(post_ids)}}):
        topics[post].append(topic)
    return topics


def body(post: Post) -> str:
    """What a hit is ranked by, and its snippet taken from."""
    return _body(post, "\n".join(post.quotes))


def headlines(post: Post) -> str:
    """A thread's title belongs to its first post, or every reply would be a hit."""
    return _joined([None if post.reply else post.title, *post.headings, *post.anchors])


def _body(post: Post, quoted: str | None) -> str:
    return _joined([post.text, post.signature, post.hidden_text, *media_texts(post.media), quoted])


def _joined(parts: list[str | None]) -> str:
    return " · ".join(filter(None, parts))[:SEARCHED_LENGTH]


def _entry(post: Post, topics: list[str], quoted: str | None) -> IndexEntry:
    """What a post quotes from another is found in that one."""
    top = fold(headlines(post))
    # The mark keeps a phrase from running on from the headlines into the body.
    return IndexEntry(post.id, f"{top}¶{fold(_body(post, quoted))}", post_labels(post, topics, top))
