"""Chooses the selectors for the author, date and signature within posts already found."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from heapq import nlargest
from itertools import accumulate, chain, groupby, islice, pairwise, zip_longest
from math import sqrt

from sentinel.extract.html.conventions import (
    BLOCK_TAGS,
    Role,
    roles,
)
from sentinel.extract.html.fields import MAX_NAME, read_author, read_date
from sentinel.extract.html.outline import Block
from sentinel.extract.html.text import one_line
from sentinel.extract.induction.byline_features import author_features, date_features
from sentinel.extract.induction.records import PostRegion
from sentinel.extract.induction.selectors import selectors, steadiness
from sentinel.extract.induction.survey import MAX_DATE_LINE, any_between
from sentinel.extract.induction.weights import WEIGHTS, Features
from sentinel.text.dates import WrittenDate

MAX_RECORDS = 12
MAX_BLOCKS = 400
MAX_RUNS = 12
# The share of posts in which a box for guests must hold the name, and of bodies that must have a
# box for it to be the theme's.
GUEST_SHARE = 0.3
THEME_SHARE = 0.8

Matches = Sequence[tuple[PostRegion, Block]]


class FieldTrials:
    """Tries selectors on a sample of posts, reading each as a template would."""

    def __init__(self, records: Sequence[PostRegion]) -> None:
        self.records = _sample(records)
        # For each post: its elements, and how many texts come before each.
        self.ranks: dict[PostRegion, dict[Block, int]] = {}
        for record in self.records:
            blocks = list(_blocks(record))
            texts = accumulate((bool(block.text) for block in blocks), initial=0)
            self.ranks[record] = dict(zip(blocks, texts, strict=False))
        # What every post says is a label, unless one member wrote them all.
        self.labels = set.intersection(*({b.text for b in own} for own in self.ranks.values()))
        # For each part of a post: the score of each selector that was considered.
        self.merits: dict[str, dict[str, float]] = {}
        self._name = cache(lambda block: read_author(block.node))
        self._date = cache(lambda block: read_date(block.node))

    def author(self) -> str | None:
        def is_marked(record: PostRegion, block: Block) -> bool:
            page = record.page
            if not (block.size and any_between(page.authors, block.index, block.end)):
                return False
            name = page.doc.blocks[page.authors[bisect_left(page.authors, block.index)]]
            return block.is_link or block.size == name.size

        def has_words(record: PostRegion, block: Block) -> bool:
            return bool(block.text) and block.size <= 2 * MAX_NAME

        score = partial(self._author_score, cache(self._author_likeness))
        limits = WEIGHTS.author.limits
        marked = self._best("author", is_marked, self._name, score, limits["needed_if_marked"])
        return marked or self._best("author", has_words, self._name, score, limits["needed"])

    def guest(self, author: str | None) -> str | None:
        """The box around a member's name, which holds the bare name of a visitor."""
        names = {
            box: self._name(block)
            for record, block in self.names(author).items()
            for box in islice((box for box in block.ancestors() if not box.href), 2)
            if not box.holds(record.body)
        }

        def score(matches: Matches) -> float:
            return sum(names.get(block, "") == self._name(block) for _, block in matches)

        return self._best("guest", lambda _, block: block in names, self._name, score, GUEST_SHARE)

    @cached_property
    def date(self) -> str | None:
        def is_marked(record: PostRegion, block: Block) -> bool:
            is_short = block.size < 2 * MAX_DATE_LINE
            return is_short and any_between(record.page.dates, block.index, block.end)

        needed = WEIGHTS.date.limits["needed"]
        return self._best("date", is_marked, self._date, self._date_score, needed)

    def dates(self, selector: str | None) -> list[WrittenDate]:
        return list(filter(None, (self._date(b) for _, b in self._run(selector, self._date))))

    def undated(self, selector: str | None) -> set[PostRegion]:
        """The posts from which a selector reads no date."""
        return set(self.records).difference(dict(self._run(selector, self._date)))

    def _best(
        self,
        part: str,
        is_candidate: Callable[[PostRegion, Block], bool],
        read: Callable[[Block], object],
        score: Callable[[Matches], float],
        least: float,
    ) -> str | None:
        offered: dict[str, dict[PostRegion, Block]] = defaultdict(dict)
        # In a post that lacks its usual match, such a selector would give the next one.
        loose: set[str] = set()
        for record, blocks in self.ranks.items():
            for block in blocks:
                for selector in selectors(block) if is_candidate(record, block) else ():
                    if offered[selector].setdefault(record, block).size != block.size:
                        loose.add(selector)
        score = cache(score)

        def merit(selector: str, matches: Matches) -> float:
            doubt = WEIGHTS.selector.limits["ambiguous"] if selector in loose else 1
            return score(matches) * steadiness(selector) * doubt

        hopes = {
            selector: merit(selector, tuple(found.items()))
            for selector, found in offered.items()
            if 2 * len(found) >= len(self.records)
        }
        # Only running a selector shows what else it matches, so the likeliest are run first.
        self.merits[part] = hopes
        best, to_beat = None, least * len(self.records)
        for selector in nlargest(MAX_RUNS, hopes, key=hopes.__getitem__):
            if hopes[selector] <= to_beat:
                break
            hopes[selector] = merit(selector, self._run(selector, read))
            if hopes[selector] > to_beat:
                best, to_beat = selector, hopes[selector]
        return best

    def _run(self, selector: str | None, read: Callable[[Block], object]) -> Matches:
        """In each post, the first match from which something can be read."""
        found = []
        for record, own in self.ranks.items() if selector else ():
            matches = filter(own.__contains__, record.page.select(selector or ""))
            found += [(record, block) for block in islice(filter(read, matches), 1)]
        return tuple(found)

    def _author_score(
        self, likeness_of: Callable[[PostRegion, Block], float], matches: Matches
    ) -> float:
        total, names = 0.0, []
        for record, block in matches:
            if likeness := likeness_of(record, block):
                names.append(self._name(block))
                total += likeness
        # A label is the same in every post, and a rank in many.
        distinct, limits = len(set(names)), WEIGHTS.author.limits
        is_constant = distinct == 1 and len(names) > 2
        if not names or (is_constant and total < limits["needed_if_constant"] * len(names)):
            return 0
        least = limits["without_variety"]
        return total * (least + (1 - least) * sqrt(distinct / len(names)))

    def _author_likeness(self, record: PostRegion, block: Block) -> float:
        features = self._author_features(record, block)
        return WEIGHTS.author.score(features) if features else 0

    def _author_features(self, record: PostRegion, block: Block) -> Features:
        name = self._name(block) if block.size <= 2 * MAX_NAME else None
        if not name or not any(map(str.isalpha, name)):
            return {}
        before, is_label = self.ranks[record][block], name in self.labels
        return author_features(record, block, name, texts_before=before, in_every_post=is_label)

    def _date_score(self, matches: Matches) -> float:
        total, days = 0.0, []
        for record, block in matches:
            is_marked = any_between(record.page.dates, block.index, block.end)
            if is_marked and (written := self._date(block)):
                total += WEIGHTS.date.score(date_features(record, block, written))
                if written.year and not written.ambiguous:
                    days.append((record.page, (written.year, written.month, written.day)))
        # Posts come in order of time; the days on which their authors joined do not.
        steps = Counter(a < b for (p, a), (q, b) in pairwise(days) if p is q and a != b)
        return total * (1 - min(steps[True], steps[False]) / len(matches))

    def example(self, part: str, selector: str) -> tuple[str, Features]:
        """The text and the features of a selector's first match, as an "author" or a "date"."""
        for record, block in self._run(selector, self._date if part == "date" else self._name):
            if part == "date" and (written := self._date(block)):
                return one_line(block.node), date_features(record, block, written)
            return self._name(block) or "", self._author_features(record, block)
        return "", {}

    def names(self, author: str | None) -> dict[PostRegion, Block]:
        return dict(self._run(author, self._name))


