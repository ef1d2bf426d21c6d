"""The monitor's scheduler for one site: each page when it is due, within the site's budget."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import cycle

from sentinel.model.pages import Page, holds_posts
from sentinel.model.sites import DEFAULT_BUDGET, Site
from sentinel.model.visit import Visit
from sentinel.services.crawl.follow_ups import FollowUps
from sentinel.services.crawl.frontier import CONFIRM, SOURCE, Frontier
from sentinel.services.crawl.settlement import Settlement
from sentinel.strategy.schedule import Budget, adjust_stretch, spread, urgent_turn

# Listings announce new threads; counting past the highest finds the unlisted ones.
PROBES_PER_SWEEP = 8
PROBE_REACH = 5
SHORTEST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(hours=1)
BATCH = 1000


def plan_start(site: Site, earliest: datetime, now: datetime) -> datetime:
    """Note and return the time of a crawl's first request."""
    site.next_visit = max(earliest, _ready_at(site, now, follow_up=True))
    return site.next_visit


def charge_request(site: Site, now: datetime) -> None:
    if not _is_unmetered(site):
        _budget(site).spend(now)


def retry_time(site: Site, now: datetime) -> datetime:
    """A site in trouble is left alone for longer, the longer the trouble has lasted."""
    lasted = now - (site.health_since or now)
    # An attempt may mean learning the site again, so it waits for the budget to recover.
    recovered = min(site.progress.spent_until or now, now + LONGEST_RETRY)
    return max(recovered, now + min(max(SHORTEST_RETRY, lasted), LONGEST_RETRY))


class MonitorScheduler:
    """It chooses one page at a time. With none, `site.next_visit` says when to ask again.

    Whoever sends the requests charges them to the budget.
    """

    def __init__(self, frontier: Frontier, settlement: Settlement) -> None:
        self.store, self.site = frontier.store, frontier.site
        self.frontier = frontier
        self.settlement = settlement
        self.follow_ups = PolledFollowUps(frontier)
        self._slow_turns = cycle(("sweep", "backlog"))
        # Requests by queue, since the urgent queue's last one.
        self._passed: Counter[str] = Counter()
        self._planned: Page | None = None
        self._has_backlog = False
        # True from a visit until its follow-ups are done and have been judged.
        self._unsettled = True

    def begin(self) -> None:
        self._sum_weights()
        self._tighten_sweep(self.frontier.round_start)

    def observe(self, visit: Visit, *, was_present: bool) -> None:
        page, watchdog = visit.page, self.settlement.watchdog
        self.follow_ups.remember(visit)
        self._unsettled = True
        if watchdog.trouble and was_present and page.depth == 0:
            # Among thousands of polls one is bound to fail; only a second is worth an alert.
            watchdog.trouble = None
            self.frontier.requeue([page], SOURCE)

    def queue_unsignalled(self) -> None:
        """Only listings and feeds: a monitor may start every hour, and pages have a schedule."""
        for kind in ("listing", "feed"):
            where = {"kind": kind, "status": "present", "number": 1, "signalled": False}
            self.frontier.requeue_all(where, SOURCE)

    def choose(self, room: int, now: datetime) -> list[Page]:
        if self.frontier.in_flight:
            return []
        page = self._planned = self._planned or self._plan(now)
        if page is None:
            return []
        self.site.next_visit = max(
            _due(page, now), _ready_at(self.site, now, follow_up=_is_follow_up(page))
        )
        if self.site.next_visit > now:
            return []
        if page.priority is None:
            self.frontier.round_start, self.settlement.tally.last_looked = now, page.fetched_at
        self._planned = None
        return [page]

    def _plan(self, now: datetime) -> Page | None:
        """A follow-up at once; any other page when the budget allows, and its queue's turn."""
        queued = next(iter(self.frontier.queued(1)), None)
        if queued and _is_follow_up(queued):
            self._passed["follow-up"] += 1
            return queued
        self._has_backlog = queued is not None
        if self._unsettled:
            return None
        ready = _ready_at(self.site, now, follow_up=False)
        heads = {queue: self.frontier.earliest(queue) for queue in ("urgent", "sweep")}
        waiting = {name: page for name, page in (heads | {"backlog": queued}).items() if page}
        if not waiting:
            self.site.next_visit = now + LONGEST_RETRY
            return None
        start = max(ready, min(_due(page, now) for page in waiting.values()))
        due = {name: page for name, page in waiting.items() if _due(page, now) <= start}
        if "urgent" in due and (len(due) == 1 or self._is_urgent_turn(due.get("sweep"), start)):
            self._passed.clear()
            adjust_stretch(self.site.progress, due["urgent"], start)
            return due["urgent"]
        self._passed["slow"] += 1
        return due[next(name for name in self._slow_turns if name in due)]

    def _is_urgent_turn(self, swept: Page | None, start: datetime) -> bool:
        """Follow-ups count, or each burst of posts would put off the look for their replies."""
        lateness = start - _due(swept, start) if swept else timedelta()
        turn = urgent_turn(lateness, self.site.options.sweep)
        return self._passed["slow"] > 0 and self._passed.total() + 1 >= round(turn)

    def on_idle(self, now: datetime) -> bool:
        """Here it means that no follow-up waits, though a backlog may."""
        if self._planned or not self._unsettled:
            return False
        if not self._has_backlog:
            self._plan_probe(now)
            self._unsettled = self.settlement.wind_up(now)
            return True
        self._unsettled = False
        # A start page that answers does not show that the rest of the site does.
        watchdog = self.settlement.watchdog
        if watchdog.last_read and not (watchdog.suspects or self.settlement.settle_doubts(now)):
            self.settlement.conclude(now, complete=False)
        return True

    def _plan_probe(self, now: datetime) -> None:
        progress = self.site.progress
        progress.probed_at = progress.probed_at or now
        if now - progress.probed_at > self.site.options.sweep / PROBES_PER_SWEEP:
            progress.probed_at = now
            self.settlement.counting.plan(PROBE_REACH, probe_gaps=False)

    def _sum_weights(self) -> None:
        """A killed job loses its latest changes to the sums, and a redesign deletes pages."""
        where = {"site": self.site.id, "weight": {"$gt": 0}}
        weights = self.store.values(Page, ["kind", "weight"], where)
        progress = self.site.progress
        progress.content_weight = sum(weight for kind, weight in weights if kind == "thread")
        progress.signal_weight = sum(weight for kind, weight in weights if kind != "thread")

    def _tighten_sweep(self, now: datetime) -> None:
        """Bring forward the visits that were planned under a longer sweep."""
        sweep = self.site.options.sweep
        queues = {"$in": ["urgent", "sweep"]}
        late = {"site": self.site.id, "queue": queues, "next_visit": {"$gt": now + sweep}}
        while keys := self.store.values(Page, ["id"], late, limit=BATCH):
            with self.store.batch():
                for (key,) in keys:
                    changes = {"queue": "sweep", "next_visit": now + spread(key, sweep)}
                    self.store.update(Page, {"id": key}, changes)


