"""Scrapy's responses as plain values."""

from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from scrapy.http import Response, TextResponse

from sentinel.job.charsets import rightly_decoded
from sentinel.model.fetched import Fetched
from sentinel.model.record import utc_now

# Flags of a response.
RENDERED = "rendered"
SITE_NEEDS_BROWSER = "site_needs_browser"


def to_fetched(response: Response) -> Fetched:
    now = utc_now()
    if isinstance(response, TextResponse):
        response = rightly_decoded(response)
    fetched = Fetched(
        url=response.url,
        status=response.status,
        headers=[
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
        ],
        body=response.body,
        text=response.text if isinstance(response, TextResponse) else None,
        encoding=response.encoding if isinstance(response, TextResponse) else "utf-8",
        date=now,
        fetched_at=now,
        rendered=RENDERED in response.flags,
        site_needs_browser=SITE_NEEDS_BROWSER in response.flags,
    )
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(fetched.header("Date") or "")
        fetched.date = date if date.tzinfo else date.replace(tzinfo=UTC)
    return fetched
