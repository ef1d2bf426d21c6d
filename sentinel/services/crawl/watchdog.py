"""Telling one page's failure from the whole site's, by fetching a page known to be good."""

from collections import Counter
from datetime import datetime
from random import Random

from sentinel.errors import SiteTrouble
from sentinel.model.answers import Answer
from sentinel.model.pages import Page, holds_posts
from sentinel.model.visit import Visit
from sentinel.services.crawl.frontier import CANARY, Frontier
from sentinel.services.crawl.repeats import ALARMING_SIZES, Repeats
from sentinel.services.parsing.outcomes import walled

# Pages in a row that fare badly before a control is fetched, and controls that must fail.
SUSPICIOUS_RUN = 10
CONTROLS = 3
CONTROL_CHOICES = 30
NO_REPLIES = SiteTrouble("login", "its threads no longer show their replies")


class Watchdog:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.repeats = Repeats(frontier)
        self.trouble: SiteTrouble | None = None
        # When content was last read, and when a thread with replies was.
        self.last_read: datetime | None = None
        self.replies_read: datetime | None = None
        # The pages that have fared badly since then, and what they said.
        self.suspects: dict[str, SiteTrouble] = {}
        self.answers: dict[str, Answer] = {}
        # Suspects that may be nothing but aliases.
        self._lookalikes: set[str] = set()
        self._controls: set[str] = set()
        self._awaited: str | None = None

    def observe(self, visit: Visit) -> None:
        page, group = visit.page, self.repeats.observe(visit)
        is_control = page.priority == CANARY
        if is_control:
            self._awaited = None
        if trouble := visit.trouble:
            if page.depth == 0 and page.number == 1 or trouble.health == "browser":
                self.suspects[page.id] = trouble
                self.trouble = SiteTrouble(trouble.health, f"{page.url}: {trouble}")
                return
            if group and visit.answer and page.kind == "page" and visit.status == "missing":
                self._lookalikes.add(page.id)
                self._suspect(visit, walled(visit.answer).trouble)
            elif _is_surprise(visit):
                self._suspect(visit, trouble)
        elif is_control and _has_lost_replies(visit):
            self._suspect(visit, NO_REPLIES)
        elif visit.changes.held or (group and group.size in ALARMING_SIZES):
            # The control comes before the fetch that would confirm the change.
            if not is_control and (visit.changes.confirm or not visit.changes.held):
                self._queue_control(page, visit.answer)
        elif visit.status == "present" and holds_posts(page):
            self._note_read(visit)
            return
        if is_control:
            self.check(page)

    def check(self, failed: Page | None = None) -> bool:
        """Queue a control and return True or, if enough have failed, find the site in trouble."""
        if self._queue_control(failed):
            return True
        if len(self.suspects) < CONTROLS and all(map(self._is_slight, self.suspects)):
            self.suspects.clear()
        if self.suspects:
            kinds = Counter(trouble.health for trouble in self.suspects.values())
            health = kinds.most_common(1)[0][0]
            example = next(t for t in reversed(self.suspects.values()) if t.health == health)
            self.trouble = SiteTrouble(health, f"{len(self.suspects)} pages in a row: {example}")
        return False

    def _is_slight(self, key: str) -> bool:
        """In a very small site, these are no proof."""
        return key in self._lookalikes or self.suspects[key] is NO_REPLIES

    def _note_read(self, visit: Visit) -> None:
        self.last_read = visit.at
        # A lone post on a later page may be the opening post, shown in place of the replies.
        if len(visit.posts) > 1:
            self.replies_read = visit.at
        for notes in (self.suspects, self.answers, self._lookalikes):
            notes.clear()
        if self.replies_read == visit.at or visit.page.priority != CANARY:
            self._controls.clear()

    def _suspect(self, visit: Visit, trouble: SiteTrouble) -> None:
        self.suspects[visit.page.id] = trouble
        if visit.answer:
            self.answers[visit.answer.key] = visit.answer
        if len(self.suspects) % SUSPICIOUS_RUN == 0 and not self._controls:
            self._queue_control(visit.page)

    def _queue_control(self, other_than: Page | None, answer: Answer | None = None) -> bool:
        if self._awaited:
            return True
        if len(self._controls) >= CONTROLS:
            return False
        excluded = {*self._controls, *self.suspects, other_than.id if other_than else None}
        said = {*self.answers, *([answer.key] if answer else [])}
        choices = [
            page
            for page in self._known_good()
            if page.id not in excluded and page.answer not in said
        ]
        if not choices:
            return False
        # Not the same ones in every crawl, or three really changed pages would stop them all.
        Random(self.frontier.round_start.timestamp()).shuffle(choices)
        if self.frontier.site.crawled_at is None:
            # Pages that were first read a moment ago may be the wall's already.
            choices.sort(key=lambda page: page.changed_at or self.frontier.round_start)
        # A wall may spare the start page, and the opening posts of threads.
        control = max(choices, key=lambda page: (page.depth > 0, page.posts > 1, not page.doubts))
        self._controls.add(control.id)
        self._awaited = control.id
        self.frontier.requeue([control], CANARY)
        return True

    def _known_good(self) -> list[Page]:
        site, find = self.frontier.site, self.frontier.store.find
        kind = "thread" if site.layout and site.layout.pattern else "page"
        known: dict[str, object] = {"site": site.id, "kind": kind, "status": "present"}
        if len(self.suspects) >= CONTROLS:
            # A start page often outlives the rest of a broken site.
            known["depth"] = {"$gt": 0}
        return find(Page, known, limit=CONTROL_CHOICES)


def _is_surprise(visit: Visit) -> bool:
    page = visit.page
    if page.kind == "feed" or page.status == visit.status != "failed":
        return False
    # Counting expects to find IDs missing.
    return visit.status != "missing" or bool(page.changed_at or page.marks)


def _has_lost_replies(visit: Visit) -> bool:
    return visit.page.posts > 1 == len(visit.posts) and not visit.posts[0].reply
