"""Tells posts from what resembles them: rows of a listing, search results, a page's heading."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from sentinel.extract.barriers import PASSWORD_FIELD
from sentinel.extract.html.conventions import POST_BODY, PROFILE_LINK, Role, hides
from sentinel.extract.html.fields import read_date
from sentinel.extract.html.outline import Block
from sentinel.extract.html.text import one_line
from sentinel.extract.induction.features import any_between
from sentinel.extract.induction.records import PostGroup, PostRegion
from sentinel.text.dates import WrittenDate

MIN_TITLE = 12
TWO_WORDS = re.compile(r"[!-ɏ]{1,15}(?: [!-ɏ]{1,15})?")
SAMPLE = 60
# Prose of this length is a post, whatever the name of its element.
LONG_PROSE = 200
# What a lone post may hold beside its body.
MAX_OWN_DATES = 6
MAX_AROUND = 2_500


def is_thread(layout: PostGroup, *, has_replies: bool = False) -> bool:
    records = layout.records[:SAMPLE]

    def share(test: Callable[[PostRegion], bool]) -> float:
        return sum(map(test, records)) / len(records)

    dated = share(lambda record: record.has(record.page.dates))
    signed = share(lambda record: record.has(record.page.authors))
    named = share(_is_named_post)
    if share(_has_prose) < 0.5 or share(_is_notice) > 0.5:
        return False
    # Repetition is evidence too, so a lone post needs more of the other kinds.
    if layout.is_one_a_page:
        is_alone = len(records) < 3 and not has_replies
        has_signs = signed + named + share(_is_numbered) > (1.5 if is_alone else 0.9)
        # Error pages all say the same.
        is_varied = 2 * len({one_line(record.body.node) for record in records}) > len(records)
        # Pages served for readers without scripts may show no dates at all.
        is_dated = max(dated, signed * share(_is_called_post_body)) > 0.5
        is_marked = (
            has_signs
            and is_varied
            and is_dated
            and share(_is_compact) > 0.5
            and share(_is_mostly_prose) > 0.5
        )
    else:
        is_marked = dated + signed + named >= (0.8 if dated > 0.7 else 1.7)
    return is_marked and not _is_listing(records, layout.is_one_a_page)


def repeats_heading(record: PostRegion, first_post: PostRegion) -> bool:
    """Whether a record is only the line "started by X on D" above the real first post."""
    page, body = record.page, record.body
    dates, names = _byline(record)
    other_dates, other_names = _byline(first_post)
    shared = dates & other_dates if names & other_names or not names else set()
    if page.prose[body.index] > LONG_PROSE:
        return any(written.clock is not None for written in shared)
    return bool(shared) or not says_something(record)


def says_something(record: PostRegion) -> bool:
    """Whether a body has a sentence, or is called a body and is no byline."""
    page, body = record.page, record.body
    is_named = body.role & Role.BODY and not any_between(page.dates, body.index, body.end)
    return bool(is_named) or any_between(page.sentences, body.index, body.end)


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


def _lines(record: PostRegion) -> Iterator[Block]:
    """The blocks of a body that have prose of their own."""
    page, body = record.page, record.body
    own = (b for b in page.doc.blocks[body.index : body.end] if b.text and not page.aside[b.index])
    return (block for block in own if page.prose[block.index] > 0)


def _has_prose(record: PostRegion) -> bool:
    return any(_lines(record)) and record.body.link_size < 0.7 * record.body.size


def _is_notice(record: PostRegion) -> bool:
    boxes = (record.body, *takewhile(record.post.holds, record.body.ancestors()))
    named = (box.role & (Role.BOILERPLATE | Role.POST | Role.BODY) for box in boxes[:3])
    is_login = record.body.node.css_first(PASSWORD_FIELD) is not None
    return Role.BOILERPLATE in named or is_login or hides(record.body.attributes.get("style"))


def _is_mostly_prose(record: PostRegion) -> bool:
    """A member's profile has prose too, but among many labels."""
    page, body = record.page, record.body
    if any(body.index < reply.start < body.end for reply in page.taken):
        return True
    own = [b for b in page.doc.blocks[body.index : body.end] if not (page.aside[b.index] or b.href)]
    lines = [len(block.text) for block in own if page.prose[block.index] > 0]
    is_table = len(own) > SAMPLE and any_between(page.dates, body.index, body.end)
    return not is_table and 2 * sum(lines) > sum(len(block.text) for block in own)


