"""The change check of one visit. An edit or absence counts only once a second fetch agrees."""

import re
from datetime import timedelta

from sentinel.errors import SiteTrouble
from sentinel.model.answers import Answer
from sentinel.model.pages import Page, PendingChange, holds_posts
from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.crawl.corrections import Corrections
from sentinel.services.crawl.signatures import separate_signatures
from sentinel.services.crawl.walls import WallCheck, undo_shared_edit
from sentinel.services.parsing.answers import fingerprint
from sentinel.services.parsing.outcomes import LONGEST_NOTICE, NOT_FOUND, Outcome, missing, walled
from sentinel.services.parsing.recognition import recognise
from sentinel.services.posts.changes import compare, is_edited
from sentinel.store import Store

ABSENT = "absent"
MAX_EVIDENCE = 50
# A return to an earlier text is a cache's doing, unless it lasts this long.
FLIP_TIME = timedelta(days=1)
RECHECK_TIME = timedelta(minutes=10)
CLOSED = re.compile(r"maintenance|unavailable|wartung|维护|維護|メンテナンス", re.IGNORECASE)


def check_changes(store: Store, site: Site, visit: Visit) -> None:
    """Set `visit.changes`, and reduce a visit that shows no content of its own to an empty one."""
    page = visit.page
    separate_signatures(store, site, visit)
    if visit.status == "present" and (outcome := _stand_in(store, site, visit)):
        _empty(visit, outcome)
    if visit.status == "present" and _is_too_old(site, visit):
        visit.status, visit.detail = "skipped", "it is older than max_age"
        visit.posts, visit.content_hash = [], None
    corrections = Corrections(site, visit)
    unchanged = visit.status == "present" and visit.content_hash == page.content_hash
    never_there = visit.status == "missing" and not page.changed_at
    if not holds_posts(page) or visit.status not in {"present", "missing"} or never_there:
        visit.changes.doubts = page.doubts
    elif not unchanged or page.doubts or corrections.is_reread:
        _Comparison(store, site, visit, corrections).run()


def _stand_in(store: Store, site: Site, visit: Visit) -> Outcome | None:
    page, walls = visit.page, site.progress.walls
    if _is_closed_notice(store, site, visit):
        detail = "a notice without links stands in for the page"
        return Outcome("failed", detail, SiteTrouble("outage", detail))
    if visit.answer and not page.changed_at and any(map(visit.answer.resembles, walls)):
        return walled(visit.answer)
    is_new = page.kind == "page" and page.depth and visit.posts and not page.changed_at
    not_found = site.progress.not_found
    if is_new and not_found and not_found.exact == fingerprint(visit.posts[0].text).exact:
        return missing(NOT_FOUND)
    # Cross-posted adverts are alike too, but are one post each, or have IDs of their own.
    has_ids = len(visit.posts) > 1 and any(post.source_id for post in visit.posts)
    is_new = is_new or (has_ids and page.number == 1 and not page.changed_at)
    if (is_new or page.number > 1) and (original := _original(store, site, visit)):
        return missing(f"it repeats {original}")
    return None


def _empty(visit: Visit, outcome: Outcome) -> None:
    visit.status, visit.detail, visit.trouble = outcome.status, outcome.detail, outcome.trouble
    visit.posts, visit.next_url, visit.content_hash = [], None, None


def _is_closed_notice(store: Store, site: Site, visit: Visit) -> bool:
    """A site that is closed may answer 200 with one notice for every address."""
    page = visit.page
    changed = page.content_hash != visit.content_hash
    if page.kind != "page" or not (page.changed_at and changed) or visit.entries:
        return False
    text = " ".join([visit.title or "", *(post.text for post in visit.posts)])
    if len(text) > LONGEST_NOTICE:
        return False
    # A start page that led to others has lost its links, or is failing already.
    sign = {"status": "failed", "depth": 0} if page.depth else {"status": "present", "depth": 1}
    where = {"site": site.id, "kind": "page", **sign}
    return bool(CLOSED.search(text) or store.values(Page, ["id"], where, limit=1))


def _original(store: Store, site: Site, visit: Visit) -> str | None:
    """The page whose content this one repeats: an earlier page of its series, or an alias."""
    page = visit.page
    where = {"site": site.id, "content_hash": visit.content_hash}
    alike = store.values(Page, ["url", "series", "number"], where, limit=10)
    earlier = (
        url
        for url, series, number in alike
        if (
            series != page.series
            if page.number == 1
            else series == page.series and number < page.number
        )
    )
    return next(earlier, None)


def _is_too_old(site: Site, visit: Visit) -> bool:
    max_age = site.options.max_age
    if not max_age or visit.page.changed_at or visit.next_url or visit.page.number != 1:
        return False
    times = [post.posted_at or visit.at for post in visit.posts]
    return bool(times) and max(times) < visit.at - max_age


