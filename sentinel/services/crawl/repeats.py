"""Pages that give one and the same answer: members-only threads, aliases, or a passing wall.

A second look tells which. If one of them then has content of its own, the answer was a wall.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import urljoin

from sentinel.model.answers import Answer
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.visit import Visit
from sentinel.services.crawl.frontier import CONFIRM, Frontier
from sentinel.services.findings.removal import discard_posts
from sentinel.services.parsing.outcomes import walled
from sentinel.store import Where
from sentinel.strategy.urls import MAX_KEY_LENGTH

MAX_GROUPS = 2000
# Second looks at one group: of pages that have had content, of others, and of a wall.
LOOKS_AT_KNOWN = 3
LOOKS_AT_UNKNOWN = 1
MOST_LOOKS = 6
GROUPS_AT_ONCE = 5
# A page that has content again after this long may really have been away.
PASSING = timedelta(hours=1)
# The sizes at which a group of pages that read like content calls for a control.
ALARMING_SIZES = frozenset({2, 16, 256})


@dataclass(slots=True)
class Group:
    answer: Answer
    last_seen: datetime
    size: int = 0
    # The texts of the links to its pages; aliases often share one.
    titles: set[str | None] = field(default_factory=set)
    # Its threads that have had content, and now fit no template.
    unreadable: set[str] = field(default_factory=set)
    # The pages that are due a second look.
    samples: dict[str, Page] = field(default_factory=dict)
    looks: int = 0
    is_wall: bool = False


class Repeats:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self._groups: dict[str, Group] = {}
        self._sampled: set[str] = set()

    def observe(self, visit: Visit) -> Group | None:
        """Turn the visit into a failed one if its answer has shown itself as a wall. Returns the
        group that it joins, if that is one of different pages.
        """
        page, answer = visit.page, visit.answer
        is_sample = page.id in self._sampled
        self._sampled.discard(page.id)
        if (left := self._group_left(visit)) and (is_sample or _was_recent(page, left, visit.at)):
            left.is_wall, left.last_seen = True, visit.at
            self.condemn(left.answer, retry=True)
        if answer is None or (visit.status == "present" and page.changed_at):
            return None
        group = self._group(answer, visit.at)
        if page.answer != answer.key or not self.frontier.is_fresh(page):
            group.size += 1
            group.titles |= {page.title} if len(group.titles) < 2 else set()
        if page.changed_at and page.kind == "thread" and _is_unreadable(visit):
            group.unreadable.add(page.id)
        if visit.status != "present" and (group.is_wall or len(group.unreadable) > 1):
            outcome = walled(answer)
            visit.status, visit.detail, visit.trouble = "failed", outcome.detail, outcome.trouble
            visit.changes.vanished, visit.changes.confirm = [], False
        if _should_exist(page) and (not is_sample or group.is_wall):
            group.samples[page.id] = page
            if len(group.samples) > LOOKS_AT_KNOWN:
                del group.samples[min(group.samples.values(), key=_has_had_content).id]
        return group if len(group.titles) > 1 else None

    def look_again(self) -> bool:
        """Queue pages of the groups that have not had their second look; False if there is none."""
        due = sorted(filter(_is_due, self._groups.values()), key=lambda group: -group.size)
        for group in due[:GROUPS_AT_ONCE]:
            page = group.samples.pop(max(group.samples.values(), key=_has_had_content).id)
            group.looks += 1
            self._sampled.add(page.id)
            self.frontier.requeue([page], CONFIRM)
        for group in due[GROUPS_AT_ONCE:]:
            group.samples.clear()
        return bool(due)

    def condemn(self, answer: Answer, *, retry: bool) -> None:
        """Fail the pages that gave this answer in this round, and drop what was stored from it."""
        store, fresh = self.frontier.store, {"$gte": self.frontier.round_start}
        pages = {"site": self.frontier.site.id, "answer": answer.key, "fetched_at": fresh}
        stored = [key for (key,) in store.values(Page, ["id"], pages | {"status": "present"})]
        discard_posts(store, store.find(Post, {"page": {"$in": stored}, "first_seen": fresh}))
        for page in store.get_many(Page, stored).values():
            # The page has taken the address of the wall that it was redirected to.
            if page.kind == "page" and len(page.series) <= MAX_KEY_LENGTH:
                store.update(Page, {"id": page.id}, {"url": urljoin(page.url, page.series)})
        failed: Where = {"status": "failed", "detail": walled(answer).detail, "content_hash": None}
        store.update(Page, pages, {**failed, "doubts": {}, **({"priority": 0} if retry else {})})

    def _group_left(self, visit: Visit) -> Group | None:
        """The group of the page's last answer, if it has content of its own now."""
        key = visit.page.answer
        has_content = visit.status == "present" and (visit.posts or visit.entries)
        is_other = visit.answer is None or visit.answer.key != key
        return self._groups.get(key) if key and has_content and is_other else None

    def _group(self, answer: Answer, now: datetime) -> Group:
        group = self._groups.get(answer.key)
        if group is None and len(self._groups) >= MAX_GROUPS:
            by_size = sorted(self._groups.items(), key=lambda item: item[1].size)
            self._groups = dict(by_size[MAX_GROUPS // 2 :])
        if group is None or (now - group.last_seen > PASSING and not _is_due(group)):
            group = self._groups[answer.key] = Group(answer, now)
        if not group.is_wall:
            group.last_seen = now
        return group


def _was_recent(page: Page, group: Group, now: datetime) -> bool:
    is_new = page.fetched_at is not None and now - page.fetched_at < PASSING
    return is_new and page.id in group.samples and page.status != "present"


def _is_unreadable(visit: Visit) -> bool:
    trouble = visit.trouble
    return visit.status == "failed" and trouble is not None and trouble.health == "redesign"


def _should_exist(page: Page) -> bool:
    """Counting expects to find IDs missing, but a link leads somewhere."""
    if page.status == "missing" and page.changed_at and not page.doubts:
        return False
    return page.kind != "thread" or bool(page.listed_on or page.changed_at or page.number > 1)


def _has_had_content(page: Page) -> bool:
    return page.changed_at is not None and page.status != "present"


def _is_due(group: Group) -> bool:
    if not group.samples:
        return False
    if group.is_wall:
        return group.looks < MOST_LOOKS
    if any(map(_has_had_content, group.samples.values())):
        return group.looks < LOOKS_AT_KNOWN
    is_ordinary = next(iter(group.samples.values())).kind == "page"
    return group.looks < LOOKS_AT_UNKNOWN and (len(group.titles) > 1 or not is_ordinary)
