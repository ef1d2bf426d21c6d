"""Finds the elements that are a thread's posts, and the body in each.

A body is an element of a repeated kind that holds unique prose, with a date and a name beside
it rather than inside. A post is the widest element around one body.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, groupby, pairwise, takewhile

from sentinel.extract.html.conventions import HEADINGS, Role
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.features import SamplePage, any_between
from sentinel.extract.induction.selectors import selectors, steadiness

NOT_BODIES = HEADINGS | {"a", "b", "body", "em", "i", "label", "strong", "tbody", "tr", "ul", "ol"}
# How many elements may lie between a body and its date or author.
REACH = 150
DIMINISHING = 0.6
MAX_CLIMB = 14
SHORTLIST = 60
SAMPLE = 40
TRIES = 4
# A selector that matches this many elements for each one with prose is too loose.
MAX_EXCESS = 1.5
MAX_ROWS = 3

Found = dict[SamplePage, list[Block]]


@dataclass(slots=True, eq=False)
class PostRegion:
    """One post in a sample. Its blocks are those from `start` up to `end`."""

    page: SamplePage
    post: Block
    body: Block
    start: int
    end: int
    completeness: int = 0

    def has(self, marks: Sequence[int]) -> bool:
        return any_between(marks, self.start, self.end)


@dataclass(slots=True)
class PostGroup:
    post: str
    body: str
    records: list[PostRegion]
    rows_before: int = 0
    rows_after: int = 0

    @property
    def is_one_a_page(self) -> bool:
        return len(self.records) == len(self.firsts)

    @property
    def firsts(self) -> list[PostRegion]:
        """The first post of each page."""
        return [next(posts) for _, posts in groupby(self.records, key=lambda record: record.page)]

    def release(self, records: set[PostRegion]) -> None:
        """Leave these posts to be learnt as another kind."""
        self.records = [record for record in self.records if record not in records]


def layouts(candidates: Found) -> Iterator[PostGroup]:
    """The likeliest ways in which some of these blocks are the bodies of posts, best first."""
    kinds: dict[str, Found] = defaultdict(lambda: defaultdict(list))
    worth: dict[str, float] = defaultdict(float)
    for page, blocks in candidates.items():
        for block, value in _possible_bodies(page, blocks):
            for selector in selectors(block):
                members = kinds[selector][page]
                if not members or members[-1].end <= block.index:
                    members.append(block)
                    worth[selector] += value
    for selector in worth:
        worth[selector] *= steadiness(selector)
    # Selectors that find the same prose compete as one.
    alike: dict[tuple[Block, ...], list[str]] = defaultdict(list)
    for selector in nlargest(SHORTLIST, worth, key=worth.__getitem__):
        alike[tuple(chain(*kinds[selector].values()))].append(selector)
    scores: dict[tuple[Block, ...], float] = {}
    for found, (first, *_) in alike.items():
        if len(scores) >= TRIES and worth[first] <= nlargest(TRIES, scores.values())[-1]:
            break
        scores[found] = worth[first] * _marking(kinds[first])
    for found in filter(scores.get, nlargest(TRIES, scores, key=scores.__getitem__)):
        most = MAX_EXCESS * len(found) + 1
        precise = (s for s in alike[found] if sum(map(len, _bodies(s, candidates).values())) < most)
        if layout := layout_of(next(precise, alike[found][0]), candidates):
            yield layout


def _possible_bodies(page: SamplePage, blocks: list[Block]) -> Iterator[tuple[Block, float]]:
    # A plain paragraph is part of a body: its box competes for it, even with a heading inside.
    in_paragraphs: dict[Block | None, float] = defaultdict(float)
    paragraphs = dict.fromkeys(b for b in blocks if b.tag == "p" and not b.role & Role.BODY)
    for block in paragraphs:
        in_paragraphs[block.parent] += max(0, page.prose[block.index])
    for block in blocks:
        has_prose = block.link_size < block.size and (
            page.prose[block.index] > 0 or block in in_paragraphs
        )
        if has_prose and block.tag not in NOT_BODIES and block not in paragraphs:
            whole = _worth(page, block) if page.prose[block.index] > 0 else 0
            if value := max(whole, 0.75 * in_paragraphs.get(block, 0) ** DIMINISHING):
                yield block, value if block.end > page.heading else value / 4


def _worth(page: SamplePage, block: Block) -> float:
    """Grows more slowly than the prose, so that many posts outweigh the one box around them."""
    worth: float = page.prose[block.index] ** DIMINISHING
    for marks in (page.dates, page.authors):
        if any_between(marks, block.index, block.end):
            worth *= 0.55
    if block.own_role & Role.BODY:
        worth *= 1.3
    elif block.role & (Role.AUTHOR | Role.TITLE | Role.PROFILE_DETAIL | Role.BOILERPLATE):
        worth *= 0.5
    # Of boxes with the same text, the innermost is the least likely to gain a signature.
    return worth * (0.8 if block.tag in ("p", "span", "li", "font") else 1 + block.depth / 300)


def _marking(kind: Found) -> float:
    """From 0 to 1: how far each of these blocks has a date and a name to itself."""
    total = 0.0
    for page, members in kind.items():
        dated, signed = (_share_marked(members, marks) for marks in (page.dates, page.authors))
        # With one page, nothing else shows that a box beside a short thread is the theme's.
        is_only = len(kind) == len(members) == 1 and not page.taken
        weight = 0.25 if is_only and _borrows_date(page, members[0]) else len(members)
        total += weight * (0.65 * dated + 0.35 * signed) * max(dated, signed)
    return total / sum(map(len, kind.values()))


def _borrows_date(page: SamplePage, body: Block) -> bool:
    """Whether the nearest date stands in a box with other prose, whose date it must be."""
    at = bisect_left(page.dates, body.index)
    for box in body.ancestors():
        for index in page.dates[max(0, at - 1) : at + 1]:
            if box.index < index < box.end:
                branch = _branch(page.doc.blocks[index], body)
                is_apart = not body.holds(branch)
                return is_apart and any_between(page.sentences, branch.index, branch.end)
    return False


def _branch(block: Block, body: Block) -> Block:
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


def _bodies(selector: str, candidates: Found) -> Found:
    """The outermost candidates that a selector matches."""
    found: Found = {}
    for page, blocks in candidates.items():
        bodies = found[page] = []
        for block in filter(set(blocks).__contains__, page.select(selector)):
            if not bodies or not bodies[-1].holds(block):
                bodies.append(block)
    return found


def layout_of(body: str, candidates: Found) -> PostGroup | None:
    """Choose the selector for the posts around the candidates that `body` matches."""
    bodies = _bodies(body, candidates)
    options: dict[str, list[PostRegion]] = defaultdict(list)
    for page, members in bodies.items():
        for previous, member in pairwise([None, *members[:SAMPLE]]):
            records = _possible_records(page, member, previous, len(members) == 1) if member else []
            offered = {
                selector: record for record in records for selector in selectors(record.post)
            }
            for selector, record in offered.items():
                options[selector].append(record)
    # Only running a selector shows what else it matches, so the likeliest are run first.
    hopes = {selector: _fitness(selector, records) for selector, records in options.items()}
    for selector in nlargest(SHORTLIST // 2, hopes, key=hopes.__getitem__):
        if found := _records(bodies, selector):
            layout = PostGroup(selector, body, found)
            _add_rows(layout)
            return layout
    return None


def _possible_records(
    page: SamplePage, body: Block, previous: Block | None, is_lone: bool
) -> Iterator[PostRegion]:
    block = body
    while block.parent and body.depth - block.depth < MAX_CLIMB:
        if previous and block.holds(previous):
            return
        end = _end_of_lone_post(page, block, body) if is_lone else block.end
        yield PostRegion(
            page, block, body, block.index, end, _completeness(page, block.index, end, body)
        )
        block = block.parent


def _completeness(page: SamplePage, start: int, end: int, body: Block) -> int:
    """How well a post is furnished with date and author, which count most beside its body."""
    total = 2
    for marks, weight in ((page.dates, 2), (page.authors, 1)):
        if any_between(marks, start, body.index) or any_between(marks, body.end, end):
            total += 2 * weight
        elif any_between(marks, body.index, body.end):
            total += weight
    return total


def _records(bodies: Found, selector: str) -> list[PostRegion]:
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
                between = members[at].end, starts[at + 1]
                around = (post.index, starts[at]), (members[at + 1].end, end)
                if any_between(page.dates, *between) and (
                    any(any_between(page.dates, *span) for span in around)
                    or any_between(page.authors, *between)
                ):
                    return []
            if len(posts) == 1:
                end = _end_of_lone_post(page, post, members[at])
            records.append(PostRegion(page, post, members[at], post.index, end))
    return records


def _end_of_lone_post(page: SamplePage, post: Block, body: Block) -> int:
    """A post without a box of its own ends where the next dated or signed thing begins."""
    at = bisect_left(page.dates, body.end)
    ends = [known.start for known in page.taken if body.end <= known.start < post.end]
    if any_between(page.dates, post.index, body.index) and at < len(page.dates):
        ends.append(_branch(page.doc.blocks[page.dates[at]], body).index)
    return min([post.end, *ends])


def _fitness(selector: str, records: list[PostRegion]) -> tuple[float, ...]:
    post = records[0].post
    is_repeated = len(records) > len({record.page for record in records})
    return (
        sum(record.completeness for record in records),
        not is_repeated and post.is_numbered,
        # The author is often in the cell beside the text.
        is_repeated or post.tag != "td",
        # Without a date, the post's siblings will be needed, and only the widest box has them.
        steadiness(selector) if records[0].has(records[0].page.dates) else 0,
        # A lone post has no neighbour to show where it ends, so it stays narrow.
        -post.depth if is_repeated else post.depth,
        steadiness(selector),
    )


def _add_rows(layout: PostGroup) -> None:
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


def _span(record: PostRegion, rows: int) -> tuple[int, int]:
    """The blocks of a post with `rows` siblings after it or, if negative, before it."""
    blocks, post = record.page.doc.blocks, record.post
    start, end = record.start, record.end
    wanted = range(post.position + min(0, rows), post.position + max(0, rows) + 1)
    while end < len(blocks) and blocks[end].parent is post.parent:
        if blocks[end].position not in wanted:
            break
        end = blocks[end].end
    while rows < 0:
        block = blocks[start - 1]
        while block.parent and block.depth > post.depth:
            block = block.parent
        if block.parent is not post.parent or block.position not in wanted:
            break
        start = block.index
    return start, end
