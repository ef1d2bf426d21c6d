"""A site's queue of pages to fetch, kept in the store so that a killed crawl loses nothing."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from sentinel.model.pages import Page, PageKind, page_id
from sentinel.model.sites import Site
from sentinel.store import Store, Where

# Priorities. Below these lies the backlog: threads by their ID, other pages by their depth.
CANARY = 2**62 + 1  # A known page, fetched to see whether the whole site is in trouble.
SOURCE = 2**62  # A listing or feed; reading it first saves fetching a thread twice.
SIGNALLED = 2**61
CONFIRM = SIGNALLED - 1
LOWEST = -(2**62)

RESULT_FIELDS = (
    *("url", "status", "detail", "title", "content_hash", "priority", "queue", "next_visit"),
    *("weight", "sensitivity", "recent_changes", "recent_days", "visits", "fetched_at"),
    *("changed_at", "signalled", "validators", "doubts", "fence"),
    *("posts", "reading", "answer", "newest_first"),
)


class Frontier:
    """The site is leased to one worker, so the pages in flight are known in memory."""

    def __init__(self, store: Store, site: Site, now: datetime) -> None:
        self.store = store
        self.site = site
        # A page fetched since then is not fetched again for the same reason.
        self.round_start = now
        self.in_flight: dict[str, Page] = {}
        # True once a page was not added for lack of room.
        self.overflowed = False
        self._room = site.options.max_size - store.count(Page, {"site": site.id})
        self._wanted_again: dict[str, int] = {}
        self._to_recheck: set[str] = set()

    def page(self, kind: PageKind, series: str, url: str, number: int = 1, **fields: Any) -> Page:
        key = page_id(self.site.id, kind, series, number)
        return Page(
            id=key, site=self.site.id, kind=kind, series=series, url=url, number=number, **fields
        )

    def add(self, pages: Sequence[Page]) -> int:
        """Queue those that are not known yet, as far as the site may grow; say how many."""
        self.overflowed |= len(pages) > self._room
        added = self.store.add(pages[: max(self._room, 0)])
        self._room -= added
        return added

    def is_fresh(self, page: Page) -> bool:
        return page.fetched_at is not None and page.fetched_at >= self.round_start

    def requeue(self, pages: Iterable[Page], priority: int, *, recheck: bool = False) -> None:
        """Fetch known pages again; with `recheck`, compare their posts even if they look alike."""
        keys = []
        for page in pages:
            if page.id in self.in_flight:
                self._wanted_again[page.id] = priority
                self._to_recheck |= {page.id} if recheck else set()
            if recheck or page.priority is None or page.priority < priority:
                keys.append(page.id)
        if keys:
            changes = {"priority": priority} | ({"content_hash": None} if recheck else {})
            self.store.update(Page, {"id": {"$in": keys}}, changes)

    def requeue_all(self, where: Where, priority: int) -> None:
        self.store.update(Page, {"site": self.site.id, **where}, {"priority": priority})

    def queued(self, room: int, lowest: int = LOWEST, where: Where | None = None) -> list[Page]:
        """The waiting pages of the highest priority."""
        flying = [page.priority or 0 for page in self.in_flight.values()]
        if max(flying, default=0) >= SOURCE:
            lowest = SOURCE
        wanted = {"priority": {"$gte": lowest}, **(where or {})}
        pages = self._waiting(wanted, "-priority", room)
        if pages and (pages[0].priority or 0) >= SOURCE:
            return [page for page in pages if (page.priority or 0) >= SOURCE]
        return pages

    def earliest(self, queue: str) -> Page | None:
        return next(iter(self._waiting({"queue": queue}, "next_visit", 1)), None)

    def take(self, pages: Sequence[Page]) -> None:
        self.in_flight |= {page.id: page for page in pages}

    def finish(self, page: Page, priority: int | None) -> None:
        """Record a visit. It is the visit's last write, so until then the page stays queued."""
        self.in_flight.pop(page.id, None)
        # A page that was fetched for learning opens the round.
        self.round_start = min(self.round_start, page.fetched_at or self.round_start)
        page.priority = self._wanted_again.pop(page.id, priority)
        if page.id in self._to_recheck:
            self._to_recheck.remove(page.id)
            page.content_hash = None
        page.fence = self.site.fence
        result = {name: getattr(page, name) for name in RESULT_FIELDS}
        self.store.update(Page, {"id": page.id, "fence": {"$lte": page.fence}}, result)

    def forget(self, page: Page) -> None:
        self.in_flight.pop(page.id, None)
        self.store.delete(Page, {"id": page.id})

    def of_series(self, page: Page, where: Where, limit: int = 1) -> list[Page]:
        """Pages of the same thread, the last first."""
        series = {"site": self.site.id, "series": page.series, **where}
        return self.store.find(Page, series, order=["-number"], limit=limit)

    def _waiting(self, where: Where, order: str, room: int) -> list[Page]:
        where = {"site": self.site.id, **where}
        pages = self.store.find(Page, where, order=[order], limit=room + len(self.in_flight))
        return [page for page in pages if page.id not in self.in_flight][:room]
