"""Chooses the selectors for the author, date, signature and ID within posts already found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from math import sqrt

from sentinel.extract.conventions import BLOCK_TAGS, PROFILE_LINK, Role, is_profile_link
from sentinel.extract.evidence import MAX_DATE_LINE, any_between
from sentinel.extract.fields import MAX_NAME, read_author, read_date, read_id
from sentinel.extract.layout import Record
from sentinel.extract.outline import Block
from sentinel.extract.selectors import selectors, steadiness
from sentinel.text.dates import WrittenDate

MAX_RECORDS = 12
MAX_BLOCKS = 400
ID_ATTRIBUTES = ("id", "data-post-id", "data-comment-id", "data-id", "data-pid", "name", "href")

Matches = Sequence[tuple[Record, Block]]


class Parts:
    """For each selector, the first element with text that it matches in each post."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records[:: len(records) // MAX_RECORDS + 1]
        self.matches: dict[str, list[tuple[Record, Block]]] = defaultdict(list)
        for record in self.records:
            first: dict[str, Block] = {}
            for block in _blocks(record):
                if 0 < block.size < 2 * MAX_DATE_LINE or block.tag in ("time", "meta"):
                    for selector in selectors(block):
                        first.setdefault(selector, block)
            for selector, block in first.items():
                self.matches[selector].append((record, block))
        self._author = cache(lambda block: read_author(block.node))
        self._likeness = cache(self._author_likeness)
        self._date = cache(lambda block: read_date(block.node))

    def author(self) -> str | None:
        def marked_score(matches: Matches) -> float:
            is_marked = any(any_between(r.page.authors, b.index, b.end) for r, b in matches)
            return self._author_score(matches) if is_marked else 0

        return self._best(marked_score, least=1) or self._best(self._author_score)

    def guest(self, author: str | None) -> str | None:
        """The box around a member's link, which holds the bare name of a visitor."""
        links = [block for _, block in self.matches[author] if block.link] if author else []
        boxes = [(block.link or block).parent for block in links]
        names = {box: self._author(link) for box, link in zip(boxes, links, strict=True) if box}

        def score(matches: Matches) -> float:
            return sum(
                block in names and names[block] == self._author(block) for _, block in matches
            )

        return self._best(score)

    def date(self) -> str | None:
        return self._best(self._date_score)

    def dates(self, selector: str | None) -> list[WrittenDate]:
        matches = self.matches[selector] if selector else []
        return [written for _, block in matches if (written := self._date(block))]

    def _best(self, score: Callable[[Matches], float], least: float = 0.3) -> str | None:
        score = cache(score)
        scores = {
            selector: score(tuple(matches)) * steadiness(selector)
            for selector, matches in self.matches.items()
            if 2 * len(matches) >= len(self.records)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] > least * len(self.records) else None

    def _author_score(self, matches: Matches) -> float:
        total, names = 0.0, []
        for record, block in matches:
            if likeness := self._likeness(record, block):
                names.append(self._author(block))
                total += likeness
        # A label is the same in every post, and a rank in many.
        distinct = len(set(names))
        if not names or (distinct == 1 and len(names) > 2 and total < len(names)):
            return 0
        return total * (0.5 + 0.5 * sqrt(distinct / len(names)))

    def _author_likeness(self, record: Record, block: Block) -> float:
        name = self._author(block) if block.size <= 2 * MAX_NAME else None
        if not name or not any(map(str.isalpha, name)) or name.endswith((":", "：")):
            return 0
        return _name_likeness(record, block, name)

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

    def identity(self) -> tuple[str | None, str]:
        """The element (None for the post itself) and attribute whose value tells posts apart."""
        own = {read_id(record.post.node, "id")[0] for record in self.records}
        if len(own - {None, "0", "1"}) == len(self.records):
            return None, "id"
        values: dict[tuple[str | None, str], dict[int, str | None]] = defaultdict(dict)
        for number, record in enumerate(self.records):
            for block in _blocks(record):
                for attribute in _id_attributes(record, block):
                    holders = [None] if block is record.post else _holders(block, attribute)
                    for holder in holders:
                        if number not in values[holder, attribute]:
                            values[holder, attribute][number] = read_id(block.node, attribute)[0]

        def merit(source: tuple[str | None, str]) -> tuple[int, bool, bool]:
            found = {(self.records[n].page, value) for n, value in values[source].items() if value}
            # Numbers that start again on every page are only positions.
            firsts = {page for page, value in found if value in ("0", "1")}
            is_position = 2 * len(firsts) > len({page for page, _ in found})
            return len(found), not is_position, source[1] != "href"

        best = max(values, key=merit, default=None)
        return best if best and merit(best)[0] >= 0.8 * len(self.records) else (None, "id")


