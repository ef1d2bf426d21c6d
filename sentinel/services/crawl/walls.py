"""Walls that read like content: different pages, or authors' posts, that turn into one text.

No word marks such a page as a challenge, a throttling notice or a "register to read" line. Only
its standing in for other pages too does.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta

from sentinel.model.answers import Answer, Replacement
from sentinel.model.posts import Post, Revision
from sentinel.model.sites import Site
from sentinel.model.visit import Changes, Visit
from sentinel.services.crawl.frontier import CANARY
from sentinel.services.parsing.answers import LONGEST_WALL, fingerprint, lost_share
from sentinel.services.posts.changes import revision_id, roll_back
from sentinel.store import Store

# The share of its text that a page must lose to count as replaced, and that each of a thread's
# posts must: a wall may leave their beginnings as teasers.
PAGE_LOST = 0.5
POST_LOST = 0.2
# A notice in a thread's place may fit the forum's template, as a post or two.
MOST_NOTICE_POSTS = 2
REMEMBERED_REPLACEMENTS = 30
REMEMBERED_WALLS = 10
# How far back the new posts are searched for a wall's text.
RECENT = timedelta(days=2)
MOST_RECENT = 2000


class WallCheck:
    """One visit's posts against the stored ones, and against what other pages have turned into."""

    def __init__(self, store: Store, site: Site, visit: Visit, stored: Mapping[str, Post]) -> None:
        self.store = store
        self.site = site
        self.visit = visit
        self.stored = stored
        own = [old for old in stored.values() if old.page == visit.page.id]
        # A wall stands in for a deleted page too.
        self._before = [old for old in own if not old.deleted_at] or own
        self.replacement = self._replaced_page() or self._replaced_posts()

    def learn(self) -> Changes:
        """Note the replacement. If it shows a wall, return what undoes that wall's doing."""
        progress, latest = self.site.progress, self.replacement
        if latest is None or self.wall_like(latest.answer):
            return Changes()
        alike = [old for old in progress.replacements if old.answer.resembles(latest.answer)]
        progress.replacements = [*progress.replacements[1 - REMEMBERED_REPLACEMENTS :], latest]
        if not (_is_wall([*alike, latest]) or self._silences_everyone()):
            return Changes()
        progress.walls = [*progress.walls[1 - REMEMBERED_WALLS :], latest.answer]
        progress.replacements = [old for old in progress.replacements[:-1] if old not in alike]
        changes = self._undo(alike)
        changes.discarded = self._recent_posts_like(latest.answer)
        changes.walled |= {post.page for post in changes.discarded if post.page}
        return changes

    def walled_posts(self) -> dict[str, Answer]:
        """The posts of the visit that show a known wall in place of their text."""
        if not self.site.progress.walls:
            return {}
        if self.replacement and (wall := self.wall_like(self.replacement.answer)):
            posts = self.visit.posts
            return {post.id: wall for post in posts if not self._is_unchanged(post)}
        return {
            post.id: wall
            for post in self.visit.posts
            if not self._is_unchanged(post) and (wall := self.wall_like(self._added(post)))
        }

    def was_wall(self, old: Post) -> bool:
        """Whether a stored text was a wall's from the first, so that its end is no edit."""
        if old.revision > 1 or len(old.text) > LONGEST_WALL:
            return False
        twins = [other for other in self._before if other.text == old.text]
        all_left = _by_several(twins) and all(post.text != old.text for post in self.visit.posts)
        return all_left or self.wall_like(fingerprint(old.text, old.url or "")) is not None

    def wall_like(self, answer: Answer) -> Answer | None:
        walls = self.site.progress.walls if answer.sentences else ()
        return next((wall for wall in walls if wall.stands_in(answer)), None)

    def _replaced_page(self) -> Replacement | None:
        """An ordinary page with another text, or a thread with none of its posts."""
        before, posts = self._before, self.visit.posts
        if not before or not 0 < len(posts) <= MOST_NOTICE_POSTS:
            return None
        if before[0].thread_id and any(post.id in self.stored for post in posts):
            return None
        old, new = ("\n".join(post.text for post in side) for side in (before, posts))
        if lost_share(old, new) < PAGE_LOST:
            return None
        return self._as_replacement(fingerprint(new, self.visit.url, known=old), is_telling=True)

    def _replaced_posts(self) -> Replacement | None:
        """A thread page whose posts, or all its replies, have turned into one text."""
        known = [post for post in self.visit.posts if post.id in self.stored and post.thread_id]
        changed = [post for post in known if not self._is_unchanged(post)]
        if not changed or any(post.reply and self._is_unchanged(post) for post in known[1:]):
            return None
        losses = (lost_share(self.stored[post.id].text, post.text) for post in changed)
        if max(losses) < POST_LOST:
            return None
        shared = self._added(changed[0], among=[self._added(post) for post in changed[1:]])
        # Where all are called "Anonymous", a second thread chosen by chance tells instead.
        by_chance = len(changed) > 1 and self.visit.page.priority == CANARY
        return self._as_replacement(shared, is_telling=by_chance or _by_several(changed))

    def _as_replacement(self, answer: Answer, *, is_telling: bool) -> Replacement | None:
        if not (answer.sentences and self._before):
            return None
        return Replacement(
            page=self.visit.page.id,
            source=self._before[0].thread_id or self._before[0].id,
            at=self.visit.at,
            answer=answer,
            is_telling=is_telling,
        )

    def _silences_everyone(self) -> bool:
        """A moderator may blank some replies, but not a thread from its first post on."""
        posts = self.visit.posts
        all_changed = all(post.id in self.stored and not self._is_unchanged(post) for post in posts)
        return all_changed and _by_several(posts) and not all(post.reply for post in posts)

    def _is_unchanged(self, post: Post) -> bool:
        old = self.stored.get(post.id)
        return old is not None and old.text == post.text

    def _added(self, post: Post, among: Sequence[Answer] = ()) -> Answer:
        old = self.stored.get(post.id)
        return fingerprint(post.text, self.visit.url, known=old.text if old else "", among=among)

    def _undo(self, replacements: Sequence[Replacement]) -> Changes:
        since = {old.page: old.at for old in reversed(replacements)}
        posts = self.store.find(Post, {"page": {"$in": list(since)}})
        changed = [p for p in posts if p.changed_at and p.changed_at >= since[p.page or ""]]

        def is_walls_doing(post: Post, latest: Revision) -> bool:
            added = fingerprint(post.text, post.url or "", known=latest.text)
            return latest.change == "deleted" or self.wall_like(added) is not None

        return undo_latest(self.store, changed, is_walls_doing)

    def _recent_posts_like(self, wall: Answer) -> list[Post]:
        recent = {"site": self.site.id, "first_seen": {"$gte": self.visit.at - RECENT}}
        return [
            post
            for post in self.store.find(Post, recent, order=["-first_seen"], limit=MOST_RECENT)
            if post.revision == 1
            and len(post.text) <= LONGEST_WALL
            and wall.stands_in(fingerprint(post.text, post.url or ""))
        ]


