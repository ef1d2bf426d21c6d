"""What the sentence encoder has made of stored posts."""

from dataclasses import dataclass

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class TextVector(Record):
    """Its `id` is the model's fingerprint and the text's hash, so copies of a text share one."""

    collection = "vectors"
    indexes = (("text_hash",),)

    text_hash: str
    # Little-endian floats of 16 bits.
    data: bytes


@dataclass(slots=True, kw_only=True)
class EncodedPost(Record):
    """Says that the post of this `id` has been encoded, and scored with its vector."""

    collection = "encoded_posts"
    indexes = (("text_hash",),)

    text_hash: str
    # The model's fingerprint, and the post's hash at the time.
    encoder: str
    content_hash: str
