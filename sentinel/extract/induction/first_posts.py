"""The rules for first posts, which themes often mark up otherwise than the replies."""

from collections.abc import Sequence
from itertools import starmap

from msgspec.structs import replace

from sentinel.extract.html.fields import read_date
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.classify import LONG_PROSE, says_something
from sentinel.extract.induction.field_selectors import FieldTrials
from sentinel.extract.induction.records import PostGroup, PostRegion
from sentinel.extract.induction.survey import SamplePage
from sentinel.text.dates import WrittenDate


def without_odd_openings(layout: PostGroup) -> FieldTrials:
    """Release the first posts whose byline is not the replies', and try fields on the rest."""
    # A first post can share its replies' body, but have its byline further away.
    undated = {record for record in layout.records if not record.has(record.page.dates)}
    if 2 * len(undated) < len(layout.records):
        layout.release(undated.intersection(layout.firsts))
    # Or it shares their box too, but has a byline of another make.
    trials = FieldTrials(layout.records)
    if trials.undated(trials.date) and (odd := _with_other_date(layout)):
        layout.release(odd)
        return FieldTrials(layout.records)
    return trials


def before_replies(page: SamplePage, blocks: list[Block]) -> list[Block]:
    """The blocks between a page's heading and the first of its known posts."""
    first = min((post.start for post in page.taken), default=len(page.doc.blocks))
    return [block for block in blocks if block.index < first and block.end > page.heading]


def opens(opening: PostGroup, known: Sequence[PostGroup]) -> bool:
    """Whether this is a first post: one to a page, between its heading and its replies."""
    if any(layout.is_one_a_page for layout in known[1:]) or not opening.is_one_a_page:
        return False
    replies = sorted((r for layout in known for r in layout.records), key=lambda r: -r.start)
    first_reply = {record.page: record for record in replies}
    pairs = [(r, first_reply[r.page]) for r in opening.records if r.page in first_reply]
    if any(r.body.index > reply.start or r.body.end <= r.page.heading for r, reply in pairs):
        return False
    return 2 * sum(starmap(_repeats_heading, pairs)) < len(pairs) or not pairs


def follow(replies: PostGroup, known: Sequence[PostGroup]) -> bool:
    """Whether only first posts are known, and these are their replies."""
    if len(known) > 1 or not known[0].is_one_a_page:
        return False
    if not any(map(says_something, replies.records)):
        return False
    ends = {record.page: record.end for record in known[0].records}
    return all(record.start >= ends.get(record.page, 0) for record in replies.records)


def _with_other_date(layout: PostGroup) -> set[PostRegion]:
    firsts = layout.firsts
    replies = [record for record in layout.records if record not in firsts]
    date = FieldTrials(replies).date if replies else None
    return FieldTrials(firsts).undated(date) if date else set()


def _repeats_heading(record: PostRegion, first_post: PostRegion) -> bool:
    """Whether a record is only the line "started by X on D" above the real first post."""
    page, body = record.page, record.body
    dates, names = _byline(record)
    other_dates, other_names = _byline(first_post)
    shared = dates & other_dates if names & other_names or not names else set()
    if page.prose[body.index] > LONG_PROSE:
        return any(written.clock is not None for written in shared)
    return bool(shared) or not says_something(record)


def _byline(record: PostRegion) -> tuple[set[WrittenDate], set[str]]:
    page = record.page
    # A record may reach over the posts that are already known.
    is_known = page.aside[record.start]
    marked = [
        page.doc.blocks[index]
        for index in range(record.start, record.end)
        if index in page.bylines and (is_known or not page.aside[index])
    ]
    dates = {block: read_date(block.node) for block in marked}
    return (
        {replace(written, start=0, end=0) for written in dates.values() if written},
        {block.text for block in marked if not dates[block]},
    )
