"""What extraction reads from a page."""

from dataclasses import dataclass, field
from datetime import datetime

from sentinel.model.media import Media
from sentinel.model.posts import TimeBasis


@dataclass(slots=True, kw_only=True)
class ExtractedPost:
    """The fields that a `Post` has too are copied to it by name."""

    # The forum's own ID without its prefix ("123" for `p123`), so that it outlives a theme.
    source_id: str | None = None
    # The fragment that leads to the post on its page.
    anchor: str | None = None
    author: str | None = None
    posted_at: datetime | None = None
    time_precision: int | None = None
    time_basis: TimeBasis | None = None
    text: str
    quotes: list[str] = field(default_factory=list)
    signature: str | None = None
    # Text that styling hides. Some forums fill it with new noise on every request.
    hidden_text: str | None = None
    links: list[str] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    truncated: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Article:
    """The content of an ordinary page."""

    title: str | None = None
    author: str | None = None
    posted_at: datetime | None = None
    text: str
    hidden_text: str | None = None
    headings: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    truncated: list[str] = field(default_factory=list)
    hub: float = 0.0
