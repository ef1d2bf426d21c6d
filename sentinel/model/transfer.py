"""The mark that `sentinel store copy` keeps in its target until the copy is whole."""

from dataclasses import dataclass
from datetime import datetime

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Transfer(Record):
    """Its `id` is a digest of the source's location."""

    collection = "transfers"

    # Posts first seen up to this time are in the target's search index.
    indexed_until: datetime | None = None
