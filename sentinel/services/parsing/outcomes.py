"""Why a response holds no content: missing, forbidden or failed, whatever its status code."""

import re
from dataclasses import dataclass

from sentinel.errors import SiteTrouble
from sentinel.extract.barriers import barrier
from sentinel.extract.html.document import Document
from sentinel.model.answers import Answer
from sentinel.model.fetched import Fetched
from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Status
from sentinel.services.parsing.answers import fingerprint
from sentinel.text.vocabulary import any_phrase
from sentinel.text.width import text_size

SHORTEST_NOTICE = 6
LONGEST_NOTICE = 300
# Details of a page's status that the crawl goes by.
WALL = "one notice in place of their content"
MERGED = "it has been merged into another thread"
NOT_FOUND = "it answers as an address that does not exist"
UNFIT = "the page does not fit what was learnt"
STILL_LISTED = "it answers as missing, but is still listed"
GONE = re.compile(any_phrase("notices.gone"), re.IGNORECASE)
DENIED = re.compile(any_phrase("notices.denied"), re.IGNORECASE)
BANNED = re.compile(any_phrase("notices.banned"), re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    detail: str
    # The trouble that the site is in if all its pages fare like this one.
    trouble: SiteTrouble


def missing(detail: str) -> Outcome:
    return Outcome("missing", detail, SiteTrouble("redesign", detail))


def unreadable(detail: str) -> Outcome:
    return Outcome("failed", detail, SiteTrouble("redesign", detail))


def walled(answer: Answer) -> Outcome:
    detail = f"{WALL}: {answer.excerpt!r}"
    return Outcome("failed", detail, SiteTrouble("blocked", detail))


def logged_out() -> Outcome:
    detail = "the site no longer shows the login's session"
    return Outcome("failed", detail, SiteTrouble("login", detail))


def refusal(fetched: Fetched) -> Outcome | None:
    """What the status code or a wall says against the response, if anything."""
    detail = f"HTTP {fetched.status}"
    if fetched.status in {404, 410}:
        return missing(detail)
    match barrier(fetched):
        case "challenge":
            detail = "a challenge page, which Sentinel does not solve"
            return Outcome("failed", detail, SiteTrouble("blocked", detail))
        case "login":
            return _login_wall()
    if fetched.status in {403, 451}:
        return Outcome("forbidden", detail, SiteTrouble("blocked", detail))
    if fetched.status >= 300:
        return Outcome(
            "failed", detail, SiteTrouble("blocked" if fetched.status == 429 else "outage", detail)
        )
    return None


def without_content(fetched: Fetched, doc: Document, layout: ForumStructure) -> Outcome:
    """Why a forum's page shows none of the posts or threads that it should."""
    lines = visible_lines(doc)
    if layout.missing_notice in lines:
        return missing(layout.missing_notice or "")
    if fetched.status == layout.missing_status == 403 and layout.missing_notice is None:
        return missing("HTTP 403, as for any missing thread")
    if refused := refusal(fetched):
        return refused
    notices = " ".join(lines)
    # A long page has these words by chance.
    if len(notices) < 10 * LONGEST_NOTICE:
        if DENIED.search(notices):
            return _login_wall()
        if BANNED.search(notices):
            return Outcome("failed", "a ban notice", SiteTrouble("blocked", "a ban notice"))
        if found := GONE.search(notices):
            return missing(found[0])
    if len(doc.tree.css("a[href]")) < 3:
        detail = f"a bare page that says {notices[:80]!r}"
        return Outcome("failed", detail, SiteTrouble("outage", detail))
    return unreadable(UNFIT)


def visible_lines(doc: Document) -> list[str]:
    """The page's pieces of text, without the numbers that differ from one page to the next."""
    tree = doc.tree.clone()
    tree.strip_tags(["script", "style"])
    pieces = tree.body.text(separator="\n").splitlines() if tree.body else []
    lines = (" ".join(re.sub(r"\d+", "", piece).split()) for piece in pieces)
    return [line[:LONGEST_NOTICE] for line in lines if text_size(line) >= SHORTEST_NOTICE]


def whole_answer(fetched: Fetched, doc: Document) -> Answer:
    """All that a page without content says; its heading may say the most."""
    heading = doc.tree.css_first("h1")
    text = "\n".join(
        [heading.text() if heading else "", *sorted(visible_lines(doc), key=len)[::-1]]
    )
    return fingerprint(text, fetched.url, status=fetched.status)


def _login_wall() -> Outcome:
    detail = "a login is needed (-a login=FILE or -a cookies=FILE)"
    return Outcome("forbidden", detail, SiteTrouble("login", detail))
