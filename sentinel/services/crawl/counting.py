"""The `ids` strategy: queueing the thread IDs around and beyond the threads found so far."""

from collections.abc import Iterable
from itertools import islice
from urllib.parse import urljoin

from sentinel.model.pages import Page
from sentinel.model.visit import Visit
from sentinel.services.crawl.frontier import Frontier
from sentinel.strategy.ids import IdScan
from sentinel.strategy.pattern import url_pattern

# One round of counting past the highest thread ends here, even if every ID has an answer.
MOST_AHEAD = 1000
PROBES_AT_ONCE = 100


class Counting:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.site = site = frontier.site
        layout = site.layout
        counted = layout.count_pattern if layout and layout.strategy == "ids" else None
        self._pattern = url_pattern(counted) if counted else None
        self._scan = IdScan()
        self._planned_reach = 0
        self._reach = 0
        self._last_id = 0
        # A missing ID above this may have been given out since it was tried.
        self._known_up_to = site.progress.highest_id

    def plan(self, reach: int, *, probe_gaps: bool) -> None:
        """Once the queue runs dry, count until `reach` IDs past the highest thread are missing."""
        if self._pattern is None:
            return
        self._planned_reach = reach
        if probe_gaps and not self.site.options.max_age:
            known = {"site": self.site.id, "kind": "thread", "status": "present", "number": 1}
            series = self.frontier.store.values(Page, ["series"], known)
            found = sorted(int(key) for (key,) in series if key.isdigit())
            self.site.progress.highest_id = self._known_up_to = found[-1] if found else 0
            for number in found:
                self._scan.note_thread(number, listed=True)

    def observe(self, visit: Visit) -> None:
        page, progress = visit.page, self.site.progress
        first_sight = page.number == 1 and visit.status == "present" and not page.changed_at
        if not (self._pattern and page.kind == "thread" and first_sight and page.series.isdigit()):
            return
        found, highest = int(page.series), progress.highest_id
        progress.highest_id = max(highest, found)
        if self._is_too_old(visit):
            return
        self._scan.note_thread(found, listed=bool(page.listed_on))
        if found == self._last_id:
            visit.limited = True
            visit.detail = f"counting stopped {MOST_AHEAD} IDs ahead, as every ID has an answer"
        if found > highest:
            self._probe(range(found + 1, min(found + self._reach, self._last_id) + 1))

    def go_on(self) -> bool:
        """Take the next step after the queue has run dry; False if there is none.

        By then the listings have given their threads' own addresses, which need no redirect.
        """
        highest, scan = self.site.progress.highest_id, self._scan
        self._reach, self._planned_reach = self._planned_reach, 0
        if self._reach and highest:
            self._last_id = highest + MOST_AHEAD
            self._probe(range(highest + 1, highest + self._reach + 1))
            return True
        while numbers := list(islice(scan.untried(), min(int(scan.allowance), PROBES_AT_ONCE))):
            if queued := self._probe(numbers):
                scan.allowance -= queued
                return True
        self._known_up_to = highest
        return False

    def _is_too_old(self, visit: Visit) -> bool:
        """An old thread with a recent reply has old neighbours."""
        max_age = self.site.options.max_age
        opened = visit.posts[0].posted_at if visit.posts else None
        return bool(max_age and opened and opened < visit.at - max_age)

    def _probe(self, numbers: Iterable[int]) -> int:
        """Queue the IDs that are worth a request, and say how many."""
        assert self._pattern
        frontier = self.frontier
        origin = (self.site.layout and self.site.layout.origin) or self.site.url
        pages = [
            frontier.page(
                "thread",
                str(number),
                urljoin(origin, self._pattern.fill({"id": str(number)})),
                depth=2,
                priority=number,
            )
            for number in numbers
        ]
        if (queued := frontier.add(pages)) < len(pages):
            past = (page.id for page in pages if int(page.series) > self._known_up_to)
            for page in frontier.store.get_many(Page, past).values():
                # A first crawl that is resumed has only just tried them.
                if (
                    page.status == "missing"
                    and self.site.crawled_at
                    and not frontier.is_fresh(page)
                ):
                    frontier.requeue([page], int(page.series))
                    queued += 1
        return queued