def undo_shared_edit(store: Store, site: Site, old: Post) -> Changes:
    """Several pages that were edited into one text, and now leave it, were behind a wall."""
    twins = store.find(Post, {"site": site.id, "content_hash": old.content_hash}, limit=MOST_RECENT)
    edited = [post for post in twins if post.revision > 1 and not post.deleted_at]
    if len(edited) < 2:
        return Changes()
    return undo_latest(store, edited, lambda _, latest: latest.change == "edited")


def undo_latest(
    store: Store, posts: Sequence[Post], is_false: Callable[[Post, Revision], bool]
) -> Changes:
    keys = (revision_id(post.id, post.changes - back) for post in posts for back in (0, 1))
    revisions = store.get_many(Revision, keys)
    changes = Changes()
    for post in posts:
        latest, earlier = (revisions.get(revision_id(post.id, post.changes - n)) for n in (0, 1))
        if latest and is_false(post, latest):
            changes.altered.append(roll_back(post, latest, earlier))
            changes.withdrawn.append(latest.id)
            changes.walled.add(post.page or "")
    return changes


def _is_wall(alike: Sequence[Replacement]) -> bool:
    """Two pages may be rewritten alike but for a number. A wall is the very same on both, or
    its numbers change from one fetch to the next.
    """
    sightings = {(one.source, one.answer.exact) for one in alike if one.is_telling}
    sources, texts = ({pair[side] for pair in sightings} for side in (0, 1))
    return len(sources) > 1 and len(sightings) > min(len(sources), len(texts))


def _by_several(posts: Collection[Post]) -> bool:
    return len({post.author for post in posts}) > 1
