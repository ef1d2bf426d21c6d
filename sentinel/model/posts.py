"""Posts, their history, and the links between pages."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Literal

from sentinel.model.media import Media
from sentinel.model.record import Record
from sentinel.model.signs import Sign

IMPORTED = "|import|"


def is_imported(post_id: str) -> bool:
    """An imported row's address is somebody's claim, and is never requested."""
    return IMPORTED in post_id


# What a field is to the change check. One that names no part is metadata: corrected in silence.
# A change to what the author wrote is an edit.
_AUTHORED = {"part": "authored"}
# It follows from the text, and is replaced with it.
_DERIVED = {"part": "derived"}
# The first reading is kept while the page is read by the same rules.
_TIMING = {"part": "timing"}
# Sentinel's own notes, which no reading of a page replaces.
_BOOKKEEPING = {"part": "bookkeeping"}

# Whether the page stated the time's zone, the site's zone is known, UTC was assumed, or the page
# gave an age such as "3 days ago".
TimeBasis = Literal["stated", "site_zone", "assumed_utc", "relative"]


@dataclass(slots=True, kw_only=True)
class Post(Record):
    """A forum post, the main text of an ordinary page, or an imported row."""

    collection = "posts"
    indexes = (
        ("site", "thread_id", "posted_at"),
        ("site", "first_seen"),
        ("site", "posted_at", "first_seen"),
        ("site", "author", "posted_at"),
        ("first_seen",),
        ("page",),
        ("site", "missing_since"),
        ("site", "content_hash"),
    )

    site: str = field(metadata=_BOOKKEEPING)
    url: str | None = None
    page: str | None = None
    thread_id: str | None = field(default=None, metadata=_DERIVED)
    # The ID that the forum or the imported file gives the post.
    source_id: str | None = None
    title: str | None = field(default=None, metadata=_AUTHORED)
    # True for all of a thread's posts but the first, whose author wrote the title.
    reply: bool = False
    author: str | None = None
    posted_at: datetime | None = field(default=None, metadata=_TIMING)
    # The unit of `posted_at`, in seconds.
    time_precision: int | None = field(default=None, metadata=_TIMING)
    time_basis: TimeBasis | None = field(default=None, metadata=_TIMING)
    text: str = field(metadata=_AUTHORED)
    quotes: list[str] = field(default_factory=list, metadata=_AUTHORED)
    signature: str | None = None
    hidden_text: str | None = field(default=None, metadata=_AUTHORED)
    headings: list[str] = field(default_factory=list, metadata=_DERIVED)
    anchors: list[str] = field(default_factory=list, metadata=_DERIVED)
    links: list[str] = field(default_factory=list, metadata=_AUTHORED)
    # Its images and attachments.
    media: list[Media] = field(default_factory=list)
    # Where those of its links lead that a shortener was asked about.
    short_links: dict[str, str] = field(default_factory=dict, metadata=_DERIVED)
    # The fields that were cut at a limit of size.
    truncated: list[str] = field(default_factory=list)
    format: str = "html"
    # The share of the page's text that is in links: 0 is content, 1 a hub.
    hub: float = field(default=0.0, metadata=_DERIVED)
    language: str | None = field(default=None, metadata=_DERIVED)
    # What the other posts said about it when it was stored, such as that they have its text.
    signs: list[Sign] = field(default_factory=list, metadata=_DERIVED)
    content_hash: str = field(default="", metadata=_DERIVED)
    revision: int = field(default=1, metadata=_BOOKKEEPING)
    first_seen: datetime = field(metadata=_BOOKKEEPING)
    changed_at: datetime | None = field(default=None, metadata=_BOOKKEEPING)
    deleted_at: datetime | None = field(default=None, metadata=_BOOKKEEPING)
    # How many records `revisions` holds for this post.
    changes: int = field(default=0, metadata=_BOOKKEEPING)
    # Set while the crawl checks whether a post that left its page is deleted.
    missing_since: datetime | None = field(default=None, metadata=_DERIVED)
    # The number of the lease under which it was last written.
    fence: int = field(default=0, metadata=_DERIVED)


def _fields_of(part: str | None) -> tuple[str, ...]:
    return tuple(f.name for f in fields(Post) if f.metadata.get("part") == part and f.name != "id")


AUTHORED = _fields_of("authored")
METADATA = _fields_of(None)
TIMING = _fields_of("timing")
BOOKKEEPING = _fields_of("bookkeeping")


@dataclass(slots=True, kw_only=True)
class Revision(Record):
    """A change to a post, with what its author had written until then."""

    collection = "revisions"
    indexes = (("post", "at"), ("site", "at"), ("change", "at"))

    site: str
    post: str
    change: Literal["edited", "deleted", "restored"]
    at: datetime
    revision: int
    text: str
    title: str | None = None
    quotes: list[str] = field(default_factory=list)
    hidden_text: str | None = None
    links: list[str] = field(default_factory=list)
    content_hash: str


@dataclass(slots=True, kw_only=True)
class Link(Record):
    """A link in a post or in a page's main text."""

    collection = "links"
    indexes = (
        ("post",),
        ("source",),
        ("target",),
        ("site", "target_host"),
        ("target_host", "site"),
    )

    site: str
    post: str
    source: str
    target: str
    target_host: str
