"""Which pages a visit makes worth fetching."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse

from sentinel.model.pages import Page, holds_posts, page_id
from sentinel.model.record import digest
from sentinel.model.visit import Outlink, Visit
from sentinel.services.crawl import deletions
from sentinel.services.crawl.frontier import CONFIRM, SIGNALLED, SOURCE, Frontier
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.traps import Traps, line_hashes

# A listing is read on while this share of its rows have moved; pinned ones never do.
MOVED_SHARE = 0.25


class FollowUps:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.store = frontier.store
        self.site = site = frontier.site
        self.traps = Traps(site.progress.barren)
        # For threads past `max_pages`, the page up to which their growth is followed.
        self._read_on_until: dict[str, int] = {}
        layout = site.layout
        pattern = layout.pattern if layout and not layout.id_scope else None
        self._numeric = bool(pattern and url_pattern(pattern).numeric)

    def queue(self, visit: Visit) -> int:
        """Queue what follows from a page. Returns how many entries had moved."""
        source = visit.page
        if source.kind == "page" and not source.fetched_at:
            self.traps.observe(source.url, visit.lines)
        else:
            self.traps.remember(visit.lines)
        entries = {
            page_id(self.site.id, entry.kind, entry.series): entry
            for entry in visit.entries
            if self._is_wanted(entry, visit)
        }
        known = self.store.get_many(Page, entries)
        moved = {
            key
            for key, entry in entries.items()
            if key not in known or self._has_moved(entry, known[key], source)
        }
        if visit.next_url:
            self._turn_page(visit, visit.next_url, entries, moved)
        elif source.beyond and visit.status != "present":
            after = self.frontier.page("listing", source.series, source.beyond, source.number + 1)
            after.depth, after.priority = source.depth, 0
            self.frontier.add([after])
        elif source.priority == SIGNALLED and source.number > 1 and not visit.changes.new:
            # The reply is not at the end: replies nest here, or the newest comes first.
            self.frontier.requeue(self.frontier.of_series(source, {"number": 1}), CONFIRM)
        self._unfold(visit)
        # New pages and marks are written last: until then, a repeat sees the same movement.
        for key in moved & known.keys():
            self._signal(known[key])
        self.frontier.add(
            [self._new_page(e, source) for key, e in entries.items() if key not in known]
        )
        for key, page in known.items():
            self._note(entries[key], page, source)
        if source.kind == "listing":
            self._note_listed([page for page in known.values() if page.kind == "thread"], source)
        return len(moved)

    def lists_news(self, visit: Visit) -> bool:
        """Whether a page that repeats another's text, as a list's second page may, has links of
        its own. An alias has at most new addresses under known titles.
        """
        if visit.page.kind != "page" or visit.status != "missing":
            return bool(visit.page.beyond or (visit.status == "skipped" and visit.entries))
        titled = {
            page_id(self.site.id, entry.kind, entry.series)
            for entry in visit.entries
            if entry.title and self.traps.is_fresh(line_hashes(visit.url, [entry.title]))
        }
        return bool(titled) and len(self.store.get_many(Page, titled)) < len(titled)

    def _is_wanted(self, entry: Outlink, visit: Visit) -> bool:
        if entry.kind == "page":
            return self.traps.admits(entry.url, visit.page.depth + 1)
        max_age = self.site.options.max_age
        return not (max_age and entry.active_at and entry.active_at < visit.at - max_age)

    def _has_moved(self, entry: Outlink, page: Page, source: Page) -> bool:
        unvisited = page.fetched_at is None and page.id not in self.frontier.in_flight
        if page.kind == "thread" and page.status == "missing" and not page.listed_on:
            # Counting came too early for it.
            return source.kind == "listing" and not (
                page.changed_at or self.frontier.is_fresh(page)
            )
        if unvisited or not _speaks_for(source, entry, page):
            return False
        if page.kind == "listing" and self.frontier.is_fresh(page):
            return False
        if source.series not in page.marks:
            # Counting often reaches a thread before the listing's deeper pages do.
            first_walk = source.number > 1 and not source.fetched_at and page.status == "present"
            return not (first_walk or self.frontier.is_fresh(page) or page.fetched_at is None)
        looked = source.fetched_at
        since_then = entry.relative and entry.active_at and looked and entry.active_at > looked
        return page.marks[source.series] != entry.mark or bool(since_then)

    def _signal(self, page: Page) -> None:
        if page.kind == "thread" and page.status == "present":
            last = self.frontier.of_series(page, {"status": "present"})
            self.frontier.requeue([page] if page.newest_first else last, SIGNALLED)
        else:
            self.frontier.requeue([page], SIGNALLED if holds_posts(page) else SOURCE)

    def _new_page(self, entry: Outlink, source: Page) -> Page:
        if entry.kind in {"listing", "feed"}:
            priority = SOURCE
        elif source.fetched_at:
            priority = SIGNALLED
        elif entry.kind == "thread":
            priority = int(entry.series) if self._is_counted(entry) else -source.number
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
            counts={source.series: entry.counts} if entry.counts else {},
            announced_at=entry.active_at,
            listed_on=source.id if source.kind == "listing" else None,
        )

    def _note_listed(self, threads: Sequence[Page], source: Page) -> None:
        """A front page's link to a board's latest post may outlive the thread."""
        own = [page for page in threads if source.depth or page.listed_on in {None, source.id}]
        if moved := [page.id for page in own if page.listed_on != source.id]:
            self.store.update(Page, {"id": {"$in": moved}}, {"listed_on": source.id})
        for page in own:
            if page.status == "missing" and page.changed_at:
                deletions.keep_listed(self.frontier, page)

    def _note(self, entry: Outlink, page: Page, source: Page) -> None:
        changes: dict[str, object] = {}
        if _speaks_for(source, entry, page) and page.marks.get(source.series) != entry.mark:
            changes = {
                "marks": page.marks | {source.series: entry.mark},
                "announced_at": entry.active_at,
            }
        if entry.counts and (changes or source.series not in page.counts):
            changes["counts"] = page.counts | {source.series: entry.counts}
        if page.kind == "thread" and page.url != entry.url:
            # A link is surer than a counted address, or than one at which nothing was found.
            if page.status == "new":
                changes["url"] = entry.url
            elif page.status in {"missing", "skipped"}:
                changes |= {"url": entry.url, "priority": CONFIRM}
        if changes:
            self.store.update(Page, {"id": page.id}, changes)

    def _turn_page(
        self, visit: Visit, url: str, entries: Mapping[str, Outlink], moved: set[str]
    ) -> None:
        page = visit.page
        priority = SIGNALLED if page.priority is None else min(page.priority, SOURCE)
        if page.number >= self.site.options.max_pages and not self._is_new_ground(page):
            self._skip_to_end(visit, priority)
            return
        read_on = False
        if page.kind == "listing":
            rows = [key for key, entry in entries.items() if entry.kind == "thread"]
            if not rows:
                return
            read_on = rows[-1] in moved or len(moved & set(rows)) >= MOVED_SHARE * len(rows)
            if not (self.site.crawled_at and page.fetched_at):
                priority = self._among_threads([entries[key] for key in rows], page.number)
        following = self.frontier.page(
            page.kind, page.series, url, page.number + 1, depth=page.depth, priority=priority
        )
        following.counts_down, following.newest_first = visit.counts_down, visit.newest_first
        following.beyond = visit.after_next_url
        known = self.store.get(Page, following.id)
        if known is None:
            self.frontier.add([following])
            return
        if visit.newest_first and not known.newest_first:
            self.store.update(Page, {"id": known.id}, {"newest_first": True})
        if (read_on or known.status != "present") and not self.frontier.is_fresh(known):
            self.store.update(Page, {"id": known.id}, {"url": url})
            self.frontier.requeue([known], priority)

    def _is_new_ground(self, page: Page) -> bool:
        """A thread that has grown is read on from its last known page, for `max_pages` more."""
        most = self.site.options.max_pages
        may_have_grown = page.priority == SIGNALLED or page.number > most
        is_known_thread = page.kind == "thread" and page.fetched_at and not page.newest_first
        if is_known_thread and may_have_grown and self._is_last(page):
            self._read_on_until[page.series] = page.number + most
        return page.number < self._read_on_until.get(page.series, 0)

    def _is_last(self, page: Page) -> bool:
        later = {"number": {"$gt": page.number}, "status": {"$in": ["present", "new"]}}
        return not self.frontier.of_series(page, later)

    def _skip_to_end(self, visit: Visit, priority: int) -> None:
        """New replies come at a thread's end, so that is watched however long the thread is."""
        page, most = visit.page, self.site.options.max_pages
        visit.limited, visit.detail = True, f"paging stopped at max_pages, {most}"
        # An endless pager would lead from one "last" page to the next.
        is_walks_end = page.number in {most, self._read_on_until.get(page.series)}
        if is_walks_end and visit.last_page and not visit.newest_first:
            number, url = visit.last_page
            if number > page.number + 1:
                end = self.frontier.page("thread", page.series, url, number, depth=page.depth)
                end.priority = priority
                self.frontier.add([end])
                visit.detail += f", and went on at page {number}"

    def _among_threads(self, rows: Sequence[Outlink], number: int) -> int:
        """A listing's deeper pages wait their turn among the threads, which go newest first."""
        ids = sorted(int(row.series) for row in rows if self._is_counted(row))
        return ids[len(ids) // 2] if ids else -number - 1

    def _is_counted(self, entry: Outlink) -> bool:
        return self._numeric and entry.series.isdigit()

    def _unfold(self, visit: Visit) -> None:
        """A fold may hold further ones, but folds that only combine others are endless."""
        page = visit.page
        if not visit.folds or (page.is_fold and not visit.changes.new):
            return
        priority = SIGNALLED if page.priority is None else min(page.priority, SIGNALLED)
        folds = [
            self.frontier.page("thread", page.series, url, 0, depth=page.depth, priority=priority)
            for url in visit.folds[: self.site.options.max_pages]
        ]
        for fold in folds:
            fold.id += f"|{digest(fold.url)}"
        if self.frontier.add(folds) < len(folds) and not page.is_fold:
            known = self.store.get_many(Page, (fold.id for fold in folds)).values()
            self.frontier.requeue(filterfalse(self.frontier.is_fresh, known), priority)


def _speaks_for(source: Page, entry: Outlink, page: Page) -> bool:
    """A link up or across, as in a breadcrumb trail, says nothing about a listing's changes."""
    return entry.mark is not None and (page.kind != "listing" or source.depth < page.depth)
