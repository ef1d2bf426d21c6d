"""Protected works, and the places that copy them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sentinel.model.findings import Passage
from sentinel.model.record import Record

CopyState = Literal["live", "removed", "back"]


@dataclass(slots=True, kw_only=True)
class Work(Record):
    """A protected text. Its `id` is its name, which its findings have as their `topic`."""

    collection = "works"

    added_at: datetime
    # When a search of the web for it last ran to its end.
    searched_at: datetime | None = None
    characters: int
    sketch: bytes
    text: str


@dataclass(slots=True, kw_only=True)
class Edition(Record):
    """The one record that changes with the works, so that running crawls reload their index."""

    collection = "work_edition"

    id: str = "works"
    token: str


@dataclass(slots=True, kw_only=True)
class Comparison:
    # EPCI's measure: the longest common subsequence of chunks, as a share of the work's.
    similarity: float
    # The share of the work that is in the passages, in whatever order.
    coverage: float
    copied: bool
    passages: list[Passage]


@dataclass(slots=True, kw_only=True)
class Copy(Record):
    """Whether a copy is still up. It has its first finding's `id`, and outlives edits."""

    collection = "copies"
    indexes = (("post",), ("page_url",), ("work", "-similarity"))

    work: str
    site: str
    post: str
    url: str | None
    # The `url` without its fragment.
    page_url: str | None
    similarity: float
    coverage: float
    state: CopyState = "live"
    found_at: datetime
    checked_at: datetime
    # The post's `changes` at that time.
    post_changes: int = 0
    # The `key` of the image or attachment that holds the copy, if the post's text does not.
    file_key: str | None = None
