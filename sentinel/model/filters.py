"""What narrows a search or an export."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sentinel.errors import InputError
from sentinel.model.posts import Post


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """All that are given must hold."""

    site: str | None = None
    # The post has a finding for this topic or protected work.
    topic: str | None = None
    language: str | None = None
    author: str | None = None
    since: datetime | None = None
    # The first moment that is left out.
    until: datetime | None = None

    def admits(self, post: Post) -> bool:
        """Whether the post passes all but `topic`, which only its findings can tell."""
        moment = post_date(post)
        return (
            self.site in (None, post.site)
            and self.language in (None, post.language)
            and (self.author is None or self.author.casefold() == (post.author or "").casefold())
            and (self.since is None or moment >= self.since)
            and (self.until is None or moment < self.until)
        )


def post_date(post: Post) -> datetime:
    """When the post was written or, if it does not say, first seen."""
    return post.posted_at or post.first_seen


def parse_filters(
    site: str | None = None,
    topic: str | None = None,
    language: str | None = None,
    author: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Filters:
    """Filters from typed values; an empty one is no filter. A day as `until` is included."""
    filters = Filters(
        site=_trimmed(site),
        topic=_trimmed(topic),
        language=_trimmed(language and language.lower()),
        author=_trimmed(author),
        since=parse_moment(since) if since else None,
        until=parse_moment(until, day_end=True) if until else None,
    )
    if filters.since and filters.until and filters.since >= filters.until:
        raise InputError(f"The period from {since} until {until} is empty")
    return filters


def _trimmed(text: str | None) -> str | None:
    return (text or "").strip() or None


def parse_moment(text: str, *, day_end: bool = False) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        if day_end and len(text) <= len("2026-01-31"):
            moment += timedelta(days=1)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{text!r} is not a date like 2026-01-31 or 2026-01-31T08:00") from error
