"""The independent ways in which one forum differs from another."""

from dataclasses import dataclass

from tests.support.forums.languages import ENGLISH, ISO_DATES, Dates, Language
from tests.support.forums.layouts import DIVS, Layout
from tests.support.forums.schemes import SAME_PARAMETER, Scheme


@dataclass(frozen=True)
class Form:
    scheme: Scheme = SAME_PARAMETER
    layout: Layout = DIVS
    language: Language = ENGLISH
    dates: Dates = ISO_DATES
    encoding: str = "utf-8"
    base: str = "/"
    first_id: int = 1
    # The largest step from one thread's ID to the next.
    id_step: int = 1
    posts_per_page: int = 10
    threads_per_page: int = 10
    newest_first: bool = False
    # The statuses of a missing and of a members-only thread; 302 leads to the front page.
    missing: int = 404
    forbidden: int = 403
    # What a page past the end shows: "last", "first", "empty" or "missing".
    past_end: str = "last"
    # False leaves only the links to the next and the previous page.
    page_numbers: bool = True
    # The parameter that carries a session ID in the links of visitors without a cookie.
    session: str | None = None
    # How the front page names a board's latest post: "title", "permalink" (cut short) or "none".
    latest: str = "title"
    # Whether every page has a long menu, and the front page a list of members.
    clutter: bool = False
    adverts: bool = False
    calendar: bool = False
    # Links to other threads below each thread.
    related: bool = False
    feed: bool = False
    sitemap: bool = False
    javascript: bool = False
    # Whether every page needs a login.
    login: bool = False
