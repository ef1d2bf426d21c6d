"""What waits for an empty queue: confirming deletions and walls, and judging the site's health."""

import logging
from datetime import datetime

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.visit import Visit
from sentinel.services.alerts.outbox import queue_alert
from sentinel.services.crawl import deletions, leases
from sentinel.services.crawl.audit import Audit
from sentinel.services.crawl.counting import Counting
from sentinel.services.crawl.frontier import Frontier
from sentinel.services.crawl.shortfall import NO_POSTS, find_shortfall
from sentinel.services.crawl.survey import Surveyor
from sentinel.services.crawl.tally import Tally
from sentinel.services.crawl.watchdog import CONTROLS, NO_REPLIES, Watchdog
from sentinel.services.sites.health import set_health

logger = logging.getLogger(__name__)


class Settlement:
    def __init__(
        self, frontier: Frontier, counting: Counting, watchdog: Watchdog, tally: Tally
    ) -> None:
        self.store, self.site = frontier.store, frontier.site
        self.frontier = frontier
        self.counting = counting
        self.watchdog = watchdog
        self.tally = tally
        self.audit = Audit(frontier)
        self._surveyor = Surveyor(self.store, self.site)
        self._knew_not_found = self.site.progress.not_found is not None
        # Whether a visit since the health was last judged may bear on it.
        self._has_news = True
        self._has_warned = False

    def observe(self, visit: Visit) -> None:
        self._has_news |= visit.status != "present"
        self._surveyor.observe(visit)

    def wind_up(self, now: datetime) -> bool:
        """End a pass over the whole site, or return True after what may have queued more."""
        if self.counting.go_on() or self.settle_doubts(now):
            return True
        watchdog = self.watchdog
        if watchdog.trouble is None and self.audit.go_on(now):
            return True
        if watchdog.trouble is None and self._surveyor.refresh(now):
            self._has_news = True
            if watchdog.last_read:
                watchdog.trouble = self._surveyor.ask_for_relearning(now)
        self.conclude(now, complete=True)
        return False

    def settle_doubts(self, now: datetime) -> bool:
        """True if that may have queued more."""
        watchdog = self.watchdog
        vanished = deletions.unsettled(self.frontier)
        stripped = deletions.stripped_since(self.frontier, vanished)
        # A wall may hide nothing but the replies.
        unproven = [
            at for at in stripped if not watchdog.replies_read or watchdog.replies_read < at
        ]
        # A post is gone only if the site has shown other content since.
        last_read = watchdog.last_read
        awaits_proof = any(not last_read or last_read < (p.missing_since or now) for p in vanished)
        if watchdog.suspects or unproven or awaits_proof:
            if watchdog.check() or watchdog.trouble:
                return watchdog.trouble is None
            if len(unproven) >= CONTROLS:
                watchdog.trouble = NO_REPLIES
                return False
        if watchdog.repeats.look_again():
            return True
        if vanished and watchdog.last_read:
            deleted = deletions.settle(self.frontier, vanished, watchdog.last_read, now)
            self.tally.add("deleted", deleted)
            return deleted == deletions.SETTLED_AT_ONCE
        return False

    def conclude(self, now: datetime, *, complete: bool) -> None:
        """Judge the health of a site that is not in trouble."""
        site = self.site
        if self.watchdog.trouble:
            return
        if self._has_news or site.health != "ok":
            self._judge_health(now)
        self.tally.last_looked = site.last_success
        if complete and site.crawled_at is None:
            self._end_first_crawl(now)

    def doubt_not_found(self) -> None:
        """A wall answers for an address that does not exist, too."""
        if not self._knew_not_found:
            self.site.progress.not_found = None

    def _end_first_crawl(self, now: datetime) -> None:
        store, site = self.store, self.site
        posts = store.count(Post, {"site": site.id})
        findings = store.count(Finding, {"site": site.id, "flagged": True})
        body = f"Posts stored: {posts}. Findings to review: {findings}."
        queue_alert(
            store,
            f"{site.id}|crawled",
            f"First crawl of {site.id}",
            body,
            url=site.url,
            site=site.id,
        )
        site.crawled_at = now  # From now on, findings raise alerts.
        leases.save_state(store, site)

    def _judge_health(self, now: datetime) -> None:
        site, shortfall = self.site, find_shortfall(self.store, self.site)
        if shortfall:
            self.doubt_not_found()
            if shortfall == NO_POSTS[site.kind]:
                self.tally.note_problem(now, site.url, shortfall)
            if shortfall != site.health_detail or not self._has_warned:
                logger.warning("%s is incomplete: %s", site.id, shortfall)
        set_health(self.store, site, "incomplete" if shortfall else "ok", shortfall, now)
        self._has_news, self._has_warned = False, True
        self._knew_not_found = site.progress.not_found is not None
