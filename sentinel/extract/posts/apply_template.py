"""Finds the posts of a page by a template.

A sample of threads with one reply or none cannot show that the rows of further posts would share
their box. So a box that turns out to hold several dated bodies is split.
"""

from dataclasses import replace
from itertools import filterfalse, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sentinel.extract.html.conventions import HEADINGS
from sentinel.extract.html.fields import read_date
from sentinel.extract.induction.records import MAX_CLIMB, MAX_ROWS
from sentinel.extract.posts.scope import MAX_TRIES
from sentinel.model.template import Template

# Searching within posts that lie within posts takes time for every level.
MAX_POST_DEPTH = 150
# One for the first post, and one for the replies.
MAX_BOXES = 2


class MatchedPost(NamedTuple):
    post: LexborNode
    body: LexborNode
    template: Template


def matches(tree: LexborHTMLParser, template: Template) -> list[MatchedPost]:
    found = _with_bodies(tree.css(template.post), template)
    if len(found) > MAX_BOXES:
        return found
    return [row for box in found for row in _split(box.post, template) or [box]]


def _with_bodies(posts: list[LexborNode], template: Template) -> list[MatchedPost]:
    if len(posts) > MAX_POST_DEPTH:
        posts = [post for post in posts if not _is_too_deep(post)]
    bodies = (_body(post, template.body) for post in posts)
    return [
        MatchedPost(post, body, template) for post, body in zip(posts, bodies, strict=True) if body
    ]


def _body(post: LexborNode, selector: str) -> LexborNode | None:
    """A first post's subject may be in the same kind of box as its text."""
    first = post.css_first(selector)
    if first is None or not _is_in_heading(first):
        return first
    return next(filterfalse(_is_in_heading, post.css(selector)), first)


def _is_in_heading(node: LexborNode) -> bool:
    return node.tag in HEADINGS or ((box := node.parent) is not None and box.tag in HEADINGS)


def _split(box: LexborNode, template: Template) -> list[MatchedPost]:
    """The rows of a box, if it holds several bodies and a date for each."""
    if not template.date or len(box.css(template.body)) < 2:
        return []
    for _ in range(MAX_CLIMB):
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
        narrower = replace(template, rows_before=before, rows_after=between - before)
        return _with_bodies([rows[at] for at in bodies], narrower)
    return []


def _is_dated(row: LexborNode, selector: str) -> bool:
    return any(map(read_date, row.css(selector)[:MAX_TRIES]))


def _is_too_deep(node: LexborNode) -> bool:
    for _ in range(MAX_POST_DEPTH):
        if (parent := node.parent) is None:
            return False
        node = parent
    return True