def signature_selector(records: Sequence[Record]) -> str | None:
    votes = Counter(
        selector
        for record in records
        for block in record.page.doc.blocks[record.body.end : record.end]
        if block.role & Role.SIGNATURE and block.size
        for selector in selectors(block)[:1]
    )
    return votes.most_common(1)[0][0] if votes else None


def omitted_selector(records: Sequence[Record]) -> str | None:
    """The boxes without prose that nearly every body has: they are the theme's."""
    posts_with: dict[str, set[Record]] = defaultdict(set)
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


def _blocks(record: Record) -> Iterator[Block]:
    """A post's blocks, without quotes, signature and, if it has a heading, the body's insides."""
    page, body = record.page, record.body
    blocks = page.doc.blocks
    has_heading = any_between(page.dates, record.start, body.index) or any_between(
        page.dates, body.end, record.end
    )
    inner_end = body.index + 1 if has_heading else body.end
    own = blocks[record.start : inner_end] + blocks[body.end : record.end]
    return (block for block in own[:MAX_BLOCKS] if not page.aside[block.index])


def _name_likeness(record: Record, block: Block, name: str) -> float:
    page = record.page
    likeness = 0.6 + 0.1 * (block.tag in ("b", "strong"))
    if any_between(page.dates, block.end, block.end + 3):
        likeness += 0.1
    if any_between(page.authors, block.index, block.end):
        likeness += 0.6
    link = block.link
    if link and is_profile_link(link.attributes["href"]):
        likeness += 0.4
    likeness += 0.15 * any(
        part.attributes.get("itemprop") == "author" for part in islice(block.ancestors(), 2)
    )
    for part in (block, block.parent):
        likeness += 0.15 * bool(part and part.role & Role.AUTHOR)
    is_detail = block.role & (Role.PROFILE_DETAIL | Role.DATE) and not (
        link and block.role & Role.AUTHOR
    )
    if is_detail or block.holds(record.body):
        likeness *= 0.4
    # An avatar's initial, a subject line, a post's number, or a name run together with a rank.
    if len(name) == 1 or name.count(" ") > 2 or name.startswith(("#", "Re:", "RE:")):
        likeness *= 0.4
    parts = sum(
        bool(part.text) and (part is block or not any_between(page.dates, part.index, part.end))
        for part in page.doc.blocks[block.index : block.end]
    )
    # On other pages, a box around the name may hold a badge too.
    likeness *= 1 if block.text or block.link else 0.7
    return likeness / max(1, parts) - min(0.2, (block.index - record.start) / 200)


def _id_attributes(record: Record, block: Block) -> Iterator[str]:
    for attribute in filter(block.attributes.__contains__, ID_ATTRIBUTES):
        value = block.attributes[attribute]
        if not value or (block is not record.post and block.role & Role.AUTHOR):
            continue
        if attribute != "href" or "#" in value or not PROFILE_LINK.search(value):
            yield attribute


def _holders(block: Block, attribute: str) -> list[str | None]:
    return [f"{selector}[{attribute}]" for selector in selectors(block)[:3]]
