"""Ranks the kinds of element that could be the bodies of posts.

A body is an element of a repeated kind that holds unique prose, with a date and a name beside
it rather than inside.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, takewhile
from typing import NamedTuple

from sentinel.extract.html.conventions import HEADINGS, Role
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.selectors import selectors, steadiness
from sentinel.extract.induction.survey import SamplePage, any_between
from sentinel.extract.induction.weights import WEIGHTS, Features

NOT_BODIES = HEADINGS | {"a", "b", "body", "em", "i", "label", "strong", "tbody", "tr", "ul", "ol"}
INLINE_TAGS = frozenset({"p", "span", "li", "font"})
OTHER_ROLES = Role.AUTHOR | Role.TITLE | Role.PROFILE_DETAIL | Role.BOILERPLATE
# How many elements may lie between a body and its date or author.
REACH = 150
SHORTLIST = 60
TRIES = 4

type Found = dict[SamplePage, list[Block]]


class BodyKind(NamedTuple):
    # They all find the same prose; the steadiest comes first.
    selectors: list[str]
    members: int
    score: float


def body_kinds(candidates: Found) -> list[BodyKind]:
    """The few likeliest kinds among these blocks, best first."""
    members_of: dict[str, Found] = defaultdict(lambda: defaultdict(list))
    worth: dict[str, float] = defaultdict(float)
    for page, blocks in candidates.items():
        for block, value in _possible_bodies(page, blocks):
            for selector in selectors(block):
                members = members_of[selector][page]
                if not members or members[-1].end <= block.index:
                    members.append(block)
                    worth[selector] += value
    for selector in worth:
        worth[selector] *= steadiness(selector)
    alike: dict[tuple[Block, ...], list[str]] = defaultdict(list)
    for selector in nlargest(SHORTLIST, worth, key=worth.__getitem__):
        alike[tuple(chain(*members_of[selector].values()))].append(selector)
    best: list[BodyKind] = []
    for found, names in alike.items():
        if len(best) == TRIES and worth[names[0]] <= best[-1].score:
            break
        kind = BodyKind(names, len(found), worth[names[0]] * _byline_factor(members_of[names[0]]))
        best = nlargest(TRIES, [*best, kind], key=lambda kind: kind.score)
    return [kind for kind in best if kind.score]


def body_features(page: SamplePage, block: Block) -> Features:
    called_body = bool(block.own_role & Role.BODY)
    is_inline = block.tag in INLINE_TAGS
    return {
        "holds_date": any_between(page.dates, block.index, block.end),
        "holds_author": any_between(page.authors, block.index, block.end),
        "called_body": called_body,
        "called_otherwise": not called_body and bool(block.role & OTHER_ROLES),
        "is_inline": is_inline,
        "depth": 0 if is_inline else block.depth,
    }


def _possible_bodies(page: SamplePage, blocks: list[Block]) -> Iterator[tuple[Block, float]]:
    limits = WEIGHTS.body.limits
    exponent = limits["prose_exponent"]
    # A plain paragraph is part of a body: its box competes for it, even with a heading inside.
    in_paragraphs: dict[Block | None, float] = defaultdict(float)
    paragraphs = dict.fromkeys(b for b in blocks if b.tag == "p" and not b.role & Role.BODY)
    for block in paragraphs:
        in_paragraphs[block.parent] += max(0, page.prose[block.index])
    for block in blocks:
        prose = page.prose[block.index]
        has_prose = block.link_size < block.size and (prose > 0 or block in in_paragraphs)
        if has_prose and block.tag not in NOT_BODIES and block not in paragraphs:
            whole = max(0, prose) ** exponent * WEIGHTS.body.score(body_features(page, block))
            in_part = limits["paragraphs_only"] * in_paragraphs.get(block, 0) ** exponent
            if value := max(whole, in_part):
                yield block, value if block.end > page.heading else value * limits["above_heading"]


def _byline_factor(kind: Found) -> float:
    """From 0 to 1: how far each of these blocks has a date and a name to itself."""
    total = 0.0
    for page, members in kind.items():
        dated, signed = (_share_marked(members, marks) for marks in (page.dates, page.authors))
        # With one page, nothing else shows that a box beside a short thread is the theme's.
        is_only = len(kind) == len(members) == 1 and not page.taken
        borrows = is_only and _borrows_date(page, members[0])
        weight = WEIGHTS.bylines.limits["borrowed_date"] if borrows else len(members)
        score = WEIGHTS.bylines.score({"dated": dated, "signed": signed})
        total += weight * score * max(dated, signed)
    return total / sum(map(len, kind.values()))


def _borrows_date(page: SamplePage, body: Block) -> bool:
    """Whether the nearest date stands in a box with other prose, whose date it must be."""
    at = bisect_left(page.dates, body.index)
    for box in body.ancestors():
        for index in page.dates[max(0, at - 1) : at + 1]:
            if box.index < index < box.end:
                dated = branch(page.doc.blocks[index], body)
                is_apart = not body.holds(dated)
                return is_apart and any_between(page.sentences, dated.index, dated.end)
    return False


def branch(block: Block, body: Block) -> Block:
    """The widest box around a block that does not hold the body."""
    return [block, *takewhile(lambda box: not box.holds(body), block.ancestors())][-1]


def _share_marked(members: list[Block], marks: list[int]) -> float:
    """The share of members with a mark of their own, counted on whichever side has more."""
    ends = [0, *(member.end for member in members)]
    starts = [*(member.index for member in members[1:]), members[-1].end + REACH]
    before = after = inside = 0
    for member, previous, following in zip(members, ends, starts, strict=False):
        before += any_between(marks, max(previous, member.index - REACH), member.index)
        after += any_between(marks, member.end, min(following, member.end + REACH))
        inside += any_between(marks, member.index, member.end)
    return max(before, after, inside) / len(members)
