"""Sites: what the operator asked for, what was learnt, and how the crawl fares."""

from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta

from sentinel.model.answers import Answer, Replacement
from sentinel.model.layout import ForumStructure
from sentinel.model.record import Record

SiteKind = Literal["forum", "site"]
Health = Literal[
    "new",
    "ok",
    "incomplete",
    "outage",
    "blocked",
    "login",
    "redesign",
    "browser",
    "stalled",
    "error",
]
DEFAULT_BUDGET = 5000
Positive = Annotated[int, Meta(gt=0, le=10**9)]


@dataclass(slots=True, kw_only=True)
class SiteOptions:
    """Settings that stay with a site until they are given again."""

    topics: list[str] = field(default_factory=list)
    strategy: Literal["auto", "ids", "links", "bfs"] = "auto"
    render: Literal["auto", "always", "never"] = "auto"
    # Whether images and attachments are only named, or fetched and read too.
    media: Literal["list", "read"] = "list"
    # The hosts whose short links are resolved.
    shorteners: list[str] = field(default_factory=list)
    max_age: timedelta | None = None
    # Pages of one thread or listing.
    max_pages: Positive = 2000
    # Pages of the whole site, fetched or waiting.
    max_size: Positive = 1_000_000
    # The monitor's requests a day.
    budget: Annotated[int, Meta(ge=24, le=10**9)] = DEFAULT_BUDGET
    # The monitor revisits every page within this time.
    sweep: timedelta = timedelta(days=30)
    timezone: str | None = None
    pattern: str | None = None
    post_selector: str | None = None
    body_selector: str | None = None
    author_selector: str | None = None
    date_selector: str | None = None
    signature_selector: str | None = None

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @property
    def selectors(self) -> dict[str, str]:
        """The selectors that are set, by the names of a template's fields."""
        parts = ("post", "body", "author", "date", "signature")
        return {part: css for part in parts if (css := getattr(self, f"{part}_selector"))}


@dataclass(slots=True, kw_only=True)
class Progress:
    """The crawl's own notes. Losing the latest ones costs a few requests, and no data."""

    highest_id: int = 0
    # The ID from which the first crawl goes down through the threads.
    newest_id: int = 0
    probed_at: datetime | None = None
    # For each kind of address, how many pages in a row had nothing new.
    barren: dict[str, int] = field(default_factory=dict)
    # The summed weights in the urgent queue: of threads (content), and of all other pages.
    signal_weight: float = 0.0
    content_weight: float = 0.0
    # The time up to which the request budget is spent.
    spent_until: datetime | None = None
    # When the monitor made its first request; the day after it has a head start.
    first_spent: datetime | None = None
    # How much the urgent queue's intervals are lengthened, to leave room for other requests.
    stretch: float = 1.0
    # False once the server has called a changed page unmodified.
    honest_validators: bool = True
    # True once the forum has been learnt again, and once its addresses have changed.
    relearnt: bool = False
    moved: bool = False
    # The options that the layout was learnt under, and that the last whole pass obeyed.
    learnt_with: str = ""
    bounds: str = ""
    # Seconds from a post to its fetch: a moving mean.
    delay: float | None = None
    # How an ordinary site answers for an address that does not exist.
    not_found: Answer | None = None
    # The notices that have stood in for its pages, and the latest texts that may turn out to.
    walls: list[Answer] = field(default_factory=list)
    replacements: list[Replacement] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteConfig:
    """What a request carries of its site."""

    id: str
    url: str
    options: SiteOptions
    hosts: tuple[str, ...]
    rendered: bool = False


@dataclass(slots=True, kw_only=True)
class Site(Record):
    """Its `id` is its host and base path, as in `example.org/forum`.

    In a crawl it belongs to the store's thread. Others get its `config` or a `snapshot`.
    """

    collection = "sites"
    indexes = (("watch", "next_visit"),)

    url: str
    kind: SiteKind
    options: SiteOptions = field(default_factory=SiteOptions)
    # None for a site that is crawled only on demand.
    watch: Literal["on", "paused"] | None = None
    watched_at: datetime | None = None
    # The hosts that the site's requests may go to, as in a URL: lower case, with any port.
    hosts: list[str] = field(default_factory=list)
    # True once the site has been found to need a browser.
    rendered: bool = False
    layout: ForumStructure | None = None
    progress: Progress = field(default_factory=Progress)
    health: Health = "new"
    health_detail: str | None = None
    health_since: datetime | None = None
    # The latest page that failed or met a limit.
    last_problem: str | None = None
    added_at: datetime
    # When the first crawl was complete.
    crawled_at: datetime | None = None
    last_success: datetime | None = None
    next_visit: datetime | None = None
    # Totals of requests by outcome, and of changes by kind.
    counts: dict[str, int] = field(default_factory=dict)
    # The lease: who may crawl the site, until when, and how many have held it.
    worker: str | None = None
    leased_until: datetime | None = None
    fence: int = 0

    @property
    def config(self) -> SiteConfig:
        return SiteConfig(
            id=self.id,
            url=self.url,
            options=self.options,
            hosts=tuple(self.hosts),
            rendered=self.rendered,
        )

    def snapshot(self) -> Site:
        """A copy to read pages by, which the crawl's progress leaves as it is."""
        return replace(
            self, hosts=[*self.hosts], layout=copy(self.layout), progress=copy(self.progress)
        )


def site_host(site_id: str) -> str:
    return site_id.partition("/")[0]
