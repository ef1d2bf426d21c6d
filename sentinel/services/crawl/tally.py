"""What a crawl counts: pages by outcome, changes by kind, and the delay from post to fetch."""

from collections import Counter
from datetime import datetime, timedelta

from sentinel.model.sites import Site
from sentinel.model.visit import Visit

DELAY_SMOOTHING = 0.1


class Tally:
    def __init__(self, site: Site) -> None:
        self.site = site
        # The last look for new posts before the present one.
        self.last_looked = site.last_success
        self._unreported: Counter[str] = Counter()

    def add(self, name: str, count: int = 1) -> None:
        if count:
            self._unreported[name] += count
            self.site.counts[name] = self.site.counts.get(name, 0) + count

    def report(self) -> Counter[str]:
        """What has been counted since the last report."""
        counts, self._unreported = self._unreported, Counter()
        return counts

    def observe(self, visit: Visit) -> None:
        self.add(visit.status)
        self.add("limited", visit.limited)
        self.add("crashed", visit.crashed)
        self.add("posts", len(visit.changes.new))
        self.add("findings", sum(finding.flagged for finding in visit.findings))
        for revision in visit.changes.revisions:
            self.add(revision.change)
        if visit.status == "failed" or visit.limited:
            self.note_problem(visit.at, visit.url, visit.detail)
        if visit.status == "present":
            self.site.last_success = visit.at
        if self.site.crawled_at and self.last_looked:
            self._note_delays(visit, self.last_looked)

    def note_problem(self, at: datetime, url: str, detail: str | None) -> None:
        self.site.last_problem = f"{at:%Y-%m-%d %H:%M} {url}: {detail}"

    def _note_delays(self, visit: Visit, last_looked: datetime) -> None:
        progress = self.site.progress
        for post in visit.changes.new:
            # The forum's clock may be in another zone; the post came after the last look.
            posted = min(max(post.posted_at or last_looked, last_looked), visit.at)
            delay = (visit.at - posted) / timedelta(seconds=1)
            mean = progress.delay or delay
            progress.delay = mean + DELAY_SMOOTHING * (delay - mean)
