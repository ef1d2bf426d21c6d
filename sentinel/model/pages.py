"""Pages. They are also the crawl's frontier: a page with a `priority` waits to be fetched."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

# A probe is a test, and is forgotten once it is answered: of an address that cannot exist, or of
# a link that the audit wants to know about.
PageKind = Literal["listing", "thread", "page", "feed", "probe"]
Status = Literal["new", "present", "missing", "forbidden", "failed", "skipped"]


@dataclass(slots=True)
class PendingChange:
    """A post's edit or absence that one fetch has shown, and that another must confirm."""

    evidence: list[str]
    since: datetime


@dataclass(slots=True, kw_only=True)
class Page(Record):
    collection = "pages"
    indexes = (
        ("site", "-priority"),
        ("site", "queue", "next_visit"),
        ("site", "series", "number"),
        ("site", "kind", "status"),
        ("site", "content_hash"),
        ("site", "listed_on"),
    )

    site: str
    url: str
    kind: PageKind
    # What this is one numbered page of: a thread's ID, or the address of a listing or page.
    series: str
    # 0 for a fold: a part of a thread that a link such as "show earlier comments" leads to.
    number: int = 1
    # True in a listing that opens on its last page, so that "previous" leads onward.
    counts_down: bool = False
    # The address of a listing's next page, as the page before gave it, in case this one is broken.
    beyond: str | None = None
    # True in a thread that shows its latest post first.
    newest_first: bool = False
    # Links away from the start page.
    depth: int = 0
    status: Status = "new"
    # Why the status is not "present".
    detail: str | None = None
    title: str | None = None
    content_hash: str | None = None
    # How many posts it showed, and the digest of the extractor, template and zone that read them.
    posts: int = 0
    reading: str | None = None
    # The key of its text, if other pages may give the same: a notice, or an ordinary page's.
    answer: str | None = None
    # The highest is fetched first.
    priority: int | None = None
    queue: Literal["urgent", "sweep"] | None = None
    next_visit: datetime | None = None
    # The page's claim on the urgent queue's requests.
    weight: float = 0.0
    # The highest score among its findings.
    sensitivity: float = 0.0
    # Changes seen and days watched, both fading with time; their ratio is the change rate.
    recent_changes: float = 0.0
    recent_days: float = 0.0
    visits: int = 0
    fetched_at: datetime | None = None
    changed_at: datetime | None = None
    # How each listing or feed last described the page; a new description signals a change.
    marks: dict[str, str] = field(default_factory=dict)
    # The counters in its row of each listing, from the row's end.
    counts: dict[str, list[int]] = field(default_factory=dict)
    # The page of a listing that last named the thread.
    listed_on: str | None = None
    # The time of its latest post, according to the last such description.
    announced_at: datetime | None = None
    # True when another page can be trusted to signal this one's changes.
    signalled: bool = False
    validators: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, PendingChange] = field(default_factory=dict)
    # The number of the lease under which it was last written.
    fence: int = 0

    @property
    def is_fold(self) -> bool:
        return self.number == 0


def holds_posts(page: Page) -> bool:
    """False for listings and feeds, which only signal what other pages hold."""
    return page.kind in {"thread", "page"}


def thread_number(series: str) -> str:
    """The ID as the forum writes it; where each board counts for itself, a series is `board/ID`."""
    return series.rpartition("/")[2]


def page_id(site: str, kind: PageKind, series: str, number: int = 1) -> str:
    return f"{site}|{kind}|{series}|{number}"
