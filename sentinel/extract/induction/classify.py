"""Tells posts from what resembles them: rows of a listing, search results, a page's heading."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from sentinel.extract.barriers import PASSWORD_FIELD
from sentinel.extract.html.conventions import POST_BODY, PROFILE_LINK, Role, hides
from sentinel.extract.html.outline import Block
from sentinel.extract.html.text import one_line
from sentinel.extract.induction.records import PostGroup, PostRegion
from sentinel.extract.induction.survey import any_between
from sentinel.extract.induction.weights import WEIGHTS, Features

FEW_SIGNS = "too few have a date, a name or the markup of a post"
MOST = 0.5
SOME = 0.1
# So many pages with one such post each are evidence too.
FEWEST_PAGES = 3
MOSTLY_LINKS = 0.7
MOST_OF_PAGE = 0.8
MIN_TITLE = 12
TWO_WORDS = re.compile(r"[!-ɏ]{1,15}(?: [!-ɏ]{1,15})?")
# "Post #2 of 7"
POST_NUMBER = re.compile(r"(?:\w+ )?# ?\d+(?: \S+ \d+)?")
SAMPLE = 60
# Prose of this length is a post, whatever the name of its element.
LONG_PROSE = 200
# What a lone post may hold beside its body.
MAX_OWN_DATES = 6
MAX_AROUND = 2_500


def objection(layout: PostGroup, *, has_replies: bool = False) -> str | None:
    """Why these are not the posts of threads, if they are not."""
    records = layout.records[:SAMPLE]
    # A thread may be all pictures and links, if its markup leaves no doubt.
    is_plain = not layout.is_one_a_page and _share(_is_plainly_a_post, records) > MOST
    if _share(_has_prose, records) < (SOME if is_plain else MOST):
        return "most have no prose of their own"
    if _share(_is_notice, records) > MOST:
        return "most are notices, hidden boxes or login forms"
    if layout.is_one_a_page:
        doubt = _objection_to_lone_posts(layout, has_replies)
    else:
        doubt = _objection_to_repeated_posts(layout)
    if not doubt and _is_listing(records, layout.is_one_a_page):
        return "most are teasers, each under a title that leads elsewhere"
    return doubt


def thread_features(layout: PostGroup) -> Features:
    records = layout.records[:SAMPLE]
    tests = {"signed": _is_signed, "called_post": _is_named_post}
    tests |= {"numbered": _is_numbered} if layout.is_one_a_page else {"dated": _is_dated}
    return {name: _share(test, records) for name, test in tests.items()}


def _objection_to_repeated_posts(layout: PostGroup) -> str | None:
    features, limits = thread_features(layout), WEIGHTS.repeated_posts.limits
    is_well_dated = features["dated"] > limits["well_dated"]
    needed = limits["needed_if_well_dated" if is_well_dated else "needed"]
    return FEW_SIGNS if WEIGHTS.repeated_posts.score(features) < needed else None


def _objection_to_lone_posts(layout: PostGroup, has_replies: bool) -> str | None:
    records, features = layout.records[:SAMPLE], thread_features(layout)
    is_alone = len(records) < FEWEST_PAGES and not has_replies
    needed = "needed" if is_alone else "needed_with_other_pages_or_replies"
    if WEIGHTS.lone_post.score(features) <= WEIGHTS.lone_post.limits[needed]:
        return FEW_SIGNS
    if len({one_line(record.body.node) for record in records}) <= MOST * len(records):
        return "they say the same on each page, as error pages do"
    # Pages served for readers without scripts may show no dates at all.
    is_explicit = features["signed"] * _share(_is_called_post_body, records) > MOST
    if not is_explicit and _share(_is_dated, records) <= MOST:
        return "most have no date"
    if _share(_is_compact, records) <= MOST:
        return "too much else lies between body and byline"
    if _share(_is_mostly_prose, records) <= MOST:
        return "they hold more labels than prose, as a profile does"
    return None


def _share(test: Callable[[PostRegion], bool], records: Sequence[PostRegion]) -> float:
    return sum(map(test, records)) / len(records)


def _is_plainly_a_post(record: PostRegion) -> bool:
    return _is_called_post_body(record) and _is_dated(record) and _is_signed(record)


def _is_dated(record: PostRegion) -> bool:
    return record.has(record.page.dates)


def _is_signed(record: PostRegion) -> bool:
    return record.has(record.page.authors)


def says_something(record: PostRegion) -> bool:
    """Whether a body has a sentence, or is called a body and is no byline."""
    page, body = record.page, record.body
    is_named = body.role & Role.BODY and not any_between(page.dates, body.index, body.end)
    return bool(is_named) or any_between(page.sentences, body.index, body.end)


def _lines(record: PostRegion) -> Iterator[Block]:
    """The blocks of a body that have prose of their own."""
    page, body = record.page, record.body
    own = (b for b in page.doc.blocks[body.index : body.end] if b.text and not page.aside[b.index])
    return (block for block in own if page.prose[block.index] > 0)


def _has_prose(record: PostRegion) -> bool:
    return any(_lines(record)) and record.body.link_size < MOSTLY_LINKS * record.body.size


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
    fills_page = not replies and post.size - body.size > MOST_OF_PAGE * (
        page.doc.blocks[0].size - body.size
    )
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
        is_subject = title.removeprefix("Re: ")[: 2 * MIN_TITLE] in (page.doc.title or "")
        if not (is_subject or POST_NUMBER.fullmatch(title)):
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
