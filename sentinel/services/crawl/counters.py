"""Comparing what is stored with the numbers of replies and threads that listings give."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.store import Store

SAMPLED_THREADS = 1000
SAMPLED_BOARDS = 300
# A column counts replies if this share of a listing's rows agree with the store.
AGREEMENT = 0.7
FEWEST_THREADS = 4
FEWEST_BOARDS = 2


@dataclass(slots=True)
class CountCheck:
    """The rows whose counter is understood: what they promise, and how much of it is lacking."""

    expected: int = 0
    lacking: int = 0
    # For each row that is short: its address, and its two numbers.
    short: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def share_stored(self) -> float:
        return 1 - self.lacking / self.expected


def compare_posts(store: Store, site_id: str) -> CountCheck | None:
    """None if no counter of the listings is known to be that of replies or posts."""
    where = {"site": site_id, "kind": "thread", "status": "present", "number": 1}
    threads = [page for page in store.find(Page, where, limit=SAMPLED_THREADS) if page.counts]
    own = {"site": site_id, "thread_id": {"$in": [page.series for page in threads]}}
    stored = store.count_by(Post, "thread_id", own | {"deleted_at": None})
    return _compare(threads, stored, offsets=(1, 0), fewest=FEWEST_THREADS)


def compare_threads(store: Store, site_id: str) -> CountCheck | None:
    """The same for the numbers of threads in boards."""
    where = {"site": site_id, "kind": "listing", "status": "present"}
    first_pages = store.find(Page, where | {"number": 1}, limit=SAMPLED_BOARDS)
    by_page = store.count_by(Page, "listed_on", {"site": site_id, "listed_on": {"$gt": ""}})
    listed: Counter[str] = Counter()
    for key, series in store.values(Page, ["id", "series"], where):
        listed[series] += by_page.get(key, 0)
    boards = [page for page in first_pages if page.counts and listed[page.series]]
    if check := _compare(boards, listed, offsets=(0,), fewest=FEWEST_BOARDS):
        # A board's number may include its sub-boards, and another listing may name its threads.
        unclaimed = sum(by_page.values()) - (check.expected - check.lacking)
        check.lacking = max(check.lacking - unclaimed, 0)
    return check


def _compare(
    pages: Sequence[Page], stored: Mapping[str, int], offsets: Sequence[int], fewest: int
) -> CountCheck | None:
    """Each listing's columns are learnt apart: a front page has its boards' numbers beside the
    links to their latest threads.
    """
    rows: dict[tuple[str, int], list[tuple[Page, list[int]]]] = defaultdict(list)
    for page in pages:
        for listing, counts in page.counts.items():
            rows[listing, len(counts)].append((page, counts))
    promised: dict[str, tuple[Page, int]] = {}
    for own in rows.values():
        pairs = [(counts, stored.get(page.series, 0)) for page, counts in own]
        if found := _column(pairs, offsets, fewest):
            column, offset = found
            for page, counts in own:
                promised[page.id] = page, counts[column] + offset
    check = CountCheck()
    for page, count in promised.values():
        have = stored.get(page.series, 0)
        check.expected += max(count, have)
        if count > have:
            check.lacking += count - have
            check.short.append((page.url, count, have))
    return check if check.expected else None


def _column(
    rows: Sequence[tuple[list[int], int]], offsets: Sequence[int], fewest: int
) -> tuple[int, int] | None:
    """A column of zeros agrees with every unanswered thread, so others must agree too."""
    agreeing: dict[tuple[int, int], list[int]] = defaultdict(list)
    for counts, stored in rows:
        for column, count in enumerate(counts):
            if stored - count in offsets:
                agreeing[column, stored - count].append(stored)
    best = max(agreeing, key=lambda key: len(agreeing[key]), default=None)
    values = agreeing[best] if best else []
    # Those that were cut off after one page all have the highest number.
    highest = max(stored for _, stored in rows)
    telling = sum(stored < highest for _, stored in rows) + values.count(highest)
    is_sure = len(values) >= max(fewest, AGREEMENT * telling) and len(set(values)) >= min(fewest, 3)
    return best if is_sure else None
