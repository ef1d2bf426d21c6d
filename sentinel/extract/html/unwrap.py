"""Where links really lead, as far as the page itself tells: nothing is fetched."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from sentinel.extract.html.document import Document

MOST_WRAPPINGS = 3
# How "http://" and "https://" begin: plain, percent-encoded, in base64 and in hexadecimal.
WRAPPED = re.compile(
    r"(?<=[?=/])(?:(?P<plain>(?i:https?://).+)|(?P<quoted>(?i:https?(?:%(?:25)?3a|:%2f))[^&#]+)"
    r"|(?P<base64>aHR0c[DH][\w+/%=-]+)|(?P<hex>68747470(?:[\da-f]{2})+))"
)
REDIRECTOR = re.compile(
    r"(?<![a-z])(?:away|click|deref\w*|exit|external|go|goto|href|jump|l|leaving|links?|linkfilter"
    r"|out|outbound|redir\w*|safelinks|url)(?![a-z])",
    re.IGNORECASE,
)
MAIL_LINK = re.compile(r"\s*mailto:([^\s@?,]{1,64}@[\w.-]{3,253})", re.IGNORECASE)


def link_targets(doc: Document, hrefs: Iterable[str]) -> list[str]:
    """The web and mail addresses that a page's links lead to, each once."""
    return list(dict.fromkeys(target for href in hrefs for target in _targets(doc, href)))


def wrapped_address(url: str) -> str | None:
    """The web address that another one carries in its path or query."""
    if (found := WRAPPED.search(url, len("https://"))) is None:
        return None
    with suppress(ValueError):
        target = _decoded(found).strip()
        parts = urlsplit(target)
        if target.isprintable() and parts.hostname and parts.scheme in {"http", "https"}:
            return target
    return None


def is_same_site(url: str, other: str) -> bool:
    """Whether they have one host, or one's host is within the other's."""
    hosts = (urlsplit(one).netloc.lower().removeprefix("www.") for one in (url, other))
    shorter, longer = sorted(hosts, key=len)
    return f".{longer}".endswith(f".{shorter}")


def _targets(doc: Document, href: str) -> Iterator[str]:
    """The site's own redirector is dropped. Another's stays, as it may be the author's."""
    if (url := doc.resolve(href)) is None:
        if mail := MAIL_LINK.match(unquote(href[:1000])):
            yield f"mailto:{mail[1]}"
        return
    for _ in range(MOST_WRAPPINGS):
        target = wrapped_address(url)
        if target is None or is_same_site(target, url):
            break
        if not is_same_site(url, doc.url):
            if not REDIRECTOR.search(url.partition("?")[0].partition("/http")[0]):
                break
            yield url
        url = target
    yield url


def _decoded(found: re.Match[str]) -> str:
    value = found[0]
    if found["hex"]:
        return bytes.fromhex(value).decode()
    if found["base64"]:
        return urlsafe_b64decode(unquote(value).partition("=")[0].rstrip("/") + "==").decode()
    if found["quoted"]:
        value = unquote(value)
        return value if "://" in value[:8] else unquote(value)
    # Before the target has a query of its own, an ampersand goes on with the redirector's.
    return re.sub(r"^([^?&]*)&.*", r"\1", value)
