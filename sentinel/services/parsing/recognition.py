"""Matching a page's posts to the stored posts that they are."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import count, islice
from operator import attrgetter

from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.store import Store

type Likeness = Callable[[Post, Post], bool]
# Posts can be alike only if they have the same key.
type Key = Callable[[Post], object]

# Posts keep their order, so a post's match is among the first of those that are left.
MOST_COMPARED = 100


def recognise(
    store: Store, site: Site, page: Page, posts: Sequence[Post], reread: bool = False
) -> dict[str, Post]:
    """Give posts the keys of the stored posts that they are. Returns those, and the page's rest.

    The forum's own post ID decides. Without one, or after a new theme has changed it, author,
    text and time do; with `reread`, any of these may have been misread before.
    """
    stored = store.get_many(Post, (post.id for post in posts))
    if page.fetched_at:
        stored |= {post.id: post for post in store.find(Post, {"page": page.id})}
    reused = [post for post in posts if _is_another(stored.get(post.id), post)]
    for post in reused:
        _take_next_key(store, post, stored)
    rekeyed = {post.id for post in reused}
    unknown = [post for post in posts if post.id not in stored and post.id not in rekeyed]
    if not unknown:
        return stored
    claimed = {post.id for post in posts}
    own = [old for old in stored.values() if old.id not in claimed]
    others = [old for old in _nearby(store, site, page, unknown) if old.id not in claimed]
    steps: list[tuple[Key, Likeness, list[Post]]] = [
        (attrgetter("source_id"), _same_source, own + others),
        (attrgetter("content_hash"), _same_words, own + others),
        (attrgetter("author"), _edited, own),
    ]
    if reread:
        steps += [(attrgetter("content_hash"), _same_text, own), (lambda _: 0, _overlapping, own)]
    for key, alike, candidates in steps:
        groups: defaultdict[object, dict[str, Post]] = defaultdict(dict)
        for old in candidates:
            if old.id not in claimed:
                groups[key(old)].setdefault(old.id, old)
        unmatched = []
        for post in unknown:
            group = groups[key(post)]
            matches = (old for old in islice(group.values(), MOST_COMPARED) if alike(old, post))
            if match := next(matches, None):
                post.id = match.id
                claimed.add(match.id)
                stored[match.id] = group.pop(match.id)
            else:
                unmatched.append(post)
        unknown = unmatched
    return stored


def _is_another(old: Post | None, new: Post) -> bool:
    """A forum that was restored from a backup, or that fills gaps, gives out an ID again."""
    if old is None or not (old.thread_id and old.author and new.author):
        return False
    if old.author == new.author or _overlapping(old, new):
        return False
    if old.posted_at is None or new.posted_at is None:
        return False
    return abs(old.posted_at - new.posted_at) > _margin(old, new)


def _take_next_key(store: Store, post: Post, stored: dict[str, Post]) -> None:
    first = post.id
    for use in count(2):
        post.id = f"{first}@{use}"
        if (old := stored.get(post.id) or store.get(Post, post.id)) is None:
            return
        if not _is_another(old, post):
            stored[old.id] = old
            return


def _nearby(store: Store, site: Site, page: Page, unknown: Sequence[Post]) -> list[Post]:
    """Where a post without a telling key may have been before."""
    found = []
    if page.kind == "thread" and (not unknown[0].source_id or _has_spilt(page)):
        # Without an ID, now or before, a post that has moved is known by its words.
        same = {"site": site.id, "content_hash": {"$in": [post.content_hash for post in unknown]}}
        found += store.find(Post, same | {"thread_id": page.series}, limit=1000)
    if page.kind == "thread" and site.progress.relearnt:
        pages = [page_id(site.id, "thread", page.series, page.number + step) for step in (-1, 1)]
        found += store.find(Post, {"page": {"$in": pages}})
    if site.progress.moved and not page.fetched_at:
        hashes = [post.content_hash for post in unknown]
        alike = store.find(Post, {"site": site.id, "content_hash": {"$in": hashes}}, limit=1000)
        # Their neighbours may have been edited since.
        pages = list({old.page for old in alike if old.page and old.title == unknown[0].title})
        found += store.find(Post, {"page": {"$in": pages}}, limit=1000)
    return found


def _has_spilt(page: Page) -> bool:
    """Whether older posts may have been pushed onto this page."""
    return page.number > 1 and not page.changed_at


def _same_source(old: Post, new: Post) -> bool:
    return new.source_id is not None and old.source_id == new.source_id


def _same_words(old: Post, new: Post) -> bool:
    return _same_text(old, new) and _same_byline(old, new)


def _same_text(old: Post, new: Post) -> bool:
    return old.content_hash == new.content_hash


def _overlapping(old: Post, new: Post) -> bool:
    shorter, longer = sorted(("".join(post.text.split()) for post in (old, new)), key=len)
    return bool(shorter) and shorter in longer


def _edited(old: Post, new: Post) -> bool:
    has_ids = bool(old.source_id and new.source_id)
    return not has_ids and not old.deleted_at and _same_byline(old, new)


def _same_byline(old: Post, new: Post) -> bool:
    """The same author and time. A date such as "3 days ago" is only as exact as its unit."""
    if old.author != new.author or not (old.posted_at and new.posted_at):
        return old.author == new.author
    return abs(old.posted_at - new.posted_at) <= _margin(old, new)


def _margin(old: Post, new: Post) -> timedelta:
    """By how much two readings of one post's time may differ."""
    units = [post.time_precision or 0 for post in (old, new)]
    if old.time_precision is None and old.posted_at and old.posted_at.second:
        # It may have been an age, in a unit that was not recorded.
        units.append(int((old.first_seen - old.posted_at).total_seconds()))
    is_exact = "relative" not in (old.time_basis, new.time_basis) and (
        max(units) <= 60 or len(set(units)) == 1
    )
    return timedelta(seconds=0 if is_exact else 2 * max(units))
