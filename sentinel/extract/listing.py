"""A page's links, and the rows of a listing that they stand in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from itertools import islice, takewhile
from statistics import mode
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from sentinel.extract.html.document import Document
from sentinel.model.visit import Anchor
from sentinel.text.dates import find_date, parse_date

MAX_LINKS = 5000
LINKS = "a[href], link[rel~=next][href]"
MAX_TEXT = 300
PLACE_DEPTH = 4
ROW_DEPTH = 8
ROW_SIBLINGS = 6
ROW_PIECES = 60
PAGER_TEXT = 20
DATE_TEXT = 70
PAGER = (
    '[rel~="next" i], a[href^="?"], a[href*="page" i], a[class*="next" i], '
    '[class*="pag" i] a, [class*="pg" i] a'
)
COUNT = re.compile(
    r"[^\W\d]*\W{0,3}(\d+(?:[,. ]\d{3})*(?:[.,]\d)?[km万]?)\s?[^\W\d]*\W?", re.IGNORECASE
)
NEXT_CLASS = re.compile(r"(?<![^\s_-])ne?xt(?![^\s_-])", re.IGNORECASE)
NO_DIGITS = str.maketrans("", "", "0123456789")
SHARED = object()


@dataclass(slots=True)
class ListingRow:
    """What a listing says beside one link."""

    links: list[str] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)
    active_at: datetime | None = None
    # True when `active_at` comes from words such as "3 hours ago".
    relative: bool = False


def read_links(doc: Document) -> dict[Anchor, LexborNode]:
    """The page's distinct links, in order, each with its first element."""
    links: dict[Anchor, LexborNode] = {}
    for node in doc.tree.css(LINKS)[:MAX_LINKS]:
        if anchor := _anchor(doc, node, _text(node), _place(node)):
            links.setdefault(anchor, node)
    return links


def has_unread_links(doc: Document) -> bool:
    return len(doc.tree.css(LINKS)) > MAX_LINKS


def own_links(
    doc: Document, thread_id: str, may_be_next: Callable[[str, str], bool], *, every: bool
) -> dict[Anchor, int]:
    """The links of a thread page that could lead to more of the thread.

    Most of a page's links name its thread, and resolving them is slow. So unless `every` one is
    wanted, the last of those that differ only in numbers stands for all but a likely next page,
    and has their number.
    """
    chosen: dict[object, tuple[LexborNode, str]] = {}
    hrefs: dict[object, set[str]] = defaultdict(set)
    for node in doc.tree.css(_pager_selector(doc, thread_id))[:MAX_LINKS]:
        text, attributes = _text(node), node.attributes
        href = attributes.get("href") or ""
        is_next = len(text) <= PAGER_TEXT and (
            may_be_next(href, text) or "next" in _rel(attributes)
        )
        key = (href, text, _rel(attributes)) if every or is_next else href.translate(NO_DIGITS)
        chosen[key] = node, text
        hrefs[key].add(href)
    anchors = ((_anchor(doc, *link), len(hrefs[key])) for key, link in chosen.items())
    return {anchor: count for anchor, count in anchors if anchor}


def _pager_selector(doc: Document, thread_id: str) -> str:
    """A link names its thread itself, or is relative and takes the name from the page's path."""
    needle = re.split(r"[^\w.-]", thread_id)[0]
    folder, _, name = urlsplit(doc.base).path.rpartition("/")
    inheriting = PAGER if needle in folder else 'a[href^="?"]' if needle in name else None
    return ", ".join(filter(None, [f'[href*="{needle}"]:is(a, [rel~="next" i])', inheriting]))


def feed_links(doc: Document) -> list[str]:
    nodes = doc.tree.css('link[rel~=alternate][href]:is([type*="rss" i], [type*="atom" i])')
    return [url for node in nodes if (url := doc.resolve(node.attributes["href"] or ""))]


