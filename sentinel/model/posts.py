"""Posts, their history, and the links between pages."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

IMPORTED = "|import|"


def is_imported(post_id: str) -> bool:
    """An imported row's address is somebody's claim, and is never requested."""
    return IMPORTED in post_id


@dataclass(slots=True, kw_only=True)
class Post(Record):
    """A forum post, the main text of an ordinary page, or an imported row."""

    collection = "posts"
    indexes = (
        ("site", "thread_id", "posted_at"),
        ("site", "first_seen"),
        ("site", "posted_at", "first_seen"),
        ("first_seen",),
        ("page",),
        ("site", "missing_since"),
        ("site", "content_hash"),
    )

    site: str
    url: str | None = None
    page: str | None = None
    thread_id: str | None = None
    # The ID that the forum or the imported file gives the post.
    source_id: str | None = None
    title: str | None = None
    # True for all of a thread's posts but the first, whose author wrote the title.
    reply: bool = False
    author: str | None = None
    posted_at: datetime | None = None
    text: str
    quotes: list[str] = field(default_factory=list)
    signature: str | None = None
    hidden_text: str | None = None
    headings: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    # The fields that were cut at a limit of size.
    truncated: list[str] = field(default_factory=list)
    format: str = "html"
    # The share of the page's text that is in links: 0 is content, 1 a hub.
    hub: float = 0.0
    language: str | None = None
    content_hash: str = ""
    revision: int = 1
    first_seen: datetime
    changed_at: datetime | None = None
    deleted_at: datetime | None = None
    # How many records `revisions` holds for this post.
    changes: int = 0
    # Set while the crawl checks whether a post that left its page is deleted.
    missing_since: datetime | None = None
    # The number of the lease under which it was last written.
    fence: int = 0


@dataclass(slots=True, kw_only=True)
class Revision(Record):
    """A change to a post, with the text that the post had until then."""

    collection = "revisions"
    indexes = (("post", "at"), ("site", "at"))

    site: str
    post: str
    change: Literal["edited", "deleted", "restored"]
    at: datetime
    revision: int
    text: str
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
