"""The pages that feeds, sitemaps and plain links announce."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from sentinel.extract.feeds import MAX_ENTRIES, Announcement, read_announcements
from sentinel.model.fetched import Fetched
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Outlink, Visit
from sentinel.services.parsing import outcomes
from sentinel.services.parsing.listings import thread_finder
from sentinel.services.parsing.outcomes import Outcome
from sentinel.strategy.urls import (
    MAX_URL_LENGTH,
    base_path,
    clean_url,
    host_of,
    is_action,
    is_alias,
    is_media,
    local_part,
    page_key,
)

DOCUMENT_NAME = re.compile(r"[^/?]+\.(?:pdf|docx|xlsx|pptx)$", re.IGNORECASE)


def reads_documents(site: Site) -> bool:
    """Whether a PDF or office file counts as one of the site's pages."""
    return site.kind == "site" and site.options.media == "read"


def page_entry(site: Site, url: str, title: str | None = None) -> Outlink | None:
    """The entry for a link that stays within the site and only reads."""
    inside = host_of(url) in site.hosts and re.match(
        rf"{re.escape(base_path(site.url))}(?:[/?]|$)", local_part(url)
    )
    if not inside or (site.kind == "forum" and is_alias(url)):
        return None
    # A document's name, such as report.pdf, is no command.
    address = DOCUMENT_NAME.sub("", url) if reads_documents(site) else url
    if is_media(address) or is_action(address):
        return None
    return Outlink(kind="page", series=page_key(url), url=url, title=title)


def feed_entries(site: Site, urls: Sequence[str]) -> list[Outlink]:
    own = (url for url in map(clean_url, urls) if host_of(url) in site.hosts)
    return [Outlink(kind="feed", series=url, url=url) for url in own]


def read_feed(site: Site, visit: Visit, fetched: Fetched) -> Outcome | None:
    layout = site.layout
    identify = thread_finder(layout) if layout and layout.pattern else None
    found: dict[str, Outlink] = {}

    def entry_for(item: Announcement) -> Outlink | None:
        url = clean_url(item.url)
        if len(url) > MAX_URL_LENGTH or host_of(url) not in site.hosts:
            return None
        if item.is_sitemap:
            return Outlink(kind="feed", series=url, url=url)
        if identify:
            named = identify(url)
            return Outlink(kind="thread", series=named[0], url=named[1]) if named else None
        return page_entry(site, url)

    announced = read_announcements(fetched.url, fetched.body)
    for item in islice(announced, MAX_ENTRIES):
        entry = None
        with suppress(ValueError):  # One bad address must not lose the others.
            entry = entry_for(item)
        if entry:
            # A feed of posts may name one thread several times.
            entry = found.setdefault(entry.series, entry)
            entry.mark = entry.mark or (item.stamp and digest(item.stamp))
    if next(announced, None):
        visit.detail = f"only its first {MAX_ENTRIES:,} addresses were read"
    visit.entries = list(found.values())
    visit.content_hash = digest(*sorted(found))
    return None if found else outcomes.missing("it announces nothing")
