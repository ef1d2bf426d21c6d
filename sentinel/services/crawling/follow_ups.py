"""Which pages a visit makes worth fetching."""

from collections.abc import Sequence
from datetime import datetime

from sentinel.model.pages import Page, page_id
from sentinel.model.visit import Entry, Visit
from sentinel.services.crawling.frontier import CONFIRM, SIGNALLED, SOURCE, Frontier
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.traps import Traps

CHUNK = 1000
# A listing is read on while this share of its rows have moved; pinned ones never do.
MOVED_SHARE = 0.25


class FollowUps:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.store = frontier.store
        self.site = frontier.site
        self.traps = Traps(self.site.progress.barren)

    def queue(self, visit: Visit) -> int:
        """Queue what follows from a page that is present. Returns how many entries had moved."""
        page = visit.page
        if page.kind == "page" and not page.fetched_at:
            self.traps.observe(page.url, visit.lines)
        wanted = [entry for entry in visit.entries if self._is_wanted(entry, visit)]
        moved = [
            entry
            for start in range(0, len(wanted), CHUNK)
            for entry in self._follow(visit, wanted[start : start + CHUNK])
        ]
        if visit.next_url:
            self._turn_page(visit, visit.next_url, wanted, moved)
        elif page.priority == SIGNALLED and page.number > 1 and not visit.changes.new:
            # The reply is not at the end: replies nest here, or the newest comes first.
            self.frontier.requeue(self.frontier.of_series(page, {"number": 1}), CONFIRM)
        return len(moved)

    def _is_wanted(self, entry: Entry, visit: Visit) -> bool:
        if entry.kind == "page":
            return self.traps.admits(entry.url, visit.page.depth + 1)
        max_age = self.site.options.max_age
        return not (max_age and entry.active_at and entry.active_at < visit.at - max_age)

    def _follow(self, visit: Visit, entries: Sequence[Entry]) -> list[Entry]:
        source = visit.page
        keys = [page_id(self.site.id, entry.kind, entry.series) for entry in entries]
        known = self.store.get_many(Page, keys)
        new, moved, marked = [], [], []
        for key, entry in zip(keys, entries, strict=True):
            page = known.get(key)
            if page is None:
                new.append(self._new_page(entry, source))
                moved.append(entry)
                continue
            if self.site.progress.moved and page.url != entry.url and page.status != "present":
                self.store.update(Page, {"id": key}, {"url": entry.url})
                self.frontier.requeue([page], CONFIRM)
            if self._has_moved(entry, page, source):
                moved.append(entry)
                self._signal(page)
            if entry.mark and page.marks.get(source.series) != entry.mark:
                marked.append((page, entry))
        self.store.add(new)
        # Marks are written after the pages are queued, so that a crash cannot lose a signal.
        for page, entry in marked:
            marks = page.marks | {source.series: entry.mark}
            self.store.update(
                Page, {"id": page.id}, {"marks": marks, "announced_at": entry.active_at}
            )
        return moved

    def _new_page(self, entry: Entry, source: Page) -> Page:
        if entry.kind in {"listing", "feed"}:
            priority = SOURCE
        elif self.site.crawled_at and source.fetched_at:
            priority = SIGNALLED
        elif entry.kind == "thread":
            priority = int(entry.series) if self._is_numeric() else -source.number
        else:
            priority = -source.depth - 1
        return self.frontier.page(
            entry.kind,
            entry.series,
            entry.url,
            title=entry.title,
            depth=source.depth + 1,
            priority=priority,
            marks={source.series: entry.mark} if entry.mark else {},
            announced_at=entry.active_at,
        )

    def _is_numeric(self) -> bool:
        layout = self.site.layout
        return bool(layout and layout.pattern and url_pattern(layout.pattern).numeric)

    def _has_moved(self, entry: Entry, page: Page, source: Page) -> bool:
        known_mark = page.marks.get(source.series)
        if entry.mark is None or (
            page.fetched_at is None and page.id not in self.frontier.in_flight
        ):
            return False
        if page.kind == "listing" and self.frontier.is_fresh(page):
            return False
        if known_mark is None:
            # Counting often reaches a thread before the listing's deeper pages do.
            first_walk = source.number > 1 and not source.fetched_at and page.status == "present"
            return not (first_walk or self.frontier.is_fresh(page) or page.fetched_at is None)
        looked: datetime | None = source.fetched_at
        since_then = entry.relative and entry.active_at and looked and entry.active_at > looked
        return known_mark != entry.mark or bool(since_then)

    def _signal(self, page: Page) -> None:
        if page.kind == "thread" and page.status == "present":
            last = self.frontier.of_series(page, {"status": "present"})
            self.frontier.requeue(last, SIGNALLED)
        else:
            self.frontier.requeue([page], SOURCE if page.kind in {"listing", "feed"} else SIGNALLED)

    def _turn_page(
        self, visit: Visit, url: str, wanted: Sequence[Entry], moved: Sequence[Entry]
    ) -> None:
        page = visit.page
        if page.number >= self.site.options.max_pages:
            visit.detail = f"paging stopped at max_pages, {page.number}"
            visit.limited = True
            return
        threads = [entry for entry in wanted if entry.kind == "thread"]
        priority = page.priority if page.priority is not None else SIGNALLED
        read_on = False
        if page.kind == "listing":
            if not threads:
                return
            moved_threads = sum(entry.kind == "thread" for entry in moved)
            read_on = moved_threads >= MOVED_SHARE * len(threads) or threads[-1] in moved
            if not (self.site.crawled_at and page.fetched_at):
                # Deeper pages wait their turn among the threads, newest first.
                numeric = self._is_numeric()
                priority = min(int(e.series) for e in threads) if numeric else -page.number - 1
        following = self.frontier.page(
            page.kind, page.series, url, page.number + 1, depth=page.depth, priority=priority
        )
        following.counts_down = visit.counts_down
        known = self.store.get(Page, following.id)
        if known is None:
            self.store.add([following])
        elif (read_on or known.status != "present") and not self.frontier.is_fresh(known):
            self.store.update(Page, {"id": known.id}, {"url": url})
            self.frontier.requeue([known], priority)
