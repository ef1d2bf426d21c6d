"""Reading a forum's page as a thread or as a listing, by what has been learnt of the forum."""

from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urljoin

from sentinel.extract.html.document import Document
from sentinel.extract.listing import feed_links, own_links
from sentinel.extract.posts.read import extract_posts, thread_title
from sentinel.model.layout import ForumStructure, Pager
from sentinel.model.pages import thread_number
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Anchor, Outlink, Visit
from sentinel.services.parsing.feeds import feed_entries
from sentinel.services.parsing.leads import listing_leads, rare_links, thread_leads
from sentinel.services.parsing.listings import (
    FEWEST_LISTED,
    board_finder,
    entries,
    listed_threads,
    site_links,
    thread_finder,
    thread_pattern,
)
from sentinel.services.parsing.ordinary import note_unread_links
from sentinel.services.parsing.posts import page_hash, thread_posts
from sentinel.strategy.paging import last_page, may_lead_on, next_page, older_page
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.shapes import label_shape
from sentinel.strategy.urls import clean_url, host_of, names_id


def read_thread(
    site: Site, layout: ForumStructure, visit: Visit, doc: Document, now: datetime
) -> bool:
    page = visit.page
    number = thread_number(page.series)
    # A merged thread redirects to the one that holds its posts now.
    if thread_pattern(layout, page.series).id_in(visit.url) not in {number, None}:
        return False
    pager = layout.thread_pager
    may_be_next = may_lead_on(page.number, pager.paging or layout.paging)
    is_long = page.number >= site.options.max_pages
    own = own_links(doc, number, may_be_next, every=is_long or bool(layout.folds or pager.labels))
    links = {
        _labelled(replace(anchor, url=clean_url(anchor.url)), pager): count
        for anchor, count in own.items()
        if host_of(anchor.url) in site.hosts and names_id(anchor.url, number)
    }
    visit.title = thread_title(doc)
    extracted = extract_posts(doc, now, site.options.zone, layout.template)
    if not extracted:
        return _is_listing(layout, visit, doc)
    if not page.is_fold:
        learnt = pager.paging or layout.paging
        following = next_page(visit.url, page.number, links, thread_id=number, learnt=learnt)
        visit.next_url = following.url if following else None
        if is_long and following and following.paging:
            visit.last_page = last_page(visit.url, links, number, following.paging)
    visit.posts = thread_posts(site, visit, page.series, extracted)
    visit.content_hash = page_hash(visit.posts)
    rare = rare_links(visit, links) if layout.folds or page.number == 1 else []
    folded = {anchor.url for shape, anchor in rare if shape in layout.folds}
    visit.folds = sorted(folded - {visit.url, visit.next_url})
    if page.number == 1:
        # Of each shape the last, since "next" follows "back".
        leads = thread_leads(site, visit, {s: a for s, a in rare if s not in layout.folds})
        # A board may have the thread's number.
        boards = [board for board in map(url_pattern, layout.listing_patterns) if board.numeric]
        visit.leads = [lead for lead in leads if not any(b.match(lead.url) for b in boards)]
    return True


def read_listing(
    site: Site, layout: ForumStructure, visit: Visit, doc: Document, now: datetime
) -> bool:
    page, pager = visit.page, layout.listing_pager
    zone = site.options.zone or (layout.template.zone if layout.template else None) or UTC
    links = site_links(doc, site.hosts)
    find_thread = thread_finder(layout)
    # A listing's own address may fit the threads' pattern.
    itself = find_thread(page.url) if page.kind == "listing" else None
    named = {a: found for a in links if (found := find_thread(a.url)) and found != itself}
    others = {anchor: node for anchor, node in links.items() if anchor not in named}
    threads = entries("thread", links, named.get, now, zone)
    onward = [_labelled(anchor, pager) for anchor in others]
    following = next_page(visit.url, page.number, onward, learnt=pager.paging)
    if page.counts_down or (following is None and page.number == 1):
        following, visit.counts_down = older_page(visit.url, others), True
    visit.next_url = following.url if following and threads else None
    if following and following.paging:
        after = next_page(following.url, page.number + 1, others, learnt=following.paging)
        visit.after_next_url = after.url if after and after.paging == following.paging else None
    find_board = board_finder(layout, page, visit.next_url)
    boards = entries("listing", others, find_board, now, zone) if page.number == 1 else []
    visit.title = doc.title
    note_unread_links(visit, doc)
    visit.entries = threads + boards
    visit.content_hash = digest(*sorted(entry.series for entry in visit.entries))
    if page.number == 1:
        known = {entry.url for entry in boards} | {page.url, visit.next_url}
        unexplained = (a for a in others if a.url not in known and not find_board(a))
        visit.leads = listing_leads(site, layout, visit, unexplained)
        if page.kind == "probe" or (page.depth and not (threads or page.fetched_at)):
            posts = extract_posts(doc, now, site.options.zone, layout.template)
            visit.sighted = [post.content_hash for post in thread_posts(site, visit, "", posts)]
    if not visit.entries and not (page.depth == 0 and layout.lone_listings):
        return bool(visit.sighted) or page.series in _lone_listings(layout, visit.url)
    if page.depth == 0 and page.number == 1:
        lone = _lone_listings(layout, visit.url)
        visit.entries += [Outlink(kind="listing", series=url, url=url) for url in lone]
        visit.entries += feed_entries(site, feed_links(doc)[:1])
    return True


def read_lead(
    site: Site, layout: ForumStructure, visit: Visit, doc: Document, now: datetime
) -> None:
    """Read a page of unknown kind as both."""
    read_listing(site, layout, visit, doc, now)
    canonical = doc.tree.css_first('link[rel="canonical"][href]')
    addresses = [visit.url, doc.resolve(canonical.attributes["href"] or "") if canonical else None]
    named = filter(None, map(thread_finder(layout), filter(None, addresses)))
    visit.shows_thread = next((series for series, _ in named), None)


def _is_listing(layout: ForumStructure, visit: Visit, doc: Document) -> bool:
    """Where boards and threads both go by name, only a page's content tells which it is."""
    page = visit.page
    if url_pattern(layout.pattern or "").numeric or page.changed_at or page.number != 1:
        return False
    find_thread = thread_finder(layout)
    if sum(find_thread(thread.url) is not None for thread in listed_threads(doc)) < FEWEST_LISTED:
        return False
    visit.status, visit.detail = "skipped", "it is a listing"
    visit.entries = [Outlink(kind="listing", series=page.url, url=page.url)]
    return True


def _lone_listings(layout: ForumStructure, url: str) -> list[str]:
    return [urljoin(url, address) for address in layout.lone_listings]


def _labelled(anchor: Anchor, pager: Pager) -> Anchor:
    """A label that has been seen to lead onward is as good as `rel="next"`."""
    is_next = pager.labels and label_shape(anchor.text) in pager.labels
    return replace(anchor, rel="next") if is_next else anchor
