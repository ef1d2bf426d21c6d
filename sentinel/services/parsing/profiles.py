"""A page's terms and links, by which it is compared with others."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from sentinel.analysis.jaccard import count_terms
from sentinel.errors import InputError
from sentinel.extract.article import extract_article
from sentinel.extract.html.document import Document
from sentinel.model.arguments import parse_url
from sentinel.model.record import utc_now
from sentinel.model.similar import Profile

MOST_LINKS = 500
LONGEST_URL = 2000
LONGEST_ANCHOR = 200
MEDIA = re.compile(
    r"\.(?:7z|apk|avi|css|docx?|exe|gif|gz|iso|jpe?g|js|mkv|mov|mp[34]|pdf|png|rar|svg|web[mp]|zip)$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class ProfiledPage:
    profile: Profile
    # Each link's anchor text.
    anchors: dict[str, str]


def read_document(document: Document) -> ProfiledPage:
    anchors: dict[str, str] = {}
    for node in document.tree.css("a[href]"):
        link = page_address(document.base, node.attributes["href"])
        if link and link != document.url:
            anchors[link] = anchors.get(link) or node.text(separator=" ").strip()[:LONGEST_ANCHOR]
        if len(anchors) == MOST_LINKS:
            break
    article = extract_article(document, utc_now())
    terms = count_terms(f"{article.title or ''}\n{article.text}")
    return ProfiledPage(
        Profile(url=document.url, title=article.title, terms=terms, links=frozenset(anchors)),
        anchors,
    )


def page_address(base: str, href: str | None) -> str | None:
    with suppress(InputError, ValueError):
        if href and len(href) <= LONGEST_URL:
            return parse_url(urljoin(base, href.strip()))
    return None
