"""The `ids` strategy: queueing the thread IDs around and beyond the threads found so far."""

from collections.abc import Iterable
from itertools import filterfalse, islice
from urllib.parse import urljoin

from sentinel.model.pages import Page
from sentinel.model.visit import Visit
from sentinel.services.crawl.frontier import Frontier
from sentinel.strategy.ids import IdScan
from sentinel.strategy.pattern import url_pattern

# One round of counting past the highest thread ends here, even if every ID has an answer.
MOST_AHEAD = 1000
PROBES_AT_ONCE = 1000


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
        # How many threads were known when the gaps were last sounded; None if they are not to be.
        self._sounded_at: int | None = None

    def plan(self, reach: int, *, probe_gaps: bool) -> None:
        """Once the queue runs dry, count until `reach` IDs past the highest thread are missing."""
        if self._pattern is None:
            return
        self._planned_reach = reach
        if probe_gaps and not self.site.options.max_age:
            self._sounded_at = 0
            known = {"site": self.site.id, "kind": "thread", "status": "present", "number": 1}
            found = sorted(int(n) for (n,) in self.frontier.store.values(Page, ["series"], known))
            self.site.progress.highest_id = found[-1] if found else 0
            # Some of their neighbours may have been left out, as under an earlier max_age.
            near = (n for number in reversed(found) for n in self._scan.around(number, found[-1]))
            untried = filterfalse(set(found).__contains__, near)
            while numbers := list(islice(untried, PROBES_AT_ONCE)):
                self._probe(numbers, again_above=found[-1])

    def observe(self, visit: Visit) -> None:
        page, progress = visit.page, self.site.progress
        first_sight = page.number == 1 and visit.status == "present" and not page.changed_at
        if self._pattern is None or page.kind != "thread" or not first_sight:
            return
        found, highest = int(page.series), progress.highest_id
        progress.highest_id = max(highest, found)
        if self._is_too_old(visit):
            return
        wanted = self._scan.around(found, progress.highest_id)
        if found == self._last_id:
            visit.limited = True
            visit.detail = f"counting stopped {MOST_AHEAD} IDs ahead, as every ID has an answer"
        if found > highest:
            wanted += range(found + 1, min(found + self._reach, self._last_id) + 1)
        self._probe([number for number in wanted if number != found], again_above=highest)

    def go_on(self) -> bool:
        """Take the next step after the queue has run dry; False if there is none."""
        highest = self.site.progress.highest_id
        self._reach, self._planned_reach = self._planned_reach, 0
        if self._reach and highest:
            self._last_id = highest + MOST_AHEAD
            self._probe(range(highest + 1, highest + self._reach + 1), again_above=highest)
            return True
        if self._sounded_at is None or self._sounded_at == self._scan.found:
            self._sounded_at = None
            return False
        self._sounded_at = self._scan.found
        self._probe(self._scan.soundings(), again_above=highest)
        return True

    def _is_too_old(self, visit: Visit) -> bool:
        """An old thread with a recent reply has old neighbours."""
        max_age = self.site.options.max_age
        opened = visit.posts[0].posted_at if visit.posts else None
        return bool(max_age and opened and opened < visit.at - max_age)

    def _probe(self, numbers: Iterable[int], *, again_above: int) -> None:
        """Queue IDs. A missing one past the highest thread may have been given out since."""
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
        if frontier.add(pages) < len(pages):
            past = (page.id for page in pages if int(page.series) > again_above)
            for page in frontier.store.get_many(Page, past).values():
                if page.status == "missing" and not frontier.is_fresh(page):
                    frontier.requeue([page], int(page.series))
