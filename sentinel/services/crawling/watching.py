"""The monitor's crawl of one site: each page when it is due, within the site's budget."""

from collections import Counter
from datetime import datetime, timedelta

from sentinel.model.pages import Page
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.crawling.crawl import Crawl
from sentinel.services.crawling.frontier import CONFIRM
from sentinel.services.crawling.leases import is_held
from sentinel.store import Store
from sentinel.strategy.schedule import Budget

# While the sweep or a first crawl has pages waiting, the urgent queue gets one turn in this many.
URGENT_TURN = 4
# Listings announce new threads; counting past the highest finds the unlisted ones.
PROBES_PER_SWEEP = 8
PROBE_REACH = 5
SHORTEST_RETRY = timedelta(seconds=10)
LONGEST_RETRY = timedelta(hours=1)


def count_watched(store: Store) -> int:
    return store.count(Site, {"watch": "on"})


def free_sites(store: Store, now: datetime) -> list[str]:
    """The watched sites that no live job holds."""
    leases = store.values(Site, ["id", "worker", "leased_until"], {"watch": "on"})
    return [site_id for site_id, worker, until in leases if not is_held(worker, until, now)]


def retry_time(site: Site, now: datetime) -> datetime:
    """A site in trouble is left alone for longer, the longer the trouble has lasted."""
    shortest = max(SHORTEST_RETRY, timedelta(days=10) / site.options.budget)
    return now + max(shortest, min(LONGEST_RETRY, now - (site.health_since or now)))


class WatchedCrawl(Crawl):
    """It hands out one page at a time. With none, `site.next_visit` says when to ask again."""

    def __init__(self, store: Store, site: Site, now: datetime, totals: Counter[str]) -> None:
        super().__init__(store, site, now, totals)
        self.budget = Budget(site.options.budget, site.progress)
        self._turn = 0
        self._unsettled = True

    def commit(self, visit: Visit) -> None:
        super().commit(visit)
        self.budget.spend(visit.requests, visit.at)
        self._unsettled = True

    def _choose(self, room: int, now: datetime) -> list[Page]:
        self.site.next_visit = self.budget.ready_at(now, follow_up=True)
        if self.frontier.in_flight or self.site.next_visit > now:
            return []
        queued = self.frontier.queued(1)
        if queued and (queued[0].priority or 0) >= CONFIRM:
            return queued
        if self._unsettled:
            return []
        self.site.next_visit = self.budget.ready_at(now, follow_up=False)
        if self.site.next_visit > now:
            return []
        urgent, sweep = self.frontier.earliest("urgent"), self.frontier.earliest("sweep")
        self._turn += 1
        order = [sweep, *queued, urgent] if self._turn % URGENT_TURN else [urgent, sweep, *queued]
        for page in order:
            if page and page.priority is not None:
                return [page]
            if page and page.next_visit and page.next_visit <= now:
                self.frontier.round_start = now
                return [page]
        due = (page.next_visit for page in (urgent, sweep) if page and page.next_visit)
        self.site.next_visit = min(due, default=now + timedelta(hours=1))
        return []

    def _run_dry(self, now: datetime) -> bool:
        """Here it means that no follow-up waits, though a backlog may."""
        if not self._unsettled or self.budget.ready_at(now, follow_up=True) > now:
            return False
        self._unsettled = False
        if self.frontier.queued(1):
            if self.watchdog.suspects or self._settle(now):
                return True
            self._succeed(now, complete=False)
            return True
        progress = self.site.progress
        if progress.probed_at is None:
            progress.probed_at = now
        elif now - progress.probed_at > self.site.options.sweep / PROBES_PER_SWEEP:
            progress.probed_at = now
            self.counting.plan(PROBE_REACH, sound_gaps=False)
        self._unsettled = super()._run_dry(now)
        return self.watchdog.trouble is None
