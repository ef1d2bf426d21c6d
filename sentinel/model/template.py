"""Where a forum's theme puts the parts of a post."""

from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo


@dataclass(slots=True, kw_only=True)
class Template:
    """CSS selectors: `post` within the page, the others within one post."""

    post: str
    body: str
    author: str | None = None
    # Where the name stands when `author` matches nothing, as in a post by a guest.
    guest: str | None = None
    date: str | None = None
    signature: str | None = None
    # Whether the forum adds signatures to the body, with no markup of their own.
    appends_signatures: bool = False
    # What the theme puts inside the body, such as a heading or buttons.
    omit: str | None = None
    # What the forum fills with random characters, which a style sheet hides.
    noise: str | None = None
    # The element and the attribute that hold a post's ID; by default the post's own `id`.
    id_holder: str | None = None
    id_attribute: str = "id"
    # Whether that only counts a thread's posts, and so may change when one is deleted.
    id_is_position: bool = False
    # How many sibling elements belong to the post too, as where its heading is a row of its own.
    rows_before: int = 0
    rows_after: int = 0
    # For posts that are marked up otherwise, as a first post often is.
    variants: list[Template] = field(default_factory=list)
    # Whether 01/02/2027 is in February.
    day_first: bool | None = None
    # Whether 26-03-14 is in 2026.
    year_first: bool = False
    # The forum's time zone: by name if it has summer time, or else in minutes east of UTC.
    zone_name: str | None = None
    utc_offset: int | None = None

    @property
    def zone(self) -> tzinfo | None:
        if self.zone_name:
            return ZoneInfo(self.zone_name)
        return None if self.utc_offset is None else timezone(timedelta(minutes=self.utc_offset))
