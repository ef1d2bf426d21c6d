"""The item that a response becomes, and that the pipelines annotate."""

from dataclasses import dataclass, field
from datetime import datetime

from sentinel.errors import SiteTrouble
from sentinel.model.answers import Answer
from sentinel.model.audit import Lead
from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding
from sentinel.model.pages import Page, PageKind, PendingChange, Status
from sentinel.model.posts import Post, Revision


@dataclass(slots=True, frozen=True)
class Anchor:
    """A link as a page shows it."""

    url: str
    text: str
    # Names the link's place in the markup; the titles of a listing's rows share one.
    place: str = ""
    rel: str = ""
    # True when it leads into a page, as a link to a post does.
    has_fragment: bool = False


@dataclass(slots=True, kw_only=True)
class Outlink:
    """A page that a listing, feed or ordinary page leads to."""

    kind: PageKind
    series: str
    url: str
    title: str | None = None
    # A hash of the details that change when the page does; None if there are none.
    mark: str | None = None
    # The counters in its row, from the row's end.
    counts: list[int] = field(default_factory=list)
    active_at: datetime | None = None
    # True when `active_at` comes from words such as "3 hours ago".
    relative: bool = False


@dataclass(slots=True, kw_only=True)
class Changes:
    """How a page's posts differ from the stored ones."""

    new: list[Post] = field(default_factory=list)
    # Edited, restored, moved to another page, or with another title or signature.
    altered: list[Post] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)
    # The IDs of posts that two fetches in a row have not found on their page.
    vanished: list[str] = field(default_factory=list)
    doubts: dict[str, PendingChange] = field(default_factory=dict)
    # True when the page should be fetched again at once, to settle a doubt.
    confirm: bool = False
    # True while another text stands in the page's place, and may be a wall.
    held: bool = False
    # What a wall or a misreading left in the store: revisions, posts, and pages to read again.
    withdrawn: list[str] = field(default_factory=list)
    discarded: list[Post] = field(default_factory=list)
    walled: set[str] = field(default_factory=set)

    @property
    def posts(self) -> list[Post]:
        return self.new + self.altered


@dataclass(slots=True, kw_only=True)
class Visit:
    page: Page
    url: str
    at: datetime
    status: Status
    detail: str | None = None
    # Set when the failure may be the whole site's.
    trouble: SiteTrouble | None = None
    # True when a limit kept Sentinel from reading on.
    limited: bool = False
    crashed: bool = False
    fetched: Fetched | None = None
    title: str | None = None
    content_hash: str | None = None
    posts: list[Post] = field(default_factory=list)
    entries: list[Outlink] = field(default_factory=list)
    next_url: str | None = None
    after_next_url: str | None = None
    # Of a thread at `max_pages`: the number and address of the furthest page that it links to.
    last_page: tuple[int, str] | None = None
    folds: list[str] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    # On a lead's page: the content hashes of its posts, and the known thread that it is a view of.
    sighted: list[str] = field(default_factory=list)
    shows_thread: str | None = None
    counts_down: bool = False
    newest_first: bool = False
    # Its text, if other pages may give the same: a notice, or an ordinary page's.
    answer: Answer | None = None
    # The headers for the next conditional request; None when the server said "not modified".
    validators: dict[str, str] | None = field(default_factory=dict)
    # The hashes of an ordinary page's lines, by which endless spaces of pages are noticed.
    lines: set[int] = field(default_factory=set)
    changes: Changes = field(default_factory=Changes)
    findings: list[Finding] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Visit {self.status} {self.url}: {len(self.posts)} posts>"
