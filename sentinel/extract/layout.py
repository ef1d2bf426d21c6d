"""Finds the elements that are a thread's posts, and the body in each.

A body is an element of a repeated kind that holds unique prose, with a date and a name beside
it rather than inside. A post is the widest element around one body.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from sentinel.extract.conventions import HEADINGS, Role
from sentinel.extract.evidence import Page, any_between
from sentinel.extract.outline import Block
from sentinel.extract.selectors import is_named, is_positional, selectors

NOT_BODIES = HEADINGS | {"a", "b", "body", "em", "i", "label", "strong", "tbody", "tr", "ul", "ol"}
# How many elements may lie between a body and its date or author.
REACH = 150
MAX_CLIMB = 14
SHORTLIST = 80
TRIES = 4
MAX_ROWS = 3

Found = dict[Page, list[Block]]


@dataclass(slots=True)
class Record:
    """One post in a sample. Its blocks are those from `start` up to `end`."""

    page: Page
    post: Block
    body: Block
    start: int
    end: int

    def has(self, marks: Sequence[int]) -> bool:
        return any_between(marks, self.start, self.end)


@dataclass(slots=True)
class Layout:
    post: str
    body: str
    records: list[Record]
    rows_before: int = 0
    rows_after: int = 0

    @property
    def is_one_a_page(self) -> bool:
        return len(self.records) == len({record.page for record in self.records})


def layouts(candidates: Found) -> Iterator[Layout]:
    """The likeliest ways in which some of these blocks are the bodies of posts, best first."""
    kinds: dict[str, Found] = defaultdict(lambda: defaultdict(list))
    worth: dict[str, float] = defaultdict(float)
    for page, blocks in candidates.items():
        for block in blocks:
            if page.prose[block.index] > 0 and block.tag not in NOT_BODIES:
                value = _worth(page, block)
                for selector in selectors(block):
                    members = kinds[selector][page]
                    if not members or not members[-1].holds(block):
                        members.append(block)
                        worth[selector] += value
    shortlist = nlargest(SHORTLIST, worth, key=worth.__getitem__)
    scores = {selector: _score(selector, kinds[selector]) for selector in shortlist}
    tried: list[Found] = []
    for selector in sorted(shortlist, key=scores.__getitem__, reverse=True):
        if not scores[selector] or len(tried) == TRIES:
            return
        if kinds[selector] not in tried:
            tried.append(kinds[selector])
            if layout := layout_of(selector, candidates):
                yield layout


def _worth(page: Page, block: Block) -> float:
    """Grows more slowly than the prose, so that many posts outweigh the one box around them."""
    worth: float = page.prose[block.index] ** 0.6
    for marks in (page.dates, page.authors):
        if any_between(marks, block.index, block.end):
            worth *= 0.55
    if _is_named_body(block):
        worth *= 1.3
    elif block.role & (Role.AUTHOR | Role.TITLE | Role.PROFILE_DETAIL | Role.FURNITURE):
        worth *= 0.5
    # Of boxes with the same text, the innermost is the least likely to gain a signature.
    return worth * (0.8 if block.tag in ("p", "span", "li", "font") else 1 + block.depth / 1000)


def _is_named_body(block: Block) -> bool:
    """Whether it, or a box around it with the same text, is called a body."""
    part: Block | None = block
    while part and part.size == block.size:
        if part.role & Role.BODY:
            return True
        part = part.parent
    return False


def _score(selector: str, kind: Found) -> float:
    total = 0.0
    for page, members in kind.items():
        dated, signed = (_share_marked(members, marks) for marks in (page.dates, page.authors))
        marked = 0.65 * dated + 0.35 * signed
        total += sum(_worth(page, member) for member in members) * marked * max(dated, signed)
    return total * (1 if is_named(selector) else 0.9 if is_positional(selector) else 0.95)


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


def _bodies(page: Page, selector: str, candidates: list[Block]) -> list[Block]:
    allowed = set(candidates)
    bodies: list[Block] = []
    for block in page.select(selector) if allowed else ():
        is_inner = bodies and bodies[-1].holds(block)
        if block in allowed and not is_inner:
            bodies.append(block)
    return bodies


def layout_of(body: str, candidates: Found) -> Layout | None:
    """Choose the selector for the posts around the candidates that `body` matches."""
    bodies = {page: _bodies(page, body, blocks) for page, blocks in candidates.items()}
    votes: Counter[str] = Counter()
    for page, members in bodies.items():
        for previous, member in pairwise([None, *members]):
            offered: dict[str, int] = {}
            block: Block | None = member
            while block and block.parent and member.depth - block.depth < MAX_CLIMB:
                if previous and block.holds(previous):
                    break
                offered |= dict.fromkeys(selectors(block), _completeness(page, block))
                block = block.parent
            votes.update(offered)
    options = [
        Layout(selector, body, records)
        for selector, count in votes.most_common(SHORTLIST // 2)
        if 2 * count >= max(votes.values()) and (records := _records(bodies, selector))
    ]
    if not options:
        return None
    layout = max(options, key=_fitness)
    _add_rows(layout)
    return layout


def _completeness(page: Page, block: Block) -> int:
    has_date = any_between(page.dates, block.index, block.end)
    return 1 + 2 * has_date + any_between(page.authors, block.index, block.end)


def _records(bodies: Found, selector: str) -> list[Record]:
    """The posts that a selector gives; none if it puts a post twice or two posts in one."""
    records = []
    for page, members in bodies.items():
        starts = [member.index for member in members]
        posts: dict[int, Block] = {}
        for block in page.select(selector) if members else ():
            at = bisect_left(starts, block.index)
            if at < len(starts) and starts[at] < block.end:
                if at in posts:
                    return []
                posts[at] = block
        for at, post in posts.items():
            end = post.end
            if at + 1 in posts:
                # Nested replies are not part of the post that they answer.
                end = min(end, posts[at + 1].index)
            elif at + 1 < len(starts) and starts[at + 1] < end:
                between = starts[at] + 1, starts[at + 1]
                if any_between(page.dates, *between) and any_between(page.authors, *between):
                    return []
            records.append(Record(page, post, members[at], post.index, end))
    return records


def _fitness(layout: Layout) -> tuple[float, ...]:
    records = layout.records
    completeness = sum(_completeness(record.page, record.post) for record in records)
    post = records[0].post
    is_repeated = not layout.is_one_a_page
    is_numbered = any(map(str.isdigit, post.attributes.get("id") or ""))
    # A lone post has no neighbour to show where it ends, so it stays narrow.
    width = -post.depth if is_repeated else post.depth
    return (
        completeness,
        not is_repeated and is_numbered,
        is_named(layout.post) or layout.post == "article",
        width,
        -selectors(post).index(layout.post) if layout.post in selectors(post) else -99,
    )


def _add_rows(layout: Layout) -> None:
    """Take in the siblings that hold the dates and names which the posts themselves lack."""
    records = layout.records
    if 2 * sum(record.has(record.page.dates) for record in records) > len(records):
        return

    def completeness(rows: int) -> int:
        spans = ((record.page, _span(record, rows)) for record in records)
        return sum(
            2 * any_between(page.dates, *span) + any_between(page.authors, *span)
            for page, span in spans
        )

    steps = [b.post.position - a.post.position for a, b in pairwise(records) if a.page is b.page]
    room = min([MAX_ROWS, *(step - 1 for step in steps if step > 0)])
    rows = max([0, *range(-1, -room - 1, -1), *range(1, room + 1)], key=completeness)
    layout.rows_before, layout.rows_after = max(0, -rows), max(0, rows)
    for record in records:
        record.start, record.end = _span(record, rows)


def _span(record: Record, rows: int) -> tuple[int, int]:
    """The blocks of a post with `rows` siblings after it or, if negative, before it."""
    blocks, post = record.page.doc.blocks, record.post
    start, end = record.start, record.end
    for _ in range(rows):
        if end < len(blocks) and blocks[end].parent is post.parent:
            end = blocks[end].end
    for _ in range(-rows):
        block = blocks[start - 1]
        while block.parent and block.depth > post.depth:
            block = block.parent
        if block.parent is post.parent:
            start = block.index
    return start, end
