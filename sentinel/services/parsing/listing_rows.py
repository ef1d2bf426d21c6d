"""Telling the rows of a listing from posts, which they resemble."""

from collections import defaultdict
from collections.abc import Collection

from sentinel.extract.html.document import Document
from sentinel.extract.listing import read_links
from sentinel.extract.posts.apply_template import matches
from sentinel.model.template import Template
from sentinel.model.visit import Anchor
from sentinel.strategy.candidates import NAVIGATION_WIDTH, may_be_content
from sentinel.strategy.shapes import link_shape
from sentinel.strategy.urls import host_of
from sentinel.text.width import text_size

FEWEST_ROWS = 3
# The share of "posts" with a title of their own, from which on they are a listing's rows.
TITLED_ROWS = 0.8


def are_listing_rows(doc: Document, template: Template, authors: Collection[str]) -> bool:
    """Whether each "post" has a titled link of its own, as only a listing's rows do."""
    rows = {found.post.mem_id for found in matches(doc.tree, template)}
    titles: dict[str, dict[int, Anchor]] = defaultdict(dict)
    for anchor, node in read_links(doc).items():
        is_title = text_size(anchor.text) > NAVIGATION_WIDTH and anchor.text not in authors
        if is_title and not anchor.has_fragment and host_of(anchor.url) == host_of(doc.url):
            row = node
            while row.mem_id not in rows and row.parent:
                row = row.parent
            if row.mem_id in rows and may_be_content(anchor):
                titles[link_shape(anchor)].setdefault(row.mem_id, anchor)
    subject = doc.title or ""
    distinct = (
        {
            a.text
            for a in links.values()
            if a.text[len(a.text) // 3 :] not in subject and _is_worded(a.text)
        }
        for links in titles.values()
    )
    return len(rows) >= FEWEST_ROWS and max(map(len, distinct), default=0) >= TITLED_ROWS * len(
        rows
    )


def _is_worded(text: str) -> bool:
    """A date may be a post's permalink."""
    return 8 * sum(map(str.isdigit, text)) < len(text) and not text[0].isdigit()
