"""Telling a thread from a page that only shows some of its posts, by where its links lead.

An imageboard previews each thread on the board's page, and a tree-shaped forum gives each post a
page of its own. In both, a link leads to a page with some of the same posts, and more.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping

from sentinel.extract.html.document import Document
from sentinel.model.visit import Anchor
from sentinel.services.discovery.sample import Sample, Step
from sentinel.strategy.induction import induce
from sentinel.strategy.pattern import UrlPattern
from sentinel.strategy.shapes import is_safe_to_try, link_shape
from sentinel.strategy.urls import names_id

MOST_SHAPES = 3
MOST_EXAMPLES = 200
TRIES = 3

# Gives the texts of the posts on each of some pages, by a template learnt from them.
type ReadTexts = Callable[[Mapping[str, Document]], dict[str, set[str]]]


def find_fuller_view(
    sample: Sample, pattern: UrlPattern | None, texts: Mapping[str, set[str]], read: ReadTexts
) -> Step[UrlPattern | None]:
    """The pattern of the pages that the sampled ones, with these posts, only show a part of."""
    is_single = all(len(found) == 1 for found in texts.values())
    for links in _shapes(sample, pattern, texts, is_single)[:MOST_SHAPES]:
        if (fuller := induce(list(links)[:MOST_EXAMPLES])) is None:
            continue
        step = max(len(links) // TRIES, 1)
        pages = yield from sample.fetch(list(links)[::step][:TRIES])
        for url, found in read(pages).items():
            shown = set().union(*(texts[source] for source in links[url]))
            # A post's permalink leads to the very posts that stand around it.
            is_part = found & shown and (is_single or not shown <= found)
            if is_part and (found - shown or len(found) < len(shown) / 2):
                return fuller
    return None


def _shapes(
    sample: Sample, pattern: UrlPattern | None, texts: Mapping[str, set[str]], is_single: bool
) -> list[dict[str, set[str]]]:
    """Groups of links that could lead to whole threads, each with the pages that it stands on."""
    groups: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source in texts:
        # A forum's threads link to themselves in many ways.
        own = pattern.id_in(source) if pattern and pattern.numeric and not is_single else None
        for anchor in sample.links(source):
            is_same_kind = pattern and pattern.match(anchor.url, exact=own is None)
            if anchor.has_fragment and not (is_same_kind or (own and names_id(anchor.url, own))):
                bare = Anchor(anchor.url, "")
                groups[link_shape(bare) if is_safe_to_try(bare) else ""][anchor.url].add(source)
    groups.pop("", None)
    fitting = (links for links in groups.values() if is_single or _is_shared(links, texts))
    return sorted(fitting, key=len, reverse=True)


def _is_shared(links: Mapping[str, set[str]], texts: Mapping[str, set[str]]) -> bool:
    """Whether a page's posts link into several pages, but fewer than there are posts."""
    per_page: dict[str, int] = defaultdict(int)
    for sources in links.values():
        for source in sources:
            per_page[source] += 1
    return 2 * sum(1 < count < len(texts[source]) for source, count in per_page.items()) >= len(
        texts
    )
