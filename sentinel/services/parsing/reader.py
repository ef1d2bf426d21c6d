"""Reading a response into a visit: its outcome, its posts and the pages that it leads to."""

import logging
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urljoin

from sentinel.errors import InputError, SiteTrouble
from sentinel.extract.barriers import offers_logout
from sentinel.extract.html.document import Document
from sentinel.extract.listing import feed_links, pager_links
from sentinel.extract.posts.read import extract_posts, thread_title
from sentinel.model.fetched import Fetched
from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Page, thread_number
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Outlink, Visit
from sentinel.services.parsing import outcomes
from sentinel.services.parsing.feeds import feed_entries, read_feed
from sentinel.services.parsing.listings import board_finder, entries, site_links, thread_finder
from sentinel.services.parsing.ordinary import note_unread_links, read_probe, read_web_page
from sentinel.services.parsing.outcomes import Outcome
from sentinel.services.parsing.posts import page_hash, thread_posts
from sentinel.strategy.paging import may_lead_on, next_page, older_page
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.urls import clean_url, host_of

logger = logging.getLogger(__name__)

VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def read_visit(site: Site, page: Page, fetched: Fetched) -> Visit:
    visit = Visit(page=page, url=clean_url(fetched.url), at=fetched.fetched_at, status="present")
    visit.fetched = fetched
    if fetched.status == 304 and page.content_hash:
        visit.content_hash, visit.title, visit.validators = page.content_hash, page.title, None
        return visit
    try:
        outcome = _read(site, visit, fetched)
    except InputError as error:
        outcome = outcomes.unreadable(str(error))
    if outcome:
        return replace(
            failed_visit(page, outcome.trouble, visit.at),
            status=outcome.status,
            detail=outcome.detail,
            answer=visit.answer,
        )
    if page.kind in {"page", "feed"}:
        headers = ((name, fetched.header(source)) for source, name in VALIDATORS.items())
        visit.validators = {name: value for name, value in headers if value}
    return visit


def failed_visit(page: Page, trouble: SiteTrouble, now: datetime) -> Visit:
    return Visit(
        page=page, url=page.url, at=now, status="failed", detail=str(trouble), trouble=trouble
    )


def set_aside(visit: Visit, error: Exception) -> None:
    """Turn a visit that crashed its analysis into a failed one, to be tried again later."""
    logger.error("Could not analyse %s", visit.url, exc_info=error)
    visit.status, visit.detail, visit.crashed = "failed", f"analysis failed: {error!r}"[:500], True
    visit.posts, visit.findings, visit.changes = [], [], Changes(doubts=visit.page.doubts)


def _read(site: Site, visit: Visit, fetched: Fetched) -> Outcome | None:
    kind, layout = visit.page.kind, site.layout
    if kind == "feed":
        return outcomes.refusal(fetched) or read_feed(site, visit, fetched)
    if kind == "probe":
        return read_probe(site, visit, fetched)
    if kind == "page" or layout is None or layout.pattern is None:
        return read_web_page(site, visit, fetched)
    doc = Document(fetched.text or "", fetched.url)
    read = _read_thread if kind == "thread" else _read_listing
    session_lost = (
        layout.logged_in and fetched.status < 500 and not offers_logout(fetched.text or "")
    )
    if fetched.status == 200 and read(site, layout, visit, doc, fetched.date):
        return outcomes.logged_out() if session_lost and visit.page.depth == 0 else None
    outcome = outcomes.without_content(fetched, doc, layout)
    if outcome.status == "failed" and outcome.trouble.health == "redesign":
        outcome = _explain_unreadable(visit, layout) or outcome
    is_telling = fetched.status == 200 or (outcome.status == "missing" and visit.page.changed_at)
    if is_telling and outcome.status != "forbidden":
        visit.answer = outcomes.whole_answer(fetched, doc)
    # To a guest, a private thread can look like a missing one.
    if session_lost and outcome.status != "failed" and "<form" in (fetched.text or ""):
        return outcomes.logged_out()
    return outcome


def _explain_unreadable(visit: Visit, layout: ForumStructure) -> Outcome | None:
    page = visit.page
    if page.kind == "listing":
        return outcomes.missing("it lists nothing") if page.depth or page.number > 1 else None
    named = url_pattern(layout.pattern or "").id_in(visit.url)
    if named != thread_number(page.series):
        detail = outcomes.MERGED if named else "it redirects elsewhere"
        return outcomes.missing(detail) if visit.url != page.url else None
    return (
        outcomes.missing("it is past the last page")
        if page.number > 1 and not page.content_hash
        else None
    )


def _read_thread(
    site: Site, layout: ForumStructure, visit: Visit, doc: Document, now: datetime
) -> bool:
    page = visit.page
    pattern = url_pattern(layout.pattern or "")
    number = thread_number(page.series)
    # A merged thread redirects to the one that holds its posts now.
    if pattern.id_in(visit.url) not in {number, None}:
        return False
    pager = [
        replace(anchor, url=clean_url(anchor.url))
        for anchor in pager_links(doc, number, may_lead_on(page.number, layout.paging))
        if host_of(anchor.url) in site.hosts
    ]
    visit.title = thread_title(doc)
    extracted = extract_posts(doc, now, site.options.zone, layout.template)
    if not extracted:
        return False
    following = next_page(visit.url, page.number, pager, thread_id=number, learnt=layout.paging)
    visit.next_url = following.url if following else None
    visit.posts = thread_posts(site, visit, page.series, extracted)
    visit.content_hash = page_hash(visit.posts)
    return True


def _read_listing(
    site: Site, layout: ForumStructure, visit: Visit, doc: Document, now: datetime
) -> bool:
    page, zone = visit.page, site.options.zone or UTC
    links = site_links(doc, site.hosts)
    pattern = url_pattern(layout.pattern or "")
    others = {anchor: node for anchor, node in links.items() if not pattern.match(anchor.url)}
    threads = entries("thread", links, thread_finder(layout), now, zone)
    following = None if page.counts_down else next_page(visit.url, page.number, others)
    if following is None and (page.counts_down or page.number == 1):
        following, visit.counts_down = older_page(visit.url, others), True
    visit.next_url = following.url if following and threads else None
    find_board = board_finder(layout, page, visit.next_url)
    boards = entries("listing", others, find_board, now, zone) if page.number == 1 else []
    visit.title = doc.title
    note_unread_links(visit, doc)
    visit.entries = threads + boards
    visit.content_hash = digest(*sorted(entry.series for entry in visit.entries))
    if not visit.entries and not (page.depth == 0 and layout.lone_listings):
        return False
    if page.depth == 0 and page.number == 1:
        lone = (urljoin(visit.url, address) for address in layout.lone_listings)
        visit.entries += [Outlink(kind="listing", series=url, url=url) for url in lone]
        visit.entries += feed_entries(site, feed_links(doc)[:1])
    return True
