"""Where a forum's theme puts the parts of a post."""

from dataclasses import dataclass


@dataclass(slots=True, kw_only=True)
class Template:
    """CSS selectors: `post` within the page, the others within one post."""

    post: str
    body: str
    author: str | None = None
    date: str | None = None
    signature: str | None = None
