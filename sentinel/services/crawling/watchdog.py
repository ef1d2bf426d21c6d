"""Telling one page's failure from the whole site's, by fetching a page known to be good."""

from collections import Counter
from datetime import datetime

from sentinel.errors import SiteTrouble
from sentinel.model.pages import Page, holds_posts
from sentinel.model.visit import Visit
from sentinel.services.crawling.frontier import CONTROL, Frontier

# Pages in a row that fare badly before a control is fetched, and controls that must fail.
SUSPICIOUS_RUN = 10
CONTROLS = 3


class Watchdog:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.trouble: SiteTrouble | None = None
        # When content was last read.
        self.last_read: datetime | None = None
        # The pages that have fared badly since then.
        self.suspects: dict[str, SiteTrouble] = {}
        self._controls = 0

    def observe(self, visit: Visit) -> None:
        page = visit.page
        if visit.trouble is None:
            if visit.status == "present" and holds_posts(page):
                self.last_read, self._controls = visit.at, 0
                self.suspects.clear()
        elif page.depth == 0 and page.number == 1 or visit.trouble.health == "browser":
            self.suspects[page.id] = visit.trouble
            self.trouble = SiteTrouble(visit.trouble.health, f"{page.url}: {visit.trouble}")
        elif _is_surprise(visit):
            self.suspects[page.id] = visit.trouble
            if len(self.suspects) % SUSPICIOUS_RUN == 0 and not self._controls:
                self._queue_control()
        if page.priority == CONTROL and self._controls:
            self.check()

    def check(self) -> bool:
        """Queue a control and return True or, if enough have failed, find the site in trouble."""
        if self._controls < CONTROLS and self._queue_control():
            return True
        if self.suspects:
            kinds = Counter(trouble.health for trouble in self.suspects.values())
            health = kinds.most_common(1)[0][0]
            example = next(t for t in self.suspects.values() if t.health == health)
            self.trouble = SiteTrouble(health, f"{len(self.suspects)} pages in a row: {example}")
        return False

    def _queue_control(self) -> bool:
        site = self.frontier.site
        kind = "thread" if site.layout and site.layout.pattern else "page"
        known: dict[str, object] = {"site": site.id, "kind": kind, "status": "present"}
        if len(self.suspects) >= CONTROLS:
            # A start page often outlives the rest of a broken site.
            known["depth"] = {"$gt": 0}
        control = self.frontier.store.find(Page, known, limit=1)
        self._controls += len(control)
        self.frontier.requeue(control, CONTROL)
        return bool(control)


def _is_surprise(visit: Visit) -> bool:
    page = visit.page
    if page.kind == "feed" or page.status == visit.status != "failed":
        return False
    # Counting expects to find IDs missing.
    return visit.status != "missing" or bool(page.changed_at or page.marks)
