"""Sites: what the operator asked for, what was learnt, and how the crawl fares."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

Strategy = Literal["ids", "links", "bfs"]
Health = Literal["new", "ok", "outage", "blocked", "login", "redesign", "browser", "stalled"]


@dataclass(slots=True, kw_only=True)
class SiteOptions:
    render: Literal["auto", "always", "never"] = "auto"


@dataclass(slots=True, kw_only=True)
class Site(Record):
    """Its `id` is its host and base path, as in `example.org/forum`."""

    collection = "sites"

    url: str
    kind: Literal["forum", "site"]
    options: SiteOptions = field(default_factory=SiteOptions)
    # The hosts that the site's requests may go to, as in a URL: lower case, with any port.
    hosts: list[str] = field(default_factory=list)
    # True once the site has been found to need a browser.
    rendered: bool = False
    health: Health = "new"
    added_at: datetime
    last_success: datetime | None = None
