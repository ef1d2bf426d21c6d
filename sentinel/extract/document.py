"""The one parse of a page, and the limits that keep it quick."""

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate, repeat
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from sentinel.errors import InputError
from sentinel.extract.outline import Block, outline

MAX_TAGS = 150_000
MAX_DEPTH = 2_000
MAX_ATTRIBUTES = 1_000
MAX_URL = 4_096
MAX_TITLE = 500
# A parser copies each unclosed <b> or <font> into every later block.
MAX_COPIES = 4_000_000

# Pages saved as XML close empty elements this way. A parser would put the rest of the page inside.
SELF_CLOSED = re.compile(
    r"<(iframe|textarea|script|title|div|span|i|a)(?:/|\s[^<>]*+(?<=[\s\"']/))>"
)
TAG_NAME = re.compile(r"<(/?[a-zA-Z][^\s/<>]*+)")
LONG_TAG = re.compile(rf"<[a-zA-Z][^>]{{{2 * MAX_ATTRIBUTES}}}[^>]*+")
QUOTED = re.compile(r"\"[^\"]*+\"|'[^']*+'")
FORMATTING = ["b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"]
NEED_NO_END = frozenset(
    [
        "a",
        "area",
        "base",
        "br",
        "col",
        "dd",
        "dt",
        "embed",
        "hr",
        "img",
        "input",
        "li",
        "link",
        "meta",
        "option",
        "p",
        "param",
        "path",
        "source",
        "td",
        "th",
        "tr",
        "track",
        "wbr",
    ]
)


class Document:
    """A parsed page. Raises `InputError` for markup that would take long to parse."""

    def __init__(self, html: str, url: str) -> None:
        _check_limits(html)
        self.url = url
        self.tree = LexborHTMLParser(SELF_CLOSED.sub(r"\g<0></\1>", html))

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


def _check_limits(html: str) -> None:
    """Parsing time grows with the square of the nesting, so it is estimated beforehand."""
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise InputError(f"the page has more than {MAX_TAGS:,} tags")
    if tags < MAX_DEPTH:
        return
    names = TAG_NAME.findall(html.lower())
    counts = Counter(names)
    nesting = [name for name in counts if name[0] != "/" and name not in NEED_NO_END]
    unclosed = {name: max(0, counts[name] - counts[f"/{name}"]) for name in nesting}
    steps = dict.fromkeys(nesting, 1) | {f"/{name}": -1 for name in nesting}
    depth = max(accumulate(map(steps.get, names, repeat(0))), default=0)
    if max(depth, sum(unclosed.values())) > MAX_DEPTH:
        raise InputError(f"the page nests elements more than {MAX_DEPTH:,} deep")
    if sum(unclosed.get(name, 0) for name in FORMATTING) * tags > MAX_COPIES:
        raise InputError("the page leaves too many formatting tags unclosed")
