"""Record detection: finds the posts around bodies. A post is the widest box around one body."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, pairwise

from sentinel.extract.html.conventions import SPLIT_BODIES
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.bodies import Found, body_kinds, branch
from sentinel.extract.induction.selectors import row_selectors, selectors, steadiness
from sentinel.extract.induction.survey import SamplePage, any_between
from sentinel.extract.induction.weights import WEIGHTS

MAX_CLIMB = 14
SHORTLIST = 150
SAMPLE = 40
# A selector that matches this many elements for each one with prose is too loose.
MAX_EXCESS = 1.5
MAX_ROWS = 3


@dataclass(slots=True, eq=False)
class PostRegion:
    """One post in a sample. Its blocks are those from `start` up to `end`."""

    page: SamplePage
    post: Block
    body: Block
    start: int
    end: int
    completeness: float = 0

    def has(self, marks: Sequence[int]) -> bool:
        return any_between(marks, self.start, self.end)


@dataclass(slots=True)
class PostGroup:
    post: str
    body: str
    records: list[PostRegion]
    rows_before: int = 0
    rows_after: int = 0
    # The worth of its bodies, if it competed with other groups.
    score: float | None = None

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
    for kind in body_kinds(candidates):
        most = MAX_EXCESS * kind.members + 1
        precise = (
            s for s in kind.selectors if sum(map(len, _bodies(s, candidates).values())) < most
        )
        if layout := layout_of(next(precise, kind.selectors[0]), candidates):
            layout.score = kind.score
            yield layout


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
            if member is None or (previous and _continues(page, previous, member)):
                continue
            records = list(_possible_records(page, member, previous, len(members) == 1))
            offered = {
                selector: record for record in records for selector in selectors(record.post)
            }
            for inner, record in pairwise(records):
                offered = dict.fromkeys(row_selectors(inner.post), record) | offered
            for selector, record in offered.items():
                options[selector].append(record)
    # Only running a selector shows what else it matches, so the likeliest are run first.
    hopes = {selector: _fitness(selector, records) for selector, records in options.items()}
    for selector in nlargest(SHORTLIST, hopes, key=hopes.__getitem__):
        if found := _records(bodies, selector, {record.post for record in options[selector]}):
            layout = PostGroup(selector, body, found)
            _add_rows(layout)
            return layout
    return None


def _continues(page: SamplePage, first: Block, second: Block) -> bool:
    """Some themes close an inline body before each quote, and open it again after."""
    is_beside = second.tag in SPLIT_BODIES and second.parent is first.parent
    return is_beside and not any_between(page.dates, first.index, second.end)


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


def _completeness(page: SamplePage, start: int, end: int, body: Block) -> float:
    """How well a post is furnished with date and author, which count most beside its body."""
    features = {}
    for part, marks in (("date", page.dates), ("author", page.authors)):
        if any_between(marks, start, body.index) or any_between(marks, body.end, end):
            features[f"{part}_beside"] = True
        elif any_between(marks, body.index, body.end):
            features[f"{part}_inside"] = True
    return WEIGHTS.post.score(features)


def _records(bodies: Found, selector: str, meant: set[Block]) -> list[PostRegion]:
    """The posts that a selector gives; none if it puts a post twice or two posts in one.

    It may also match the page's frame around a post that is `meant`: the innermost match is read.
    """
    records = []
    for page, members in bodies.items():
        starts = [member.index for member in members]
        posts: dict[int, Block] = {}
        for block in page.select(selector) if members else ():
            at = bisect_left(starts, block.index)
            if at < len(starts) and starts[at] < block.end:
                if at in posts and block not in meant:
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
        ends.append(branch(page.doc.blocks[page.dates[at]], body).index)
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
