"""Finds the elements that a forum fills with random characters, to spoil copies of its posts."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborNode

from sentinel.extract.html.document import Document
from sentinel.extract.posts.apply_template import matches
from sentinel.model.template import Template

INLINE = "b, cite, em, font, i, q, s, small, span, strong, u"
NAME = re.compile(r"[A-Za-z_][\w-]*")
FEWEST = 3


def noise_selector(first: Document, second: Document, template: Template) -> str | None:
    """From two fetches of one page: the kinds of element in its posts that share no text."""
    before, after = _texts_by_kind(first, template), _texts_by_kind(second, template)
    noisy = [
        kind
        for kind, texts in before.items()
        if len(texts | after[kind]) >= FEWEST and after[kind] and texts.isdisjoint(after[kind])
    ]
    return ", ".join(sorted(noisy)) or None


def count_possible_noise(doc: Document, template: Template) -> int:
    """How many elements of the page's posts could be noise."""
    return max(map(len, _texts_by_kind(doc, template).values()), default=0)


def _texts_by_kind(doc: Document, template: Template) -> defaultdict[str, set[str]]:
    texts = defaultdict(set)
    for match in matches(doc.tree, template):
        for node in match.body.css(INLINE):
            if node.mem_id != match.body.mem_id and (kind := _kind(node)):
                texts[kind].add(node.text())
    return texts


def _kind(node: LexborNode) -> str | None:
    """Something must make noise invisible: a class, a style or a colour."""
    attributes = node.attributes
    if name := NAME.match(attributes.get("class") or ""):
        return f"{node.tag}.{name[0]}"
    for look in ("style", "color"):
        if (value := attributes.get(look)) and value.isprintable() and not set(value) & {*'"\\'}:
            return f'{node.tag}[{look}="{value}"]'
    return None
