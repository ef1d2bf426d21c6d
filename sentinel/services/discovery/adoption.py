"""When a forum must be learnt, and what a new layout means for its stored pages."""

from dataclasses import replace
from urllib.parse import urljoin

from sentinel.errors import SiteTrouble
from sentinel.model.audit import Lead
from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Page
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.services.discovery.learner import LEARNER_VERSION
from sentinel.services.sites.access import has_login
from sentinel.store import Store
from sentinel.strategy.pattern import url_pattern

FOUND_BY_AUDIT = ("other_patterns", "listing_shapes", "folds", "thread_pager", "listing_pager")


def needs_learning(store: Store, site: Site) -> bool:
    """A forum with no pattern may have had too few threads to show one."""
    layout = site.layout
    unknown = (
        layout is None
        or bool(layout.misread)
        or layout.version < LEARNER_VERSION
        or (layout.pattern is None and site.options.strategy != "bfs")
    )
    return site.kind == "forum" and (unknown or site.progress.learnt_with != _terms(store, site))


def adopt_layout(store: Store, site: Site, layout: ForumStructure) -> None:
    old = site.layout
    if old and old.pattern and old.version < layout.version and not layout.pattern:
        # It was learnt again only for being old, and may still be right.
        layout = replace(old, version=layout.version)
    if old and old.pattern and not layout.pattern and site.options.strategy != "bfs":
        raise SiteTrouble(
            "redesign", f"no threads are at {old.pattern}, and none were found elsewhere"
        )
    if old and old.pattern == layout.pattern and not layout.count_pattern:
        # The scope is a part of every post's identity.
        layout.id_scope = old.id_scope
    if old and old.pattern == layout.pattern:
        layout = replace(layout, **{name: getattr(old, name) for name in FOUND_BY_AUDIT})
        if old.misread and old.template != layout.template:
            read = {"site": site.id, "kind": "thread", "status": "present"}
            store.update(Page, read, {"priority": 0})
    store.delete(Lead, {"site": site.id})
    site.layout = layout
    site.progress.learnt_with = _terms(store, site)
    site.progress.relearnt |= old is not None and _finds_posts(old) != _finds_posts(layout)
    if old is None or old.pattern == layout.pattern:
        return
    site.progress.moved = True
    stale = ["listing", "feed", "page" if layout.pattern else "thread"]
    store.delete(Page, {"site": site.id, "kind": {"$in": stale}})
    for pages in store.scan(Page, {"site": site.id, "kind": "thread"}):
        store.put([_readdress(page, layout) for page in pages])


def _readdress(page: Page, layout: ForumStructure) -> Page:
    """Leave the page alone until a link, or counting, gives its new address."""
    page = replace(page, status="skipped", detail="its address changed", marks={}, priority=None)
    page.queue = page.next_visit = page.content_hash = None
    if layout.count_pattern and page.number == 1 and page.series.isdigit():
        path = url_pattern(layout.count_pattern).fill({"id": page.series})
        page.url, page.priority = urljoin(layout.origin or "", path), 0
    return page


def _terms(store: Store, site: Site) -> str:
    """The settings that a layout depends on."""
    options = site.options
    terms = options.strategy, options.pattern, options.selectors, has_login(store, site.id)
    return digest(repr(terms))


def _finds_posts(layout: ForumStructure) -> tuple[object, ...]:
    """What decides which posts a page has, and what their texts are."""
    template = layout.template
    return layout.pattern, layout.paging, template and (template.post, template.body)
