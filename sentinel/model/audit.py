"""What a crawl finds when it tests what it has learnt of a forum."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

# What a link leads to that the store lacks: threads, the posts of a thread at an unknown kind of
# address, or more of the thread or listing that it stands in.
type Gain = Literal["listing", "thread", "pager", "fold"]


@dataclass(slots=True, kw_only=True)
class Lead(Record):
    """A link that the forum's structure does not explain, kept to be fetched once as a test."""

    collection = "leads"
    indexes = (("site", "shape"),)

    site: str
    # What it has in common with the links that would lead to the same kind of page.
    shape: str
    url: str
    label: str
    # The page that it stands on, with that page's address and, in a thread, its ID.
    source: str
    source_url: str
    thread_id: str | None = None
    # The leads that led here, if the source is itself no more than a lead.
    trail: list[str] = field(default_factory=list)
    # Other links of its shape on that page.
    siblings: list[str] = field(default_factory=list)
    # True if it may be the next page, as its source has no other.
    at_end: bool = False
    # False for a link to one post, whose address would be no thread's.
    is_title: bool = False
    # The posts on the source page. A full page is the likeliest to go on.
    weight: int = 0
    tried_at: datetime | None = None
    gain: Gain | None = None
    # The content hashes of the posts that it showed and the store lacked.
    lacking: list[str] = field(default_factory=list)
    # The pages that it named, and no known listing did.
    unlisted: list[str] = field(default_factory=list)
    # True once its gain has been acted on, or has proved to be out of reach.
    settled: bool = False


@dataclass(slots=True, kw_only=True)
class Survey(Record):
    """How far a forum is stored, and how well. Its `id` is the site's."""

    collection = "surveys"

    at: datetime
    # The share of posts that are stored, of the threads whose listings count them.
    coverage: float | None = None
    # The evidence that posts are missing or misread, each with its remedy.
    problems: list[str] = field(default_factory=list)
    # Pages that were read badly, which the next learning is to take into account.
    misread: list[str] = field(default_factory=list)
    # True if listings do not show every new post, as with comments on answers.
    has_silent_posts: bool = False
    relearnt_at: datetime | None = None
