"""What a crawl fetches next. The monitor's scheduler is in `watching`."""

from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from sentinel.model.pages import Page, holds_posts
from sentinel.model.visit import Visit
from sentinel.services.crawl.follow_ups import FollowUps
from sentinel.services.crawl.frontier import SOURCE, Frontier
from sentinel.services.crawl.settlement import Settlement
from sentinel.services.crawl.silent_posts import queue_active_threads

type MakeScheduler = Callable[[Frontier, Settlement], Scheduler]


class Scheduler(Protocol):
    @property
    def follow_ups(self) -> FollowUps:
        """Queues the pages that a visit leads to."""

    def queue_unsignalled(self) -> None:
        """Queue the known pages whose changes no other page would show."""

    def begin(self) -> None:
        """Called once the first pages are queued."""

    def choose(self, room: int, now: datetime) -> list[Page]:
        """Up to `room` pages to fetch now."""

    def observe(self, visit: Visit, *, was_present: bool) -> None:
        """Called once a visit is stored."""

    def on_idle(self, now: datetime) -> bool:
        """Called when no page is chosen or in flight. True to be asked to choose again."""


class OneOffScheduler:
    """Fetches what is queued until nothing is, or until `limit` new threads or pages are read."""

    def __init__(
        self, frontier: Frontier, settlement: Settlement, limit: int | None = None
    ) -> None:
        self.frontier = frontier
        self.settlement = settlement
        self.follow_ups = FollowUps(frontier)
        self._limit = limit
        self._begun = 0

    def queue_unsignalled(self) -> None:
        for kind, status in (("listing", "present"), ("listing", "missing"), ("feed", "present")):
            where = {"kind": kind, "status": status, "number": 1, "signalled": False}
            self.frontier.requeue_all(where, SOURCE)
        # Without listings, the pages that the start page links to stand in for them.
        hubs = {"kind": "page", "status": "present", "depth": 1, "signalled": False}
        self.frontier.requeue_all(hubs, 0)
        queue_active_threads(self.frontier)

    def begin(self) -> None:
        self._begun = 0

    def choose(self, room: int, now: datetime) -> list[Page]:
        if self._limit is None:
            return self.frontier.queued(room)
        begun = sum(map(_begins_content, self.frontier.in_flight.values()))
        if (left := self._limit - self._begun - begun) > 0:
            return self.frontier.queued(min(room, left))
        return self.frontier.queued(room, where={"kind": "thread", "number": {"$gt": 1}})

    def observe(self, visit: Visit, *, was_present: bool) -> None:
        if visit.status == "present" and visit.changes.new:
            self._begun += _begins_content(visit.page)

    def on_idle(self, now: datetime) -> bool:
        if self._limit is None or self._begun < self._limit:
            return self.settlement.wind_up(now)
        self.settlement.conclude(now, complete=False)
        return False


def _begins_content(page: Page) -> bool:
    return holds_posts(page) and page.number == 1