class _Comparison:
    def __init__(self, store: Store, site: Site, visit: Visit, corrections: Corrections) -> None:
        self.store = store
        self.site = site
        self.visit = visit
        self.page = visit.page
        self.corrections = corrections
        self.stored = recognise(store, site, self.page, visit.posts, corrections.is_reread)
        self.walls = WallCheck(store, site, visit, self.stored)
        self.doubts: dict[str, PendingChange] = {}
        self.confirm = False

    def run(self) -> None:
        visit, walls = self.visit, self.walls
        if walls.replacement and self._is_misreading():
            walls.replacement = None
        if walls.replacement and (undone := self._undo_old_wall()).altered:
            visit.changes, visit.content_hash, undone.confirm = undone, None, True
            return
        if walls.replacement and self._shows_not_found():
            _empty(visit, missing(NOT_FOUND))
            walls.replacement = visit.answer = None
        undone = walls.learn()
        if hidden := walls.walled_posts():
            self._pass_wall(hidden, undone)
            return
        may_repeat = walls.replacement and self.page.kind == "page" and self.page.depth
        if may_repeat and (original := _original(self.store, self.site, visit)):
            _empty(visit, missing(f"it repeats {original}"))
            walls.replacement = None
        self._compare(visit.posts, whole=True)

    def _pass_wall(self, hidden: dict[str, Answer], undone: Changes) -> None:
        """Keep what the wall leaves readable, and judge nothing that it hides."""
        visit, next_url = self.visit, self.visit.next_url
        self.walls.replacement = None
        self._compare([post for post in visit.posts if post.id not in hidden], whole=False)
        changes = visit.changes
        changes.altered += undone.altered
        changes.withdrawn, changes.walled = undone.withdrawn, undone.walled
        changes.discarded += undone.discarded
        visit.answer = next(iter(hidden.values()))
        _empty(visit, walled(visit.answer))
        visit.next_url = next_url

    def _compare(self, posts: list[Post], *, whole: bool) -> None:
        visit, stored, corrections = self.visit, self.stored, self.corrections
        by_theme = whole and not self.walls.replacement and corrections.is_themes_doing(stored)
        accepted, corrected = [], set()
        for post in posts:
            old = stored.get(post.id)
            if old is None:
                if not self.walls.replacement or self._is_confirmed(post.id, [post.content_hash]):
                    accepted.append(post)
            elif self._belongs_elsewhere(old, post):
                continue
            elif not is_edited(old, post):
                accepted.append(post)
            elif by_theme or corrections.explains(old, post) or self.walls.was_wall(old):
                accepted.append(post)
                corrected.add(post.id)
            elif self._is_confirmed(post.id, _evidence(old, post), self._wait(old, post)):
                accepted.append(post)
        changes = visit.changes = compare(
            accepted, stored, visit.at, reread=corrections.is_reread, corrected=corrected
        )
        seen = {post.id for post in posts}
        for old in stored.values() if whole else ():
            if old.id in seen or old.deleted_at or old.missing_since or old.page != self.page.id:
                continue
            if posts and corrections.was_no_post(old):
                changes.discarded.append(old)
            elif self._is_confirmed(old.id, [ABSENT]):
                changes.vanished.append(old.id)
        changes.doubts, changes.confirm = self.doubts, self.confirm
        changes.held = bool(self.walls.replacement and self.doubts)

    def _is_confirmed(self, key: str, evidence: list[str], wait: timedelta = timedelta()) -> bool:
        now, earlier = self.visit.at, self.page.doubts.get(key)
        if earlier and not set(evidence).isdisjoint(earlier.evidence):
            if now - earlier.since >= wait:
                return True
            self.doubts[key] = earlier
        else:
            self.doubts[key] = PendingChange(evidence, now)
            # Text that differs on every fetch must not be fetched for ever.
            self.confirm |= not (wait or (earlier and now - earlier.since < RECHECK_TIME))
        return False

    def _is_misreading(self) -> bool:
        pairs = [(self.stored.get(post.id), post) for post in self.visit.posts]
        return all(old and self.corrections.explains(old, post) for old, post in pairs)

    def _shows_not_found(self) -> bool:
        answer, not_found = self.visit.answer, self.site.progress.not_found
        return bool(self.page.depth and answer and not_found and not_found.resembles(answer))

    def _undo_old_wall(self) -> Changes:
        old = self.stored.get(self.visit.posts[0].id)
        if old is None or old.thread_id or not self._wait(old, self.visit.posts[0]):
            return Changes()
        return undo_shared_edit(self.store, self.site, old)

    def _belongs_elsewhere(self, old: Post, seen: Post) -> bool:
        """Some forums repeat the opening post on every page, and a page may have many aliases."""
        pinned = self.page.number > 1 and not old.reply and seen.reply
        is_copy = self.page.kind == "page" or self.page.is_fold
        repeated = is_copy or (pinned and _is_oldest(seen, self.visit.posts))
        return repeated and old.page != seen.page and not (old.missing_since or old.deleted_at)

    def _wait(self, old: Post, seen: Post) -> timedelta:
        where = {"post": old.id, "content_hash": seen.content_hash}
        earlier = self.store.values(Revision, ["title"], where) if old.changes else []
        had = any(seen.reply or title in (None, seen.title) for (title,) in earlier)
        return FLIP_TIME if had else timedelta()


def _is_oldest(post: Post, posts: list[Post]) -> bool:
    times = [other.posted_at for other in posts if other.posted_at]
    return post.posted_at is None or post is posts[0] and post.posted_at <= times[-1]


def _evidence(old: Post, seen: Post) -> list[str]:
    """What a second fetch may share with this one. A rotating advert changes the whole hash
    each time, but not the lines that an edit added.
    """
    hidden = "" if seen.thread_id else seen.hidden_text or ""
    before = "".join(f"{old.text}{old.hidden_text or ''}".split())
    lines = {"".join(line.split()) for line in f"{seen.text}\n{hidden}".splitlines()}
    added = lines - {"".join(line.split()) for line in old.text.splitlines()}
    new = [line for line in sorted(added)[: 4 * MAX_EVIDENCE] if line not in before]
    return [digest(seen.content_hash, seen.title or ""), *map(digest, new[:MAX_EVIDENCE])]
