"""Learning whether a forum's thread IDs can be counted, and how it answers for a missing one."""

import re
from collections.abc import Mapping
from itertools import pairwise
from statistics import median
from urllib.parse import urljoin

from sentinel.errors import InputError
from sentinel.extract.html.document import Document
from sentinel.model.layout import ForumStructure
from sentinel.services.discovery.sample import Sample, Step
from sentinel.services.discovery.threads import ThreadFinder
from sentinel.services.parsing.outcomes import visible_lines
from sentinel.strategy.candidates import CandidatePattern
from sentinel.strategy.induction import count_patterns
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.urls import clean_url, names_id

# Counting pays while at least this share of IDs are threads.
LOWEST_DENSITY = 0.25
DENSITY_PROBES = 8
NEWEST = 20
SURE_GAP = 2
WORDS = re.compile(r"[^\W\d]{2}[-_+][^\W\d]{2}|%")


def choose_strategy(
    finder: ThreadFinder, layout: ForumStructure, candidate: CandidatePattern
) -> Step[None]:
    """Set the layout's count pattern, its signs of a missing thread, and its strategy."""
    sample, threads = finder.sample, finder.pages

    def texts(doc: Document | None) -> list[str]:
        return [post.text for post in finder.posts(doc)]

    def address(pattern: UrlPattern, values: Mapping[str, str]) -> str:
        return urljoin(layout.origin or "", pattern.fill(values))

    pattern = candidate.pattern
    known = [
        (values, doc) for url, doc in threads.items() if (values := pattern.match(url, exact=True))
    ]
    if not known:
        return
    # A thread of a board other than number 1 shows best whether the board's number matters.
    values, doc = max(known, key=lambda pair: (bool(texts(pair[1])), "1" not in pair[0].values()))
    counted = None
    # Counting writes 42 where such a forum writes 00042.
    is_padded = any(key.startswith("0") for key in candidate.links)
    for guess in () if is_padded else count_patterns(pattern, _least_alike(candidate, values)):
        url = address(guess, values)
        if texts((yield from sample.fetch([url])).get(url))[:1] == texts(doc)[:1]:
            counted = guess
            break

    if counted is None and (pattern.numeric or _keys_are_titles(candidate)):
        layout.id_scope = _board_placeholder(candidate)
    ids = sorted(map(int, candidate.links)) if pattern.numeric else []
    unused = str(3 * int(median(ids)) + 100_003) if ids else values["id"][::-1]
    url = address(counted or pattern, {**values, "id": unused})
    answers_anything = bool(texts((yield from sample.fetch([url])).get(url)))
    if not answers_anything:
        _learn_missing(sample, layout, url, threads)
    if counted and not answers_anything:
        layout.count_pattern = counted.text

    forced = sample.site.options.strategy
    if forced == "ids" and layout.count_pattern is None:
        raise InputError(f"The threads at {pattern} cannot be counted; use -a strategy=links")
    if forced in {"ids", "links"} or counted is None or answers_anything:
        layout.strategy = "ids" if forced == "ids" else "links"
        return
    newest = ids[-NEWEST:]
    # The median overlooks a few long gaps, such as removed spam leaves.
    dense = median([b - a for a, b in pairwise(newest)] or [1]) <= SURE_GAP
    if not dense:
        low, high = ids[len(ids) // 4], ids[3 * len(ids) // 4]
        spread = {
            low + (high - low) * step // (DENSITY_PROBES + 1) + 1
            for step in range(1, DENSITY_PROBES + 1)
        }
        pages = yield from sample.fetch(address(counted, {"id": str(n)}) for n in spread)
        # Where replies share the sequence, a reply's ID may redirect to its thread.
        own = [
            doc
            for url, doc in pages.items()
            if names_id(clean_url(doc.url), counted.id_in(url) or "")
        ]
        dense = sum(bool(texts(doc)) for doc in own) >= LOWEST_DENSITY * len(spread)
    layout.strategy = "ids" if dense else "links"


def _least_alike(candidate: CandidatePattern, values: Mapping[str, str]) -> Mapping[str, str]:
    return min(_values(candidate), key=lambda other: len(other.items() & values.items()))


def _values(candidate: CandidatePattern) -> list[dict[str, str]]:
    return [m for link in candidate.links.values() if (m := candidate.pattern.match(link.url))]


def _board_placeholder(candidate: CandidatePattern) -> str | None:
    """A part that the address cannot do without, and that many threads share, is their board."""
    matches = _values(candidate)
    counts = {name: len({values[name] for values in matches}) for name in matches[0]}
    shared = (name for name, count in counts.items() if 1 < count <= len(matches) / 2)
    # Of a category and a board, the board has more names.
    return max(shared, key=counts.__getitem__, default=None)


def _keys_are_titles(candidate: CandidatePattern) -> bool:
    """Threads in two boards can have one title, but never one random key."""
    return 2 * sum(bool(WORDS.search(key)) for key in candidate.links) > len(candidate.links)


def _learn_missing(
    sample: Sample, layout: ForumStructure, url: str, threads: Mapping[str, Document]
) -> None:
    fetched, doc = sample.responses.get(url), sample.document(url)
    layout.missing_status = fetched.status if fetched else None
    if doc is None or layout.missing_status in {404, 410}:
        return
    others = filter(None, [sample.document(sample.site.url), *threads.values()])
    ordinary = {line for other in others for line in visible_lines(other)}
    own = (line for line in visible_lines(doc) if line not in ordinary)
    layout.missing_notice = max(own, key=len, default=None)