def read_rows(
    titles: Mapping[str, LexborNode], now: datetime, zone: tzinfo
) -> dict[str, ListingRow]:
    """The row of each title link: all the markup around it that holds no other title."""
    owners: dict[int, object] = {}
    for key, title in titles.items():
        for node in (title, *islice(_ancestors(title), ROW_DEPTH)):
            owners[node.mem_id] = key if owners.get(node.mem_id, key) == key else SHARED
    rows = {key: _row_element(key, title, owners) for key, title in titles.items()}
    # Some listings put the details in the elements between one title's and the next.
    gaps = [gap for row in rows.values() if (gap := _gap(row, owners)) is not None]
    details = mode(gaps) if gaps else 0
    return {
        key: _read_row([row, *islice(_following(row), details)], titles[key], now, zone)
        for key, row in rows.items()
    }


def _anchor(doc: Document, node: LexborNode, text: str, place: str = "") -> Anchor | None:
    attributes = node.attributes
    href = attributes.get("href") or ""
    url = None if href.startswith("#") else doc.resolve(href)
    return Anchor(url, text, place, _rel(attributes), "#" in href) if url else None


def _rel(attributes: Mapping[str, str | None]) -> str:
    rel = (attributes.get("rel") or "").lower()
    return f"{rel} next" if NEXT_CLASS.search(attributes.get("class") or "") else rel


def _text(node: LexborNode) -> str:
    return " ".join(node.text()[: 4 * MAX_TEXT].split())[:MAX_TEXT]


def _place(node: LexborNode) -> str:
    first_class = re.match(r"\s*([a-zA-Z_-]*)", node.attributes.get("class") or "")
    tags = (ancestor.tag or "" for ancestor in islice(_ancestors(node), PLACE_DEPTH))
    return " ".join([first_class[1] if first_class else "", *tags])


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.tag not in {"body", "html"}:
        yield parent
        node = parent


def _following(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := node.next) is not None:
        if sibling.is_element_node or (sibling.text_content or "").strip():
            yield sibling
        node = sibling


def _row_element(key: str, title: LexborNode, owners: Mapping[int, object]) -> LexborNode:
    own = takewhile(lambda node: owners[node.mem_id] == key, islice(_ancestors(title), ROW_DEPTH))
    return [title, *own][-1]


def _gap(row: LexborNode, owners: Mapping[int, object]) -> int | None:
    """How many siblings stand before the next row; None for the last of a list."""
    siblings = enumerate(islice(_following(row), ROW_SIBLINGS + 1))
    return next((count for count, node in siblings if node.mem_id in owners), None)


def _read_row(
    nodes: list[LexborNode], title: LexborNode, now: datetime, zone: tzinfo
) -> ListingRow:
    row = ListingRow()
    dated: set[str] = set()
    for node in nodes:
        for part in islice(node.traverse(include_text=True), 10 * ROW_PIECES):
            if part.tag != "-text":
                attributes = part.attributes
                row.links += filter(None, [attributes.get("href")])
                dated.update(filter(None, map(attributes.get, ("datetime", "title"))))
            elif (text := (part.text_content or "").strip()) and (parent := part.parent):
                count = COUNT.fullmatch(text) if len(text) < PAGER_TEXT else None
                # A member called "amy16" is no counter, and neither is "Jan 3".
                if count and (text.isdigit() or (parent.tag != "a" and not find_date(text))):
                    row.counts.append(count[1])
                elif parent.mem_id != title.mem_id:
                    dated.update((text, _text(parent)))
    # A thread's title or preview may speak of "yesterday" or of a date.
    subject = _text(title)
    _date_row(
        row,
        {
            text
            for text in dated
            if _may_be_date(text)
            and text not in subject
            and (len(subject) < PAGER_TEXT or subject not in text)
        },
        now,
        zone,
    )
    return row


def _may_be_date(text: str) -> bool:
    return len(text) <= (DATE_TEXT if any(map(str.isdigit, text)) else PAGER_TEXT)


def _date_row(row: ListingRow, texts: set[str], now: datetime, zone: tzinfo) -> None:
    """The latest date; of two that are the same day, the one that does not drift with `now`."""
    dates = []
    for text in texts:
        if (moment := parse_date(text, now, zone)) and moment <= now + timedelta(days=1):
            relative = parse_date(text, now + timedelta(minutes=1), zone) != moment
            dates.append((moment - timedelta(days=relative), moment, relative))
    if dates:
        _, row.active_at, row.relative = max(dates)
