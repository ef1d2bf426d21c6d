"""Refuses markup that would take a parser quadratic time or memory, before it is parsed."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, repeat

from sentinel.errors import InputError

MAX_TAGS = 150_000
MAX_DEPTH = 10_000
MAX_ATTRIBUTES = 5_000
# A parser copies each unclosed <b> or <font> into every later block.
MAX_COPIES = 4_000_000

TAG_NAME = re.compile(r"<(/?[a-z][^\s/<>]*+)")
FORMATTING = re.compile(
    r"<(/?)(?:[bisu]|big|code|em|font|small|strike|strong|tt)\b([^<>]*+)", re.IGNORECASE
)
NEEDS_NO_END = re.compile("area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|path|source|t[dhr]")
QUOTED = re.compile(r"\"[^\"<]*+\"|'[^'<]*+'")
START_TAG = re.compile(rf"<[a-zA-Z](?:[^<>\"']++|{QUOTED.pattern}|[\"'])*+")


def check_limits(html: str) -> None:
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise InputError(f"the page has more than {MAX_TAGS:,} tags")
    if tags > MAX_DEPTH and _depth(html) > MAX_DEPTH:
        raise InputError(f"the page nests elements more than {MAX_DEPTH:,} deep")
    if tags * tags > 4 * MAX_COPIES and _unclosed_formatting(html) * tags > MAX_COPIES:
        raise InputError("the page leaves too many formatting tags unclosed")
    for tag in _long_tags(html):
        if len(QUOTED.sub(" ", tag).split()) > MAX_ATTRIBUTES:
            raise InputError(f"an element has more than {MAX_ATTRIBUTES:,} attributes")


def _long_tags(html: str) -> Iterator[str]:
    """The start tags that may be long enough for too many attributes, found in long strides."""
    start = html.find("<")
    while start >= 0:
        last = html.rfind("<", start + 1, start + 2 * MAX_ATTRIBUTES)
        if last < 0 and (tag := START_TAG.match(html, start)):
            yield tag[0]
        start = last if last >= 0 else html.find("<", start + 1)


def _depth(html: str) -> int:
    names = TAG_NAME.findall(html.lower())
    counts = Counter(names)
    nesting = [name for name in counts if name[0] != "/" and not NEEDS_NO_END.fullmatch(name)]
    steps = dict.fromkeys(nesting, 1) | {f"/{name}": -1 for name in nesting}
    deepest = max(accumulate(map(steps.get, names, repeat(0))), default=0)
    # An end tag closes nothing unless an element of its name is open.
    return max(deepest, sum(max(0, counts[name] - counts[f"/{name}"]) for name in nesting))


def _unclosed_formatting(html: str) -> int:
    """At most so many are copied: of identical tags, a parser keeps only three."""
    tags = FORMATTING.findall(html)
    starts = [attributes for slash, attributes in tags if not slash]
    return min(2 * len(starts) - len(tags), 3 * len(set(starts)))
