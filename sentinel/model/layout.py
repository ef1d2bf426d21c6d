"""What Sentinel learns about a forum."""

from dataclasses import dataclass, field
from typing import Literal

from sentinel.model.template import Template

Strategy = Literal["ids", "links", "bfs"]


@dataclass(slots=True, frozen=True)
class Paging:
    """How a thread's address names its later pages."""

    # The text before the number, such as `page` or `start`.
    marker: str
    # 1 for page numbers; the posts on a page for offsets.
    step: int
    # True when the first page is number 0, as it always is with offsets.
    from_zero: bool = False

    def value_after(self, number: int) -> int:
        """What stands in the address of the page that follows page `number`."""
        return number * self.step + (not self.from_zero)

    def __str__(self) -> str:
        unit = "page number" if self.step == 1 else f"offset in steps of {self.step}"
        return f"{unit} after {self.marker!r}"


@dataclass(slots=True, kw_only=True)
class Pager:
    """What the audit has seen to lead to a next page, beyond the usual words and markers."""

    paging: Paging | None = None
    labels: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class ForumStructure:
    """Patterns are addresses with placeholders, such as `/topic/{id}-{slug}/`."""

    strategy: Strategy
    # Of the learner that found it.
    version: int = 1
    # The scheme and host that the patterns belong to.
    origin: str | None = None
    pattern: str | None = None
    # A pattern that needs nothing but the ID, if the forum answers to one.
    count_pattern: str | None = None
    # The placeholder that names the board, if an ID may be unique only within one.
    id_scope: str | None = None
    paging: Paging | None = None
    listing_patterns: list[str] = field(default_factory=list)
    # The addresses of listings that share no pattern.
    lone_listings: list[str] = field(default_factory=list)
    template: Template | None = None
    # How the forum answers for a thread that does not exist.
    missing_status: int | None = None
    missing_notice: str | None = None
    # True when the pages offered to log out, so that one which does not means a lost login.
    logged_in: bool = False
    # True when the start page is one board, so that the rest may lie outside its folder.
    starts_at_board: bool = False
    # What the audit has added: patterns of threads, and the shapes of links to listings and to
    # the folded parts of a thread.
    other_patterns: list[str] = field(default_factory=list)
    listing_shapes: list[str] = field(default_factory=list)
    folds: list[str] = field(default_factory=list)
    thread_pager: Pager = field(default_factory=Pager)
    listing_pager: Pager = field(default_factory=Pager)
    # Pages that the template reads badly. While there are any, the forum is to be learnt again.
    misread: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.pattern is None:
            return f"no thread pattern; strategy {self.strategy}"
        paging = f", paged by {self.paging}" if self.paging else ""
        threads = " and ".join([self.pattern, *self.other_patterns])
        listings = " and ".join(self.listing_patterns) or "the start page"
        return f"threads at {threads}{paging}; listings at {listings}; strategy {self.strategy}"
