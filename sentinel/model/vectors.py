"""What the sentence encoder has made of stored posts."""

from dataclasses import dataclass

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class TextVector(Record):
    """Its `id` is a hash of the model and the text, so copies of a text share one."""

    collection = "vectors"

    # Little-endian floats of 16 bits.
    data: bytes


@dataclass(slots=True, kw_only=True)
class EncodedPost(Record):
    """Says that the post of this `id` has been encoded, and scored with its vector."""

    collection = "encoded_posts"
    indexes = (("vector",),)

    vector: str
