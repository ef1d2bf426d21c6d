"""What a listing page says about the threads and boards behind it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from sentinel.extract.html.document import Document
from sentinel.extract.listing import ListingRow, read_links, read_rows
from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Page, PageKind, thread_number
from sentinel.model.record import digest, utc_now
from sentinel.model.visit import Anchor, Outlink
from sentinel.strategy.candidates import CandidatePattern, rank_candidates
from sentinel.strategy.paging import is_pager_link
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.shapes import is_safe_to_try, link_shape
from sentinel.strategy.urls import MAX_URL_LENGTH, clean_url, host_of, is_action, is_alias
from sentinel.text.width import text_size

Links = Mapping[Anchor, LexborNode]
# Gives the series and the address to fetch, for a link of the wanted kind.
Identify = Callable[[str], tuple[str, str] | None]
IdentifyLink = Callable[[Anchor], tuple[str, str] | None]

FEWEST_LISTED = 3
LOWEST_LISTING_SCORE = 0.3
CANDIDATES = 4
MOST_COUNTERS = 6
# What the score of links with nothing beside them is multiplied by.
BARE_ROWS = 0.2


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
    hosts = Counter(host_of(anchor.url) for anchor in read_links(doc))
    # A saved page's own address may be unknown.
    links = site_links(doc, [host_of(doc.url), *dict(hosts.most_common(1))])
    lists = (_main_list(candidate, links) for candidate in rank_candidates(links)[:CANDIDATES])
    score, titles = max(lists, key=lambda scored: scored[0], default=(0.0, {}))
    if len(titles) < FEWEST_LISTED or score < LOWEST_LISTING_SCORE:
        return []
    return [ListedThread(key, anchor.url, anchor.text) for key, anchor in titles.items()]


def _main_list(candidate: CandidatePattern, links: Links) -> tuple[float, dict[str, Anchor]]:
    """A listing's rows give dates and counts beside each title; menus and side boxes do not."""
    titles = {key: links[anchor] for key, anchor in candidate.links.items()}
    rows = read_rows(titles, utc_now(), UTC)
    detailed = {key for key, row in rows.items() if row.active_at or row.counts}
    listed = detailed if 2 * len(detailed) > len(rows) else rows
    share = max(BARE_ROWS, len(detailed) / len(rows))
    return candidate.score * share, {key: candidate.links[key] for key in titles if key in listed}


def by_pattern(pattern: UrlPattern, *, exact: bool = False, scope: str | None = None) -> Identify:
    def identify(url: str) -> tuple[str, str] | None:
        values = pattern.match(url, exact=exact)
        if not values or (pattern.fits_anything() and is_action(url)):
            return None
        series = f"{values[scope]}/{values['id']}" if scope else values["id"]
        return series, urljoin(url, pattern.fill(values))

    return identify


def thread_finder(layout: ForumStructure) -> Identify:
    """Threads at a further pattern may count for themselves, so their series names the pattern."""
    by_name = not url_pattern(layout.pattern or "").numeric
    main = by_pattern(url_pattern(layout.pattern or ""), scope=layout.id_scope)
    others = [by_pattern(url_pattern(text)) for text in layout.other_patterns]

    # Where threads go by name, a numbered board may fit their pattern too.
    boards = [p for p in map(url_pattern, layout.listing_patterns) if p.numeric and by_name]

    def identify(url: str) -> tuple[str, str] | None:
        if named := main(url):
            return None if any(board.match(url) for board in boards) else named
        found = ((number, named) for number, find in enumerate(others) if (named := find(url)))
        return next(((f"~{number}/{key}", url) for number, (key, url) in found), None)

    return identify if others or boards else main


def thread_pattern(layout: ForumStructure, series: str) -> UrlPattern:
    other = re.match(r"~(\d+)/", series)
    chosen = layout.other_patterns[int(other[1]) :][:1] if other else []
    return url_pattern(chosen[0] if chosen else layout.pattern or "")


def board_finder(layout: ForumStructure, page: Page, next_url: str | None) -> IdentifyLink:
    """Recognises the links from one listing to others."""
    finders = [by_pattern(url_pattern(text), exact=True) for text in layout.listing_patterns]
    by_name = any("{key}" in text for text in layout.listing_patterns)
    # Where boards go by name, a sub-board is a folder in its parent's.
    child = re.compile(
        rf"{re.escape(page.url.rstrip('/'))}/(?!(?:feed|rss|page)\b)[^\W\d][\w%-]*/?"
    )

    def identify(anchor: Anchor) -> tuple[str, str] | None:
        if (url := anchor.url) == next_url:
            return None
        for number, find in enumerate(finders):
            if named := find(url):
                series = f"{number}:{named[0]}"
                return None if series == page.series else (series, named[1])
        if by_name and page.kind == "listing" and page.depth and child.fullmatch(url):
            return None if is_action(url) or is_pager_link(anchor) else (url, url)
        is_adopted = layout.listing_shapes and link_shape(anchor) in layout.listing_shapes
        return (url, url) if is_adopted and url != page.url and is_safe_to_try(anchor) else None

    return identify


def entries(
    kind: PageKind, links: Links, identify: IdentifyLink, now: datetime, zone: tzinfo
) -> list[Outlink]:
    """One entry for each thread or board that the links name, marked by its row."""
    titles: dict[str, tuple[Anchor, str]] = {}
    for anchor in links:
        if named := identify(anchor):
            series, url = named
            if series not in titles or _prominence(anchor) > _prominence(titles[series][0]):
                titles[series] = anchor, url
    rows = read_rows({series: links[anchor] for series, (anchor, _) in titles.items()}, now, zone)
    for series, row in rows.items():
        row.counts = [count for count in row.counts if count != thread_number(series)]
    views = _view_column(rows.values()) if kind == "thread" else None
    return [
        Outlink(
            kind=kind,
            series=series,
            url=url,
            title=anchor.text or None,
            mark=_mark(rows[series], thread_number(series), views)
            if kind == "thread" or rows[series].active_at
            else None,
            counts=[_number(count) for count in reversed(rows[series].counts[-MOST_COUNTERS:])],
            active_at=rows[series].active_at,
            relative=rows[series].relative,
        )
        for series, (anchor, url) in titles.items()
    ]


def _prominence(anchor: Anchor) -> tuple[bool, int]:
    letters = text_size(re.sub(r"[\W\d]", "", anchor.text))
    return bool(letters) and not (is_action(anchor.url) or is_alias(anchor.url)), letters


def _view_column(rows: Iterable[ListingRow]) -> int | None:
    """Which counter, from the row's end, counts views: the largest of several."""
    totals: Counter[int] = Counter()
    for row in rows:
        for column, count in enumerate(reversed(row.counts)):
            totals[column] += _number(count)
    return totals.most_common(1)[0][0] if len(totals) > 1 else None


def _number(count: str) -> int:
    """Only roughly, for one that is abbreviated."""
    return int(re.sub(r"\D", "", count)[:12]) * (1000 if count[-1].isalpha() else 1)


def _mark(row: ListingRow, series: str, views: int | None) -> str | None:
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
