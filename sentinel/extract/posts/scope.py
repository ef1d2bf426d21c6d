"""Finds the parts of one post, without straying into its quotes or its nested replies."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import SPLIT_BODIES, Role, roles
from sentinel.extract.html.text import plain_text
from sentinel.model.template import Template

MAX_TRIES = 8


class Scope:
    """The elements of one post. As a container, it holds the `mem_id`s to leave out of its text."""

    def __init__(
        self, post: LexborNode, body: LexborNode, template: Template, all_posts: set[int]
    ) -> None:
        self.post = post
        self.body = body
        self.all_posts = all_posts
        self.has_heading = True
        before = _siblings(post, "prev", template.rows_before)
        self.rows = [*reversed(before), post, *_siblings(post, "next", template.rows_after)]
        # The elements that are the theme's, or were read as author, date or signature.
        self.used: set[int] = set()

    def __contains__(self, mem_id: object) -> bool:
        return mem_id in self.used or mem_id in self.all_posts

    def find(self, selector: str) -> LexborNode | None:
        return next(filter(None, (row.css_first(selector) for row in self.rows)), None)

    def first[T](self, read: Callable[[LexborNode], T | None], *selectors: str | None) -> T | None:
        """The first value that can be read from a match, trying the selectors in turn."""
        for selector in filter(None, selectors):
            for row in self.rows:
                for node in row.css(selector)[:MAX_TRIES]:
                    if self._owns(row, node) and (value := read(node)):
                        self.used.add(node.mem_id)
                        return value
        return None

    def is_above_body(self, node: LexborNode) -> bool:
        in_order = (part.mem_id for row in self.rows for part in row.traverse())
        return next(filter({node.mem_id, self.body.mem_id}.__contains__, in_order)) == node.mem_id

    def lies_in(self, bodies: set[int]) -> bool:
        """Whether the body is part of one of these others in the same post."""
        box: LexborNode | None = self.body
        while box is not None and box.mem_id != self.post.mem_id and box.mem_id not in bodies:
            box = box.parent
        return box is not None and box.mem_id in bodies

    def last_part(self, selector: str) -> LexborNode | None:
        """Where an inline body ends, if the theme closes it before each quote and reopens it."""
        box = self.body.parent
        if self.body.tag not in SPLIT_BODIES or box is None or self.body is self.post:
            return None
        parts = [n for n in self.post.css(selector) if n.parent and n.parent.mem_id == box.mem_id]
        return parts[-1] if len(parts) > 1 else None

    def signature_text(self, node: LexborNode) -> str | None:
        """None for the box around the author, the date or the body, which some themes call so."""
        inside = {part.mem_id for part in node.traverse()}
        return plain_text(node) if inside.isdisjoint({*self.used, self.body.mem_id}) else None

    def _owns(self, row: LexborNode, node: LexborNode) -> bool:
        part: LexborNode | None = node
        foreign = Role.QUOTE
        while part is not None:
            mem_id = part.mem_id
            # A name or a date in the body is the author's own text, if the post has a heading.
            if mem_id == self.body.mem_id and self.has_heading:
                return False
            if mem_id == row.mem_id:
                break
            if mem_id in self.all_posts or roles(part.attributes, part.tag) & foreign:
                return False
            part, foreign = part.parent, Role.QUOTE | Role.NOTICE
        return True


def _siblings(node: LexborNode, direction: str, count: int) -> list[LexborNode]:
    found: list[LexborNode] = []
    while len(found) < count and (node := getattr(node, direction)) is not None:
        if node.is_element_node:
            found.append(node)
    return found
