"""Signatures without markup of their own, known by closing most posts of their author."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sentinel.extract.html.fields import read_author
from sentinel.extract.html.text import read_post_body
from sentinel.extract.induction.records import PostRegion
from sentinel.model.template import Template
from sentinel.text.width import text_size

MAX_LINES = 8
MAX_POSTS = 200
# Anything shorter is a greeting or a name, typed by hand.
SHORTEST = 16
# One repeat may be chance.
FEWEST_REPEATS = 2


def closing_of(text: str, others: Iterable[str]) -> str | None:
    """The last lines of a text, if most of its author's other texts end with them too."""
    rest = [other for other in others if other != text]
    lines = text.split("\n")
    closing, sharing = None, len(rest) // 2 + 1
    for count in range(1, min(MAX_LINES, len(lines) - 1) + 1):
        longer = "\n".join(lines[-count:])
        ending_so = sum(other.endswith(f"\n{longer}") for other in rest)
        if ending_so < sharing:
            break
        closing, sharing = longer, ending_so
    return closing if closing and text_size(closing) >= SHORTEST else None


def appends_signatures(records: Sequence[PostRegion], template: Template) -> bool:
    """Whether the sample has authors who close all their posts in the same way."""
    if template.signature or not template.author:
        return False
    by_author = defaultdict(list)
    for record in records[:MAX_POSTS]:
        if (node := record.post.node.css_first(template.author)) and (name := read_author(node)):
            by_author[name].append(record)
    repeats = 0
    for posts in (posts for posts in by_author.values() if len(posts) > 1):
        first, *others = (_text(record, template) for record in posts)
        if (closing := closing_of(first, others)) and all(t.endswith(closing) for t in others):
            repeats += len(others)
    return repeats >= FEWEST_REPEATS


def _text(record: PostRegion, template: Template) -> str:
    body = record.body.node
    skip = {node.mem_id for node in body.css(template.omit)} if template.omit else set()
    return read_post_body(body, skip).text
