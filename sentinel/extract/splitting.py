"""Mends a template that takes the box around a whole thread for one post.

Threads without replies cannot show that the rows of further posts would share their box.
"""

from dataclasses import replace
from itertools import pairwise

from selectolax.lexbor import LexborNode

from sentinel.extract.document import Document
from sentinel.extract.fields import read_date
from sentinel.extract.layout import MAX_CLIMB, MAX_ROWS
from sentinel.extract.scope import MAX_TRIES
from sentinel.model.template import Template


def split_into_rows(doc: Document, template: Template) -> Template:
    """The template for this page: narrower if its one post holds several dated bodies."""
    if template.variants or not template.date:
        return template
    boxes = (box for box in doc.tree.css(template.post) if box.css_first(template.body))
    box = next(boxes, None)
    if box is None or next(boxes, None):
        return template
    for depth in range(1, MAX_CLIMB):
        rows = [row for row in box.iter() if row.is_element_node]
        bodies = [at for at, row in enumerate(rows) if row.css_first(template.body)]
        if len(bodies) == 1:
            box = rows[bodies[0]]
            continue
        dated = [at for at, row in enumerate(rows) if bodies and _is_dated(row, template.date)]
        if not bodies or len(dated) < len(bodies):
            break
        between = min(MAX_ROWS, *(second - first - 1 for first, second in pairwise(bodies)))
        before = min(between, bodies[0]) if dated[0] < bodies[0] else 0
        post = f":is({template.post}){' > *' * depth}"
        return replace(template, post=post, rows_before=before, rows_after=between - before)
    return template


def _is_dated(row: LexborNode, selector: str) -> bool:
    return any(map(read_date, row.css(selector)[:MAX_TRIES]))
