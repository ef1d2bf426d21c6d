"""The addresses that feeds, sitemaps and robots.txt announce."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

import msgspec
from lxml import etree
from w3lib.encoding import html_to_unicode

from sentinel.errors import InputError

# The sitemap protocol's own limits.
MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 1024 * 1024
# A parsed tag takes far more memory than its bytes.
MAX_TAGS = 40 * MAX_ENTRIES
# Scripts print warnings ahead of the root.
ROOT = re.compile(r"<(?:\w{1,20}:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
# The parser would drop it with the name that follows, which makes another address.
BARE_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#|(?:amp|lt|gt|quot|apos);)", re.DOTALL
)
LINE = re.compile(
    r"(?<![^\r\n])[ \t]*+(?:site-?map[ \t]*:[ \t]*(?P<sitemap>[^\s#]+)|(?P<page>https?://\S+))",
    re.IGNORECASE,
)
STAMPS = {"lastmod", "updated", "modified", "pubDate", "date", "published"}
ALTERNATE = {"alternate", "http://www.iana.org/assignments/relation/alternate"}


@dataclass(slots=True)
class Announcement:
    url: str
    # When the source says that the page last changed, as it wrote it.
    stamp: str | None = None
    is_sitemap: bool = False


@dataclass
class _JsonItem:
    url: str | None = None
    date_modified: str | None = None
    date_published: str | None = None


@dataclass
class _JsonFeed:
    items: list[_JsonItem]


def read_announcements(url: str, body: bytes) -> Iterator[Announcement]:
    """Read RSS, Atom, JSON Feed, a sitemap in XML or text, a sitemap index or robots.txt.

    Anything else announces nothing. A malformed address is left out.
    """
    text = html_to_unicode(None, _unzip(body))[1].lstrip()
    if text.startswith("{"):
        found = _from_json(text)
    elif root := ROOT.search(text):
        found = _from_xml(text[root.start() :])
    else:
        found = _from_lines("" if text.startswith("<") and "<html" in text.lower() else text)
    for announcement in found:
        if address := _joined(url, announcement.url):
            announcement.url = address
            yield announcement


def _from_lines(text: str) -> Iterator[Announcement]:
    for line in LINE.finditer(text):
        yield Announcement(line["sitemap"] or line["page"], is_sitemap=bool(line["sitemap"]))


def _from_json(text: str) -> Iterator[Announcement]:
    with suppress(msgspec.DecodeError, RecursionError):
        for item in msgspec.json.decode(text, type=_JsonFeed).items:
            yield Announcement(item.url or "", item.date_modified or item.date_published)


def _from_xml(text: str) -> Iterator[Announcement]:
    if text.count("<") + text.count("&") > MAX_TAGS:
        raise InputError(f"the sitemap has more than {MAX_TAGS:,} tags and entities")
    mended = BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(mended.encode(), parser)
    if root is None:
        return
    for item in root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        stamps = (field.text or "" for field in item.iterchildren("{*}*") if _name(field) in STAMPS)
        if address := next(filter(None, _addresses(item)), None):
            yield Announcement(address, " ".join(stamps) or None, _name(item) == "sitemap")


def _addresses(item: etree._Element) -> Iterator[str | None]:
    """What may be an item's address, the best first."""
    for location in item.iterchildren("{*}loc"):
        yield (location.text or "").strip()
    for link in item.iterchildren("{*}link"):
        if link.get("rel", "alternate") in ALTERNATE:
            yield _joined(link.base or "", link.get("href") or link.text or "")
    for key in item.iterchildren("{*}guid", "{*}id"):
        address = (key.text or "").strip()
        if key.get("isPermaLink", "true").lower() == "true" and address.startswith("http"):
            yield address


def _name(element: etree._Element) -> str:
    """Also of a tag whose prefix was never declared, which lxml's QName refuses."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _joined(base: str, address: str) -> str | None:
    try:
        return urljoin(base, address.strip()) if address.strip() else None
    except ValueError:
        return None


def _unzip(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    unzipper = zlib.decompressobj(wbits=31)
    try:
        plain = unzipper.decompress(body, MAX_BYTES + 1)
    except zlib.error as error:
        raise InputError(f"the sitemap is damaged: {error}") from error
    if len(plain) > MAX_BYTES:
        raise InputError(f"the sitemap is larger than {MAX_BYTES >> 20} MB")
    return plain