class PolledFollowUps(FollowUps):
    """Most polls find a listing as it was. Its rows then need not be looked up in the store."""

    def __init__(self, frontier: Frontier) -> None:
        super().__init__(frontier)
        self._rows: dict[str, int] = {}

    def queue(self, visit: Visit) -> int:
        is_same = visit.page.content_hash and self._rows.get(visit.page.id) == _hash_rows(visit)
        return 0 if is_same else super().queue(visit)

    def remember(self, visit: Visit) -> None:
        """Call it once the visit is stored."""
        if visit.page.number == 1 and not holds_posts(visit.page) and visit.validators is not None:
            self._rows[visit.page.id] = _hash_rows(visit)


def _is_unmetered(site: Site) -> bool:
    """A first crawl goes at the polite rate, unless the operator has lowered the budget."""
    is_well = site.health in {"new", "ok", "incomplete"}
    return site.crawled_at is None and is_well and site.options.budget >= DEFAULT_BUDGET


def _ready_at(site: Site, now: datetime, *, follow_up: bool) -> datetime:
    return now if _is_unmetered(site) else _budget(site).ready_at(now, follow_up=follow_up)


def _budget(site: Site) -> Budget:
    return Budget(site.options.budget, site.progress)


def _hash_rows(visit: Visit) -> int:
    return hash((visit.next_url, *((row.url, row.mark, row.active_at) for row in visit.entries)))


def _is_follow_up(page: Page) -> bool:
    return page.priority is not None and page.priority >= CONFIRM


def _due(page: Page, now: datetime) -> datetime:
    return page.next_visit if page.priority is None and page.next_visit else now