def signature_selector(records: Sequence[PostRegion]) -> str | None:
    """The selector for most signatures that matches nothing else in a post."""
    votes = Counter(
        selector
        for record in records
        for block in record.page.doc.blocks[record.body.end : record.end]
        if block.role & Role.SIGNATURE and block.size
        for selector in selectors(block)
    )
    for selector, _ in votes.most_common():
        found = (
            node for record in records[:MAX_RECORDS] for node in record.post.node.css(selector)
        )
        if all(roles(node.attributes) & Role.SIGNATURE for node in found):
            return selector
    return None


def omitted_selector(records: Sequence[PostRegion]) -> str | None:
    """The boxes without prose that nearly every body has: they are the theme's."""
    posts_with: dict[str, set[PostRegion]] = defaultdict(set)
    have_prose: set[str] = set()
    for record in records[:MAX_RECORDS]:
        page, body = record.page, record.body
        for block in page.doc.blocks[body.index + 1 : body.end][:MAX_BLOCKS]:
            if block.parent is not body or block.tag not in BLOCK_TAGS:
                continue
            is_heading = any_between(page.dates, block.index, block.end)
            # Without a name, or a date in it, a box could as well be the author's own.
            is_known = is_heading or (len(records) > 2 and "class" in block.attributes)
            if page.prose[block.index] > 0 or page.aside[block.index] or not block.size:
                have_prose.update(selectors(block))
            elif is_known:
                posts_with[
                    selectors(block)[-1 if block.tag == "p" and not block.attributes else 0]
                ].add(record)
    needed = THEME_SHARE * min(len(records), MAX_RECORDS)
    usual = [s for s, posts in posts_with.items() if len(posts) >= needed and s not in have_prose]
    return ", ".join(usual) or None


def _sample(records: Sequence[PostRegion]) -> list[PostRegion]:
    """The first posts of each page, less the adverts that pass for posts but have no date."""
    dated = [record for record in records if record.has(record.page.dates)]
    usual = dated if 2 * len(dated) > len(records) else records
    pages = [list(posts) for _, posts in groupby(usual, key=lambda record: record.page)]
    chosen = set(islice(filter(None, chain(*zip_longest(*pages))), MAX_RECORDS + len(pages)))
    return [record for record in usual if record in chosen]


def _blocks(record: PostRegion) -> Iterator[Block]:
    """A post's blocks, without quotes, signature and, if it has a heading, the body's insides."""
    page, body = record.page, record.body
    blocks = page.doc.blocks
    has_heading = any_between(page.dates, record.start, body.index) or any_between(
        page.dates, body.end, record.end
    )
    inner_end = body.index + 1 if has_heading else body.end
    own = blocks[record.start : inner_end] + blocks[body.end : record.end]
    return (block for block in own[:MAX_BLOCKS] if not page.aside[block.index])
