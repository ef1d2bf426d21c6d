"""More like this: the stored posts that mean most nearly the same, in any language."""

from dataclasses import dataclass
from heapq import nlargest

from sentinel.errors import InputError
from sentinel.model.posts import Post
from sentinel.model.vectors import EncodedPost
from sentinel.services.semantic.vectors import VectorStore, unpack
from sentinel.store import Store

# Vectors that no post has, as of titles and examples, take some of the best places.
SPARE = 1000


@dataclass(slots=True)
class Neighbour:
    post: Post
    # The cosine of the two vectors.
    similarity: float


def more_like(store: Store, post_id: str, limit: int = 20) -> list[Neighbour]:
    if not (post := store.get(Post, post_id)):
        raise InputError(f"No post has the ID {post_id!r}.")
    return posts_like(store, post.text, limit, but=post.id)


def posts_like(store: Store, text: str, limit: int = 20, but: str = "") -> list[Neighbour]:
    """Among the encoded posts, the nearest first. Copies of a text are listed once."""
    vectors = VectorStore(store)
    if not text.strip():
        raise InputError("There is no text to compare posts with.")
    if not store.find(EncodedPost, {"encoder": vectors.encoder.fingerprint}, limit=1):
        raise InputError("No post is encoded yet. Run `sentinel encode`.")
    [wanted] = VectorStore(None).encode([text])
    best: list[tuple[float, str]] = []
    for batch in vectors.scan():
        cosines = (unpack([vector.data for vector in batch]) @ wanted).tolist()
        scored = zip(cosines, (vector.text_hash for vector in batch), strict=True)
        best = nlargest(limit + SPARE, [*best, *scored])
    neighbours = []
    for cosine, text_hash in best:
        owners = store.find(EncodedPost, {"text_hash": text_hash, "id": {"$ne": but}}, limit=1)
        if owners and (post := store.get(Post, owners[0].id)):
            neighbours.append(Neighbour(post, round(cosine, 3)))
        if len(neighbours) == limit:
            break
    return neighbours
