"""Telling new, edited and restored posts from unchanged ones."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, Literal

from sentinel.model.posts import AUTHORED, BOOKKEEPING, METADATA, TIMING, Post, Revision
from sentinel.model.visit import Changes
from sentinel.services.posts.link_graph import post_links
from sentinel.services.posts.wording import content_hash, same_wording

__all__ = ["compare", "content_hash", "is_edited", "revise", "revision_id", "roll_back"]

_state = attrgetter(*METADATA, *TIMING, "title", "deleted_at", "missing_since")


def compare(
    posts: Iterable[Post],
    stored: Mapping[str, Post],
    now: datetime,
    *,
    reread: bool = False,
    corrected: Container[str] = (),
) -> Changes:
    """With `reread`, the page is read by other rules than the stored posts were, so its bylines
    replace theirs. The posts in `corrected` differ by no act of their authors.
    """
    changes = Changes()
    for post in posts:
        if (old := stored.get(post.id)) is None:
            changes.new.append(post)
            continue
        edited = post.id not in corrected and is_edited(old, post)
        seen = _with_readings(old, _with_byline(old, post, reread))
        if edited or post.id in corrected or _state(old) != _state(seen):
            if old.deleted_at:
                old, revision = revise(old, "restored", now)
                changes.revisions.append(revision)
            if edited:
                old, revision = revise(old, "edited", now)
                changes.revisions.append(revision)
            changes.altered.append(replace(seen, **_values(old, BOOKKEEPING)))
    return changes


def is_edited(old: Post, new: Post) -> bool:
    """A thread's title is its first post's; on another page it may carry that page's number."""
    owns_title = not (old.reply or new.reply) and old.page == new.page
    # A signature without markup is known only once its author has written another post.
    if new.signature and old.text == f"{new.text}\n{new.signature}":
        old = replace(old, text=new.text)
    return not same_wording(old, new, with_title=owns_title)


def revise(
    post: Post, change: Literal["edited", "deleted", "restored"], now: datetime
) -> tuple[Post, Revision]:
    """The post after a change, and the change's record. A repeat gives the record the same key."""
    revision = Revision(
        id=revision_id(post.id, post.changes + 1),
        site=post.site,
        post=post.id,
        change=change,
        at=now,
        revision=post.revision,
        text=post.text,
        title=post.title,
        quotes=post.quotes,
        hidden_text=post.hidden_text,
        links=post.links,
        content_hash=post.content_hash,
    )
    changed = replace(
        post,
        changes=post.changes + 1,
        changed_at=now,
        revision=post.revision + (change == "edited"),
        deleted_at=now if change == "deleted" else None,
        missing_since=None,
    )
    return changed, revision


def roll_back(post: Post, latest: Revision, earlier: Revision | None) -> Post:
    """The post as it was before its latest edit or deletion."""
    kept = (name for name in AUTHORED if hasattr(latest, name))
    return replace(
        post,
        **_values(latest, kept),
        content_hash=latest.content_hash,
        revision=latest.revision,
        changes=post.changes - 1,
        changed_at=earlier.at if earlier else None,
        deleted_at=None,
    )


def revision_id(post_id: str, number: int) -> str:
    return f"{post_id}|{number}"


def _with_byline(old: Post, seen: Post, reread: bool) -> Post:
    """The post as seen now, with what an earlier reading knew better."""
    kept = _values(old, TIMING) if _has_better_time(old, seen, reread) else {}
    if not reread:
        # A reply stays one when the post before it is deleted.
        kept |= {"author": seen.author or old.author, "reply": old.reply or seen.reply}
    return replace(seen, **kept)


def _with_readings(old: Post, seen: Post) -> Post:
    """The post as seen now, with what was fetched for the files and links that it still has."""
    if not (old.media or old.short_links):
        return seen
    targets = {link.target for link in post_links(seen)} if old.short_links else set()
    readings = {file.key: file.reading for file in old.media}
    return replace(
        seen,
        media=[replace(file, reading=readings.get(file.key)) for file in seen.media],
        short_links={url: end for url, end in old.short_links.items() if url in targets},
    )


def _has_better_time(old: Post, seen: Post, reread: bool) -> bool:
    """The first reading of a relative date is the most exact."""
    if old.posted_at is None or seen.posted_at is None or not reread:
        return old.posted_at is not None
    margin = 2 * timedelta(seconds=seen.time_precision or 0)
    return seen.time_basis == "relative" and abs(old.posted_at - seen.posted_at) <= margin


def _values(record: Post | Revision, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
