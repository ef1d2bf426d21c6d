"""The addresses that feeds, sitemaps and robots.txt announce."""

import re
import zlib
from dataclasses import dataclass
from urllib.parse import urljoin

from lxml import etree

from sentinel.errors import InputError

# The sitemap protocol's own limits.
MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 1024 * 1024
SITEMAP_LINE = re.compile(rb"^sitemap:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
STAMPS = {"lastmod", "updated", "pubDate", "date", "published"}


@dataclass(slots=True)
class Announcement:
    url: str
    # When the source says that the page last changed, as it wrote it.
    stamp: str | None = None
    is_sitemap: bool = False


def read_announcements(url: str, body: bytes) -> list[Announcement]:
    """Read RSS, Atom, a sitemap, a sitemap index or robots.txt; anything else announces nothing."""
    body = _unzip(body).lstrip()
    found = [
        Announcement(address.decode(errors="replace"), is_sitemap=True)
        for address in SITEMAP_LINE.findall(body)
    ]
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    if not found and body and (root := etree.fromstring(body, parser)) is not None:
        for item in root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
            fields = [(etree.QName(child).localname, child) for child in item.iterchildren("{*}*")]
            links = (
                child.get("href") or child.text
                for name, child in fields
                if name in {"loc", "link"} and child.get("rel", "alternate") == "alternate"
            )
            stamp = " ".join(child.text or "" for name, child in fields if name in STAMPS)
            if link := next(filter(None, links), None):
                is_sitemap = etree.QName(item).localname == "sitemap"
                found.append(Announcement(link.strip(), stamp or None, is_sitemap))
    for announcement in found[:MAX_ENTRIES]:
        announcement.url = urljoin(url, announcement.url)
    return found[:MAX_ENTRIES]


def _unzip(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    unzipper = zlib.decompressobj(wbits=31)
    try:
        plain = unzipper.decompress(body, MAX_BYTES)
    except zlib.error as error:
        raise InputError(f"the sitemap is damaged: {error}") from error
    if unzipper.unconsumed_tail:
        raise InputError(f"the sitemap is larger than {MAX_BYTES >> 20} MB")
    return plain
