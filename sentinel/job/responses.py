"""Scrapy's responses as plain values."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from scrapy.http import Response, TextResponse

from sentinel.job.charsets import rightly_decoded
from sentinel.model.fetched import Fetched
from sentinel.model.record import utc_now

# Flags of a response.
RENDERED = "rendered"
SITE_NEEDS_BROWSER = "site_needs_browser"


class FetchError(Exception):
    """One page could not be had this time. The message is fit for a site's status."""


def to_fetched(response: Response) -> Fetched:
    now = utc_now()
    if isinstance(response, TextResponse):
        response = rightly_decoded(response)
    return Fetched(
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
        date=http_date(response.headers.get("Date")) or now,
        fetched_at=now,
        rendered=RENDERED in response.flags,
        site_needs_browser=SITE_NEEDS_BROWSER in response.flags,
    )


def http_date(value: bytes | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime((value or b"").decode("latin-1"))
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
