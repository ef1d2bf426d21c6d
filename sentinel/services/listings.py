"""What a listing page says about the threads and boards behind it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from sentinel.extract.document import Document
from sentinel.extract.listing import Row, read_links, read_rows
from sentinel.model.layout import Layout
from sentinel.model.pages import Page, PageKind
from sentinel.model.record import digest
from sentinel.model.visit import Anchor, Entry
from sentinel.strategy.candidates import rank_candidates, width
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import MAX_URL_LENGTH, clean_url, host_of, is_action, is_alias

Links = Mapping[Anchor, LexborNode]
# Gives the series and the address to fetch, for a link of the wanted kind.
Identify = Callable[[str], tuple[str, str] | None]

FEWEST_LISTED = 3
LOWEST_LISTING_SCORE = 1.0


@dataclass(slots=True)
class ListedThread:
    id: str
    url: str
    title: str


def site_links(doc: Document, hosts: Sequence[str]) -> dict[Anchor, LexborNode]:
    """The page's links to the given hosts, without session IDs."""
    return {
        replace(anchor, url=clean_url(anchor.url)): node
        for anchor, node in read_links(doc).items()
        if host_of(anchor.url) in hosts and len(anchor.url) <= MAX_URL_LENGTH
    }


def listed_threads(doc: Document) -> list[ListedThread]:
    """The threads of a listing's main list, judged from this page alone."""
    anchors = [replace(anchor, url=clean_url(anchor.url)) for anchor in read_links(doc)]
    hosts = Counter(host_of(anchor.url) for anchor in anchors)
    # A saved page's own address may be unknown.
    own = {host_of(doc.url), *dict(hosts.most_common(1))}
    best = next(iter(rank_candidates(a for a in anchors if host_of(a.url) in own)), None)
    if best is None or len(best.links) < FEWEST_LISTED or best.score < LOWEST_LISTING_SCORE:
        return []
    titles = [
        (values["id"], anchor)
        for anchor in anchors
        if width(anchor.text) > 1 and (values := best.pattern.match(anchor.url, exact=True))
    ]
    widths: Counter[str] = Counter()
    for _, anchor in titles:
        widths[_tags(anchor)] += width(anchor.text)
    main = widths.most_common(1)[0][0].split()
    listed = {
        key
        for key, anchor in titles
        if _tags(anchor).split()[:2] == main[:2] or set(main[1:]) <= set(_tags(anchor).split())
    }
    return [ListedThread(key, a.url, a.text) for key, a in best.links.items() if key in listed]


def _tags(anchor: Anchor) -> str:
    return anchor.place.partition(" ")[2]


def by_pattern(pattern: UrlPattern, *, exact: bool = False) -> Identify:
    # A pattern such as /{key}/ also fits /logout/.
    fits_anything = not pattern.numeric and not re.search(
        r"[a-z]", re.sub(r"\{\w+\}|\.\w+$", "", pattern.text)
    )

    def identify(url: str) -> tuple[str, str] | None:
        values = pattern.match(url, exact=exact)
        if values and fits_anything and is_action(url):
            return None
        return (values["id"], urljoin(url, pattern.fill(values))) if values else None

    return identify


def board_finder(layout: Layout, page: Page, next_url: str | None) -> Identify:
    """Recognises the links from one listing to others."""
    finders = [by_pattern(url_pattern(text), exact=True) for text in layout.listing_patterns]
    by_name = any("{key}" in text for text in layout.listing_patterns)
    # Where boards go by name, a sub-board is a folder in its parent's.
    child = re.compile(
        rf"{re.escape(page.url.rstrip('/'))}/(?!(?:feed|rss|page)\b)[^\W\d][\w%-]*/?"
    )

    def identify(url: str) -> tuple[str, str] | None:
        if url == next_url:
            return None
        for number, find in enumerate(finders):
            if named := find(url):
                series = f"{number}:{named[0]}"
                return None if series == page.series else (series, named[1])
        return (
            (url, url)
            if by_name and page.depth and child.fullmatch(url) and not is_action(url)
            else None
        )

    return identify


def entries(
    kind: PageKind, links: Links, identify: Identify, now: datetime, zone: tzinfo
) -> list[Entry]:
    """One entry for each thread or board that the links name, marked by its row."""
    titles: dict[str, tuple[Anchor, str]] = {}
    for anchor in links:
        if named := identify(anchor.url):
            series, url = named
            if series not in titles or _prominence(anchor) > _prominence(titles[series][0]):
                titles[series] = anchor, url
    rows = read_rows({series: links[anchor] for series, (anchor, _) in titles.items()}, now, zone)
    views = _view_column(rows.values()) if kind == "thread" else None
    return [
        Entry(
            kind=kind,
            series=series,
            url=url,
            title=anchor.text or None,
            mark=_mark(rows[series], series, views)
            if kind == "thread" or rows[series].active_at
            else None,
            active_at=rows[series].active_at,
            relative=rows[series].relative,
        )
        for series, (anchor, url) in titles.items()
    ]


def _prominence(anchor: Anchor) -> tuple[bool, int]:
    letters = width(re.sub(r"[\W\d]", "", anchor.text))
    return bool(letters) and not (is_action(anchor.url) or is_alias(anchor.url)), letters


def _view_column(rows: Iterable[Row]) -> int | None:
    """Which counter, from the row's end, counts views: the largest of several."""
    totals: Counter[int] = Counter()
    for row in rows:
        for column, count in enumerate(reversed(row.counts)):
            totals[column] += int(re.sub(r"\D", "", count)) * (1000 if count[-1].isalpha() else 1)
    return totals.most_common(1)[0][0] if len(totals) > 1 else None


def _mark(row: Row, series: str, views: int | None) -> str | None:
    counts = [count for column, count in enumerate(reversed(row.counts)) if column != views]
    details: set[str] = set()
    for link in row.links:
        address = f"{clean_url(link)}#{link.partition('#')[2]}"
        # The thread's own links vary with the listing's page, but may name its last post.
        own = re.search(rf"(?<!\d){re.escape(series)}(?!\d)", address)
        details.update(re.findall(r"\d{3,}", address) if own else [address])
    details.discard(series)
    if row.active_at and not row.relative:
        details.add(row.active_at.isoformat())
    return digest(*counts, *sorted(details)) if counts or details or row.active_at else None