def _is_compact(record: PostRegion) -> bool:
    """Whether a lone post is not merely some notice in a page that has dates and names."""
    page, post, body = record.page, record.post, record.body
    replies = [reply.start for reply in page.taken if body.index < reply.start < record.end]
    end = min(replies, default=record.end)
    around = [*range(record.start, body.index), *range(body.end, end)]
    rest = sum(len(page.doc.blocks[index].text) for index in around)
    fills_page = not replies and post.size - body.size > 0.8 * (page.doc.blocks[0].size - body.size)
    dates = len(set(page.dates).intersection(around))
    return dates <= MAX_OWN_DATES and rest < (LONG_PROSE if fills_page else MAX_AROUND)


def _is_numbered(record: PostRegion) -> bool:
    """Whether it has a link to itself, or an ID that a link could lead to."""
    heading = record.page.doc.blocks[record.start : record.body.index][:SAMPLE]
    links = (block.attributes.get("href") or "" for block in heading)
    has_permalink = any(link.partition("#")[2][-1:].isdigit() for link in links)
    return has_permalink or any(block.is_numbered for block in (record.post, *heading))


def _is_called_post_body(record: PostRegion) -> bool:
    return record.body.role & POST_BODY == POST_BODY


def _is_named_post(record: PostRegion) -> bool:
    is_long = record.page.prose[record.body.index] > LONG_PROSE
    return is_long or bool((record.body.role | record.post.role) & (Role.POST | Role.BODY))


def _is_listing(records: Sequence[PostRegion], is_lone: bool) -> bool:
    """Whether most records are teasers, each under a title of its own that leads elsewhere."""
    titles = Counter(
        (record.page, title) for record in records if (title := _linked_title(record, is_lone))
    )
    return 2 * sum(count == 1 for count in titles.values()) > len(records)


def _linked_title(record: PostRegion, is_lone: bool) -> str | None:
    page, body = record.page, record.body
    if record.post.role & body.role & Role.COMMENTS:
        return None
    for link in page.doc.blocks[record.start : body.end]:
        if not link.is_link or not _leads_elsewhere(record, link):
            continue
        is_in_prose = body.holds(link) and 3 * link.size < body.size
        if (link.role | (link.parent.role if link.parent else 0)) & Role.TITLE:
            # A lone post may show the preview of a link.
            is_title = link.size > 3 and not (is_in_prose and is_lone)
        else:
            is_title = link.size >= MIN_TITLE and not (is_in_prose or is_lone or _is_name(link))
        title = one_line(link.node) if is_title else ""
        if title.removeprefix("Re: ")[: 2 * MIN_TITLE] not in (page.doc.title or ""):
            return title
    return None


def _is_name(link: Block) -> bool:
    return bool(TWO_WORDS.fullmatch(one_line(link.node)))


def _leads_elsewhere(record: PostRegion, link: Block) -> bool:
    page = record.page
    href = link.href
    if page.aside[link.index] or PROFILE_LINK.search(href):
        return False
    for box in takewhile(lambda box: not box.holds(record.body), link.ancestors()):
        if box.role & (Role.AUTHOR | Role.CONTROL) and not (box.role | link.role) & Role.TITLE:
            return False
    if any(any_between(marks, link.index, link.end) for marks in (page.dates, page.authors)):
        return False
    _, mark, fragment = href.partition("#")
    nearby = page.doc.blocks[max(0, record.start - 2) : record.body.index + 1][:SAMPLE]
    own_names = (block.attributes.get(name) for block in nearby for name in ("id", "name"))
    return not mark or (bool(fragment) and fragment not in own_names)
