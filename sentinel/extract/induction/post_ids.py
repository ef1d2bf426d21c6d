"""Chooses the element and attribute whose value tells a forum's posts apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sentinel.extract.html.conventions import PROFILE_LINK, Role
from sentinel.extract.html.fields import read_id
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.records import PostRegion
from sentinel.extract.induction.selectors import selectors
from sentinel.extract.induction.survey import any_between

ID_ATTRIBUTE = re.compile(r"id|name|href|data-(?:p|(?:post|comment|message|reply|node)[-_]?)?id")
# A post's date may link to all that was written on that day.
DAYS_ARCHIVE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d/?$")
MOST = 0.8


class Identity(NamedTuple):
    # None stands for the post itself.
    holder: str | None = None
    attribute: str = "id"
    is_position: bool = False


def identity(
    posts: Mapping[PostRegion, Iterable[Block]], authors: Mapping[PostRegion, Block]
) -> Identity:
    """The best source of IDs among the blocks of these posts."""
    is_lone = len({record.page for record in posts}) == len(posts)
    sources: dict[tuple[str | None, str], dict[PostRegion, str | None]] = defaultdict(dict)
    for record, blocks in posts.items():
        for block in blocks:
            for attribute in _id_attributes(record, block, authors.get(record), is_lone):
                for holder in _holders(record, block, attribute):
                    if record not in sources[holder, attribute]:
                        sources[holder, attribute][record] = read_id(block.node, attribute)[0]
    texts = {record: record.body.node.text() for record in posts}
    merits = {}
    for (holder, attribute), values in sources.items():
        found = [(record.page, value) for record, value in values.items() if value]
        if len(set(found)) < len(found) or len(found) < MOST * len(posts):
            continue
        # Numbers that start again in every thread are only positions. One page can but hint at it.
        distinct = {value for _, value in found}
        # The sample may show one post under two addresses.
        different = {(value, texts[record]) for record, value in values.items() if value}
        is_position = len(distinct) < MOST * len(different)
        merits[Identity(holder, attribute, is_position)] = (
            not is_position and distinct.isdisjoint({"0", "1"}),
            len(found),
            (holder, attribute) == (None, "id"),
            attribute != "href",
        )
    return max(merits, key=merits.__getitem__, default=Identity())


def _id_attributes(
    record: PostRegion, block: Block, author: Block | None, is_lone: bool
) -> Iterator[str]:
    is_authors = block.role & Role.AUTHOR or (author and author.href and author.href == block.href)
    if is_authors and block is not record.post:
        return
    for attribute in filter(ID_ATTRIBUTE.fullmatch, block.attributes):
        if attribute != "href" or _may_be_permalink(record, block, is_lone):
            yield attribute


def _may_be_permalink(record: PostRegion, link: Block, is_lone: bool) -> bool:
    if "#" in link.href:
        return True
    if DAYS_ARCHIVE.search(link.href):
        return False
    # The buttons beside a lone post may well name its thread or its board instead.
    if is_lone:
        return link.text[:1] == "#" or any_between(record.page.dates, link.index, link.end)
    return not PROFILE_LINK.search(link.href)


def _holders(record: PostRegion, block: Block, attribute: str) -> list[str | None]:
    if block is record.post:
        return [None]
    return [f"{selector}[{attribute}]" for selector in selectors(block)[:3]]
