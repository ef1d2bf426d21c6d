"""The links of a page that nothing learnt explains, for the audit to try."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os.path import commonprefix

from sentinel.model.audit import Lead
from sentinel.model.layout import ForumStructure
from sentinel.model.sites import Site
from sentinel.model.visit import Anchor, Visit
from sentinel.strategy.candidates import may_be_content
from sentinel.strategy.paging import is_kin, is_pager_link
from sentinel.strategy.shapes import is_safe_to_try, link_shape, relative_shape
from sentinel.strategy.urls import base_path, local_part

LEADS_PER_SHAPE = 3
MOST_SIBLINGS = 12
POST_NUMBER = re.compile(r"#\s?[\d.]+")


def listing_leads(
    site: Site, layout: ForumStructure, visit: Visit, unexplained: Iterable[Anchor]
) -> list[Lead]:
    folder = _forum_folder(site, layout)
    by_shape: dict[str, dict[str, Anchor]] = defaultdict(dict)
    for anchor in unexplained:
        if anchor.url in {visit.url, site.url} or not local_part(anchor.url).startswith(folder):
            continue
        if not (visit.next_url and is_pager_link(anchor)) and is_safe_to_try(anchor):
            by_shape[link_shape(anchor)].setdefault(anchor.url, anchor)
    leads = []
    for shape, links in by_shape.items():
        for anchor in _spread(list(links.values()), LEADS_PER_SHAPE):
            lead = make_lead(site, visit, shape, anchor)
            lead.siblings = _spread(list(links), MOST_SIBLINGS)
            lead.at_end = not visit.next_url and is_kin(visit.url, anchor.url) and len(links) < 3
            leads.append(lead)
    return leads


def rare_links(visit: Visit, links: Mapping[Anchor, int]) -> list[tuple[str, Anchor]]:
    """A thread page's links to its thread, with their shapes, but for the posts' permalinks.

    Each link comes with the number of addresses that it stands for.
    """
    shapes = {anchor: relative_shape(anchor.url, visit.url) for anchor in links}
    counts: Counter[str] = Counter()
    for anchor, shape in shapes.items():
        counts[shape] += links[anchor]
    most = max(1, len(visit.posts) / 2)
    return [
        (shape, anchor)
        for anchor, shape in shapes.items()
        if counts[shape] <= most and not POST_NUMBER.fullmatch(anchor.text)
    ]


def thread_leads(site: Site, visit: Visit, by_shape: dict[str, Anchor]) -> list[Lead]:
    by_shape.pop(relative_shape(visit.next_url or visit.url, visit.url), None)
    by_shape.pop("?", None)
    leads = [make_lead(site, visit, *pair) for pair in by_shape.items() if is_safe_to_try(pair[1])]
    for lead in leads:
        lead.thread_id, lead.at_end = visit.page.series, not visit.next_url
        lead.weight = len(visit.posts)
    return leads


def make_lead(site: Site, visit: Visit, shape: str, anchor: Anchor) -> Lead:
    return Lead(
        id="",
        site=site.id,
        shape=shape,
        url=anchor.url,
        label=anchor.text,
        source=visit.page.id,
        source_url=visit.url,
        is_title=not anchor.has_fragment and may_be_content(anchor),
    )


def _forum_folder(site: Site, layout: ForumStructure) -> str:
    """Another forum on the same host lies outside it."""
    if layout.starts_at_board:
        return "/"
    paths = (f"{base_path(site.url)}/", layout.pattern or "")
    return commonprefix(paths).rpartition("/")[0] or "/"


def _spread[T](items: Sequence[T], most: int) -> list[T]:
    """Some of them, from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]
