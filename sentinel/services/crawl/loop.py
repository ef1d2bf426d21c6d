"""The course of a site's crawl: learn it, crawl it, and learn it again if it has changed.

It fetches nothing itself. A driver takes its steps one by one, on the store's thread, and carries
out each before it asks for the next: a spider over the network, a test on a simulated clock.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import NoReturn

from sentinel.errors import SiteTrouble
from sentinel.model.fetched import Fetched
from sentinel.model.sites import Site
from sentinel.services.crawl import leases
from sentinel.services.crawl.crawl import Crawl, note_response
from sentinel.services.crawl.scheduling import MakeScheduler
from sentinel.services.discovery.adoption import adopt_layout, needs_learning
from sentinel.services.discovery.learner import StructureLearner
from sentinel.services.discovery.time_zone import zone_from_new_posts
from sentinel.services.sites.access import has_login
from sentinel.services.sites.health import set_health
from sentinel.store import Store

logger = logging.getLogger(__name__)

# A learner is given the pages that it wants; a crawl is served until it hands out no more.
type Step = StructureLearner | Crawl


class CrawlLoop:
    def __init__(
        self, store: Store, site: Site, make_scheduler: MakeScheduler, clock: Callable[[], datetime]
    ) -> None:
        self.store = store
        self.site = site
        self._make_scheduler = make_scheduler
        self._clock = clock

    def steps(self, *, everything: bool = False) -> Iterator[Step]:
        """Raises SiteTrouble, after recording it."""
        if learnt := needs_learning(self.store, self.site):
            yield from self._learn()
        zone_from_new_posts(self.store, self.site)
        while True:
            crawl = Crawl(self.store, self.site, self._clock(), self._make_scheduler)
            crawl.begin(everything=everything)
            yield crawl
            if (trouble := crawl.watchdog.trouble) is None:
                return
            crawl.roll_back()
            just_learnt = learnt and not crawl.watchdog.last_read
            if trouble.health != "redesign" or self.site.kind != "forum" or just_learnt:
                self.give_up(trouble)
            logger.warning(
                "%s seems to have changed (%s); learning it again", self.site.id, trouble
            )
            yield from self._learn()
            learnt, everything = True, False

    def give_up(self, trouble: SiteTrouble) -> NoReturn:
        """The driver calls it too, for trouble that it meets while a learner is served."""
        set_health(self.store, self.site, trouble.health, str(trouble), self._clock())
        raise trouble

    def _learn(self) -> Iterator[StructureLearner]:
        store, site = self.store, self.site
        yield (learner := make_learner(store, site))
        site.hosts, site.rendered = learner.site.hosts, learner.site.rendered
        try:
            adopt_layout(store, site, learner.layout)
        except SiteTrouble as trouble:
            self.give_up(trouble)
        leases.save_state(store, site)
        pages = len(learner.sample.responses)
        logger.info("Learnt %s from %d pages: %s", site.id, pages, learner.layout)


def make_learner(store: Store, site: Site) -> StructureLearner:
    """It has a snapshot of the site to itself, and so may run on any thread."""
    return StructureLearner(site.snapshot(), has_login=has_login(store, site.id))


def teach(learner: StructureLearner, answers: Mapping[str, Fetched | None]) -> list[str]:
    """Give it the answers to what it wanted, and return the addresses that it wants next."""
    for url, fetched in answers.items():
        if fetched:
            note_response(learner.site, url, fetched)
    learner.sample.responses |= answers
    return learner.wanted()
