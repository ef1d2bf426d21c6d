"""Chooses the selectors for the author, date and signature within posts already found."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from heapq import nlargest
from itertools import accumulate, chain, groupby, islice, pairwise, zip_longest
from math import sqrt

from sentinel.extract.html.conventions import (
    AUTHOR_LABELS,
    BLOCK_TAGS,
    Role,
    is_profile_link,
    roles,
)
from sentinel.extract.html.fields import MAX_NAME, read_author, read_date
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.features import MAX_DATE_LINE, any_between, label_before
from sentinel.extract.induction.records import PostRegion
from sentinel.extract.induction.selectors import selectors, steadiness
from sentinel.text.dates import WrittenDate

MAX_RECORDS = 12
MAX_BLOCKS = 400
MAX_RUNS = 12
# An avatar's initial, a sentence, a subject, a counter, or a remark in brackets.
NO_NAME = re.compile(r"^.$| .* .* |[#:：]|^\(|^\d[\d,.]*(?: \w+|[^!-~]{1,2})$| by$|[Pp]rofil")
LABEL = re.compile(r"[^\W\d] ?[:：]$")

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
        marked = self._best(is_marked, self._name, score, least=0.8)
        return marked or self._best(has_words, self._name, score, least=0.2)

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

        return self._best(lambda _, block: block in names, self._name, score)

    @cached_property
    def date(self) -> str | None:
        def is_marked(record: PostRegion, block: Block) -> bool:
            is_short = block.size < 2 * MAX_DATE_LINE
            return is_short and any_between(record.page.dates, block.index, block.end)

        return self._best(is_marked, self._date, self._date_score)

    def dates(self, selector: str | None) -> list[WrittenDate]:
        return list(filter(None, (self._date(b) for _, b in self._run(selector, self._date))))

    def undated(self, selector: str | None) -> set[PostRegion]:
        """The posts from which a selector reads no date."""
        return set(self.records).difference(dict(self._run(selector, self._date)))

    def _best(
        self,
        is_candidate: Callable[[PostRegion, Block], bool],
        read: Callable[[Block], object],
        score: Callable[[Matches], float],
        least: float = 0.3,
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
            return score(matches) * steadiness(selector) * (0.85 if selector in loose else 1)

        hopes = {
            selector: merit(selector, tuple(found.items()))
            for selector, found in offered.items()
            if 2 * len(found) >= len(self.records)
        }
        # Only running a selector shows what else it matches, so the likeliest are run first.
        best, to_beat = None, least * len(self.records)
        for selector in nlargest(MAX_RUNS, hopes, key=hopes.__getitem__):
            if hopes[selector] <= to_beat:
                break
            if (real := merit(selector, self._run(selector, read))) > to_beat:
                best, to_beat = selector, real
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
        distinct = len(set(names))
        if not names or (distinct == 1 and len(names) > 2 and total < 0.6 * len(names)):
            return 0
        return total * (0.5 + 0.5 * sqrt(distinct / len(names)))

    def _author_likeness(self, record: PostRegion, block: Block) -> float:
        name = self._name(block) if block.size <= 2 * MAX_NAME else None
        if not name or not any(map(str.isalpha, name)):
            return 0
        likeness = _name_likeness(record, block, name) * (0.6 if name in self.labels else 1)
        return likeness - min(0.2, self.ranks[record][block] / 25)

    def _date_score(self, matches: Matches) -> float:
        total, days = 0.0, []
        for record, block in matches:
            is_marked = any_between(record.page.dates, block.index, block.end)
            if is_marked and (written := self._date(block)):
                total += 1 + 0.5 * (written.clock is not None) + 0.1 * bool(block.role & Role.DATE)
                total -= block.size / 2000 + 0.3 * (
                    record.body.holds(block) or block.holds(record.body)
                )
                if written.year and not written.ambiguous:
                    days.append((record.page, (written.year, written.month, written.day)))
        # Posts come in order of time; the days on which their authors joined do not.
        steps = Counter(a < b for (p, a), (q, b) in pairwise(days) if p is q and a != b)
        return total * (1 - min(steps[True], steps[False]) / len(matches))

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
    needed = 0.8 * min(len(records), MAX_RECORDS)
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


def _name_likeness(record: PostRegion, block: Block, name: str) -> float:
    page, href = record.page, block.href
    label = label_before(block).lower()
    is_introduced = label.rstrip(" :：").rpartition(" ")[2] in AUTHOR_LABELS
    nearest = [block, *islice(block.ancestors(), 2)]
    likeness = (
        0.6
        + 0.6 * (is_introduced or any_between(page.authors, block.index, block.end))
        + 0.4 * is_profile_link(href)
        + 0.15 * any(box.attributes.get("itemprop") == "author" for box in nearest[1:])
        + 0.15 * sum(bool(box.role & Role.AUTHOR) for box in nearest[:2])
        + 0.1 * (block.tag in ("b", "strong"))
        + 0.1 * any_between(page.dates, block.end, block.end + 3)
    )
    is_detail = LABEL.search(label) or (
        (block.role & Role.DATE or block.own_role & Role.PROFILE_DETAIL)
        and not (href and block.own_role & Role.AUTHOR)
    )
    if (is_detail and not is_introduced) or block.holds(record.body):
        likeness *= 0.4
    if "#" in href[:-1] or block.tag == "th" or LABEL.search(block.text) or NO_NAME.search(name):
        likeness *= 0.4
    # On other pages, a box around the name may hold a badge too.
    likeness *= 1 if block.text or href else 0.7
    parts = sum(
        bool(part.text) and (part is block or not any_between(page.dates, part.index, part.end))
        for part in page.doc.blocks[block.index : block.end]
    )
    return likeness / max(1, parts)
