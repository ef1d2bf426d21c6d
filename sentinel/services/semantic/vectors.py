"""The encoder in use, and its vectors, each of which is worked out and stored once."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import batched
from typing import TYPE_CHECKING

from sentinel.errors import InputError
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.topics import Topic
from sentinel.model.vectors import EncodedPost, TextVector
from sentinel.store import Store

if TYPE_CHECKING:
    from sentinel.analysis.encoder.encoder import Encoder
    from sentinel.analysis.sense import SenseMatcher, Vectors

logger = logging.getLogger(__name__)

# With its revision named, a model that has been downloaded needs no network.
DEFAULT_MODEL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
LIBRARIES = "huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers"
STORED_AS = "<f2"
# So much work is lost at most, if encoding is interrupted.
BATCH = 200


def encoder_installed() -> bool:
    """Whether the extra `semantic` is there, and not turned off."""
    return _model() != "off" and all(map(find_spec, LIBRARIES))


class VectorStore:
    """With no store, it keeps nothing."""

    def __init__(self, store: Store | None) -> None:
        if not encoder_installed():
            raise InputError(
                "This needs the sentence encoder. Install Sentinel with the extra [semantic], "
                "and see that SENTINEL_ENCODER is not `off`."
            )
        self._store, self.encoder = store, _load(_model())

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unpack(
            [data for batch in batched(texts, BATCH, strict=False) for data in self._packed(batch)]
        )

    def scan(self) -> Iterator[list[TextVector]]:
        """The stored vectors of this encoder."""
        prefix = f"{self.encoder.fingerprint}|"
        for batch in self._store.scan(TextVector, after=prefix) if self._store else ():
            if not (own := [vector for vector in batch if vector.id.startswith(prefix)]):
                return
            yield own

    def _packed(self, texts: Sequence[str]) -> list[bytes]:
        keys = [f"{self.encoder.fingerprint}|{digest(text)}" for text in texts]
        known = self._store.get_many(TextVector, keys) if self._store else {}
        new = {
            key: TextVector(
                id=key,
                text_hash=digest(text),
                data=self.encoder.encode(text).astype(STORED_AS).tobytes(),
            )
            for key, text in dict(zip(keys, texts, strict=True)).items()
            if key not in known
        }
        if new and self._store:
            self._store.add(list(new.values()))
        known |= new
        return [known[key].data for key in keys]


def forget_vectors(store: Store, post_ids: Sequence[str]) -> None:
    """Call it while the posts are stored. A copy that stays is encoded anew."""
    if not store.find(TextVector, limit=1):
        return
    of_posts = {"id": {"$in": post_ids}}
    hashes = {digest(post.text) for post in store.find(Post, of_posts)}
    hashes.update(text_hash for (text_hash,) in store.values(EncodedPost, ["text_hash"], of_posts))
    for kind in (TextVector, EncodedPost):
        store.delete(kind, {"text_hash": {"$in": sorted(hashes)}})


def unpack(packed: Sequence[bytes]) -> Vectors:
    # Commands that score import this module, and most have no use for NumPy.
    import numpy as np

    return np.frombuffer(b"".join(packed), STORED_AS).reshape(len(packed), -1).astype(float)


def load_senses(topics: Sequence[Topic], store: Store | None) -> dict[str, SenseMatcher]:
    """For those of the topics that were learnt with the encoder that is here."""
    matchers = {}
    for topic in topics:
        if not (sense := topic.sense):
            continue
        vectors = VectorStore(store) if encoder_installed() else None
        if not vectors or sense.encoder != vectors.encoder.fingerprint:
            logger.warning("Topic %s lacks its encoder, so only its words count.", topic.name)
        elif {len(sense.centre), len(sense.direction or sense.centre)} != {vectors.encoder.size}:
            raise InputError(f"The [sense] of topic {topic.name} is damaged. Learn it again.")
        else:
            from sentinel.analysis.sense import SenseMatcher

            matchers[topic.name] = SenseMatcher(sense, topic.threshold, vectors.encode)
    return matchers


def _model() -> str:
    return os.environ.get("SENTINEL_ENCODER") or DEFAULT_MODEL


@cache
def _load(model: str) -> Encoder:
    from sentinel.analysis.encoder.encoder import Encoder

    return Encoder(model)
