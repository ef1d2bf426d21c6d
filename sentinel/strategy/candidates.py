"""Which links lead to threads: those that share a pattern and have long, varied texts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from urllib.parse import urljoin

from sentinel.model.visit import Anchor
from sentinel.strategy.induction import induce
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.urls import (
    is_action,
    is_action_label,
    is_alias,
    is_aside,
    is_media,
    is_rearranged,
    split_url,
)
from sentinel.text.width import text_size

MAX_CANDIDATES = 40
MAX_GROUP = 200
# In letters: names and menu entries are about as short as the first, titles reach the second.
NAVIGATION_WIDTH = 9
TITLE_WIDTH = 40
# That of about five long titles, or fifteen short ones.
CONVINCING_SCORE = 5


@dataclass(slots=True)
class CandidatePattern:
    pattern: UrlPattern
    # The most title-like link to each ID, in the order of the pages.
    links: dict[str, Anchor]
    score: float

    def addresses(self, pattern: UrlPattern) -> list[str]:
        """The first page of each ID, as `pattern` writes it."""
        links = (link.url for link in self.links.values())
        urls = (
            urljoin(url, pattern.fill(values)) for url in links if (values := pattern.match(url))
        )
        # A pattern such as /{slug}/{key} also fits members and the log-out link.
        return [url for url in urls if pattern.numeric or not (is_action(url) or is_aside(url))]

    @property
    def is_convincing(self) -> bool:
        """Whether its links are a listing's titles, and not a front page's few latest posts."""
        into_pages = sum(link.has_fragment for link in self.links.values())
        return self.score >= CONVINCING_SCORE and 2 * into_pages < len(self.links)

    def fits(self, pattern: UrlPattern, *, exact: bool = False) -> bool:
        """Whether another pattern reads the same IDs in these links."""
        found = ((key, pattern.match(link.url, exact=exact)) for key, link in self.links.items())
        return all(values and values["id"] == key for key, values in found)


def rank_candidates(anchors: Iterable[Anchor]) -> list[CandidatePattern]:
    """The patterns among one site's links, the likeliest to be threads first."""
    usable = [anchor for anchor in dict.fromkeys(anchors) if may_be_content(anchor)]
    groups = sorted(_groups(usable), key=len, reverse=True)
    patterns = {found.text: found for urls in groups if (found := induce(urls[:MAX_GROUP]))}
    candidates = [rate(pattern, usable) for pattern in list(patterns.values())[:MAX_CANDIDATES]]
    return sorted((c for c in candidates if c.links), key=lambda c: c.score, reverse=True)


def may_be_content(anchor: Anchor) -> bool:
    if not any(map(str.isalpha, anchor.text)) or is_action_label(anchor.text):
        return False
    return not any(
        test(anchor.url) for test in (is_action, is_alias, is_rearranged, is_aside, is_media)
    )


def _groups(anchors: Sequence[Anchor]) -> list[list[str]]:
    """Links of one shape in one place: all of them, and those that also start alike."""
    groups: dict[object, dict[str, None]] = defaultdict(dict)
    paths = [re.split(r"[/?]", split_url(anchor.url)[0]) for anchor in anchors]
    shared = len(commonprefix([folders[:-1] for folders in paths]))
    for anchor, folders in zip(anchors, paths, strict=True):
        path, parameters = split_url(anchor.url)
        shape = (anchor.place, anchor.has_fragment, len(folders), *sorted(parameters))
        script = folders[-1] if parameters else "".join(re.findall(r"[^/]*\?", path))
        words = tuple(value for value in parameters.values() if value.isalpha())
        groups[shape, script][anchor.url] = None
        groups[shape, script, words][anchor.url] = None
        groups[shape, script, words, re.sub(r"\d.*", "", folders[shared])][anchor.url] = None
        if not any(map(str.isalpha, folders[-1])):
            groups[shape, re.sub(r"\d+", "0", folders[-1]), None][anchor.url] = None
    return [list(urls) for urls in dict.fromkeys(map(tuple, groups.values()))]


def rate(pattern: UrlPattern, anchors: Sequence[Anchor], *, exact: bool = True) -> CandidatePattern:
    links: dict[str, Anchor] = {}
    for anchor in anchors:
        if values := pattern.match(anchor.url, exact=exact):
            known = links.setdefault(values["id"], anchor)
            if _likeness(anchor.text) > _likeness(known.text):
                links[values["id"]] = anchor
    total = max(0.0, sum(map(_likeness, {anchor.text for anchor in links.values()})))
    # Weighting by the mean keeps a menu of hundreds of short names from outscoring the titles.
    score = total * total / max(1, len(links))
    # Of two patterns for the same links, the one that fixes more wins.
    loose = len(re.findall(r"\{(?:key|path)\}", pattern.text)) + 2 * pattern.fits_anything()
    return CandidatePattern(
        pattern, links, score * 0.75**loose * 0.97 ** pattern.text.count("{slug}")
    )


def _likeness(text: str) -> float:
    """From slightly below 0 for navigation to 1 for a title. Dates and counters are not words."""
    letters = text_size(re.sub(r"[\d:/-]+", "", text))
    return (min(letters, TITLE_WIDTH) - NAVIGATION_WIDTH) / (TITLE_WIDTH - NAVIGATION_WIDTH) + 0.1
