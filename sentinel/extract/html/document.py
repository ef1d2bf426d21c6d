"""The one parse of a page."""

import re
from functools import cached_property
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from sentinel.extract.html.limits import check_limits
from sentinel.extract.html.outline import Block, outline
from sentinel.extract.html.scrambled_mail import reveal_mail

MAX_URL = 4_096
MAX_TITLE = 500

# Pages saved as XML close empty elements this way. A parser would put the rest of the page inside.
SELF_CLOSED = re.compile(
    r"<(iframe|textarea|script|title|div|span|i|a)(?:/|\s[^>]{0,2000}+(?<=[\s\"']/))>"
)


class Document:
    """A parsed page. Raises `InputError` for markup that would take long to parse."""

    def __init__(self, html: str, url: str) -> None:
        check_limits(html)
        self.html = html
        self.url = url
        self.tree = LexborHTMLParser(SELF_CLOSED.sub(r"\g<0></\1>", html))
        reveal_mail(self.tree, html)

    @cached_property
    def base(self) -> str:
        """The address that the page's links are relative to."""
        node = self.tree.css_first("base[href]")
        return (node and _absolute(self.url, node.attrs.get("href") or "")) or self.url

    @cached_property
    def title(self) -> str | None:
        node = self.tree.css_first("title:not(svg *)")
        return " ".join(node.text().split())[:MAX_TITLE] or None if node else None

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content given for each name or property of a <meta> element."""
        tags = [node.attributes for node in self.tree.tags("meta")]
        return {
            name: " ".join(content.split())
            for tag in reversed(tags)
            if (name := tag.get("property") or tag.get("name")) and (content := tag.get("content"))
        }

    @cached_property
    def blocks(self) -> list[Block]:
        return outline(self.tree.body) if self.tree.body else []

    def resolve(self, href: str) -> str | None:
        """The absolute HTTP(S) address of a link, or None for any other kind."""
        return _absolute(self.base, href)


def _absolute(base: str, href: str) -> str | None:
    if len(href) > MAX_URL:
        return None
    try:
        url = urljoin(base, href.strip())
        parts = urlsplit(url)
    except ValueError:
        return None
    return url if parts.scheme in ("http", "https") and parts.hostname else None
