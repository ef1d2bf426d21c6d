"""Filters as words in the text index, so that one query serves both text and filters."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from sentinel.model.filters import Filters, post_date
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.text.searchable import index_terms, needle, needle_terms

# A date is filed under its day and under longer blocks of days, so a few labels cover any period.
BLOCK_DAYS = (4096, 256, 16, 1)
LAST_DAY = 65535


def post_labels(post: Post, topics: Iterable[str], folded_headlines: str) -> list[str]:
    day = _day(post_date(post))
    return [
        *_named(post.site, post.language, post.author),
        *(_label("topic", topic) for topic in topics),
        *(_block(day, size) for size in BLOCK_DAYS),
        *(f"†{term}" for term in dict.fromkeys(index_terms(folded_headlines))),
    ]


def in_headline(wanted: str) -> str:
    """A needle for the posts whose title, headings or anchors may have `wanted`."""
    return needle([f"†{max(needle_terms(wanted), key=len)}"])


def filter_condition(filters: Filters) -> list[list[str]]:
    """What the index can check of the filters: all but the time of day."""
    clauses = [[label] for label in _named(filters.site, filters.language, filters.author)]
    if filters.topic:
        clauses.append([_label("topic", filters.topic)])
    if filters.since or filters.until:
        first = _day(filters.since) if filters.since else 0
        clauses.append(
            _period(first, max(first, _day(filters.until)) if filters.until else LAST_DAY)
        )
    return [[needle([label]) for label in labels] for labels in clauses]


def _named(site: str | None, language: str | None, author: str | None) -> list[str]:
    values = {"site": site, "language": language, "author": author and author.casefold()}
    return [_label(kind, value) for kind, value in values.items() if value]


@lru_cache(maxsize=1024)
def _label(kind: str, value: str) -> str:
    return f"§{digest(kind, value)}"


def _day(moment: datetime) -> int:
    return min(max(int(moment.timestamp() // 86400), 0), LAST_DAY)


def _block(day: int, size: int) -> str:
    return f"§{size}d{day // size}"


def _period(first: int, last: int) -> list[str]:
    labels = []
    while first <= last:
        size = next(size for size in BLOCK_DAYS if first % size == 0 and first + size - 1 <= last)
        labels.append(_block(first, size))
        first += size
    return labels
