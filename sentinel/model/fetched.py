"""A response, as the layers that know nothing of Scrapy see it."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True, kw_only=True)
class Fetched:
    # After redirects.
    url: str
    status: int
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    # The decoded body; None when it is not text.
    text: str | None = None
    encoding: str = "utf-8"
    # The server's own clock, which relative dates count from.
    date: datetime
    fetched_at: datetime
    # True when the body is what a browser made of the page, and not what the site sent.
    rendered: bool = False
    # True once the whole site has turned out to need a browser.
    site_needs_browser: bool = False

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)
