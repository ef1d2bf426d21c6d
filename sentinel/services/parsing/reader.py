"""Reading a response into a visit: its outcome, its posts and the pages that it leads to."""

import logging
from dataclasses import replace
from datetime import datetime

from sentinel.errors import InputError, SiteTrouble
from sentinel.extract.barriers import offers_logout
from sentinel.extract.html.document import Document
from sentinel.model.fetched import Fetched
from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Page, thread_number
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.parsing import outcomes
from sentinel.services.parsing.feeds import read_feed
from sentinel.services.parsing.forum_pages import read_lead, read_listing, read_thread
from sentinel.services.parsing.listings import thread_pattern
from sentinel.services.parsing.ordinary import read_probe, read_web_page
from sentinel.services.parsing.outcomes import Outcome
from sentinel.strategy.urls import clean_url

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
    if kind == "page" or layout is None or layout.pattern is None:
        return (read_probe if kind == "probe" else read_web_page)(site, visit, fetched)
    doc = Document(fetched.text or "", fetched.url)
    if kind == "probe":
        if fetched.status == 200:
            read_lead(site, layout, visit, doc, fetched.date)
        return None
    read = read_thread if kind == "thread" else read_listing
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
    named = thread_pattern(layout, page.series).id_in(visit.url)
    if named != thread_number(page.series):
        detail = outcomes.MERGED if named else "it redirects elsewhere"
        return outcomes.missing(detail) if visit.url != page.url else None
    return (
        outcomes.missing("it is past the last page")
        if page.number != 1 and not page.content_hash
        else None
    )
