"""Telling new, edited and restored posts from unchanged ones."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.model.visit import Changes


def content_hash(post: Post) -> str:
    """A hash of what the author wrote, whatever the theme's spacing and the site's own links."""
    own_host = urlsplit(post.url or "").netloc if post.links else ""
    outward = sorted({link for link in post.links if urlsplit(link).netloc != own_host})
    # Some forums fill their posts with hidden noise, anew on each request.
    hidden = "" if post.thread_id else post.hidden_text or ""
    written = " ".join([post.text, *post.quotes, hidden])
    return digest("".join(written.split()), *outward)


def compare(posts: Iterable[Post], stored: Mapping[str, Post], now: datetime) -> Changes:
    changes = Changes()
    for post in posts:
        old = stored.get(post.id)
        if old is None:
            changes.new.append(post)
        elif _visible_state(old) != _visible_state(post):
            changes.altered.append(_succeed(old, post, now, changes.revisions))
    return changes


def revise(
    post: Post, change: Literal["edited", "deleted", "restored"], now: datetime
) -> tuple[Post, Revision]:
    """The post after a change, and the change's record. A repeat gives the record the same key."""
    revision = Revision(
        id=f"{post.id}|{post.changes + 1}",
        site=post.site,
        post=post.id,
        change=change,
        at=now,
        revision=post.revision,
        text=post.text,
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


def _visible_state(post: Post) -> tuple[object, ...]:
    return (
        post.content_hash,
        post.url,
        post.page,
        post.source_id,
        post.title,
        post.signature,
        post.deleted_at,
        post.missing_since,
    )


def _succeed(old: Post, seen: Post, now: datetime, revisions: list[Revision]) -> Post:
    """The post as seen now, with the history of the stored one."""
    if old.deleted_at:
        old, revision = revise(old, "restored", now)
        revisions.append(revision)
    if old.content_hash != seen.content_hash:
        old, revision = revise(old, "edited", now)
        revisions.append(revision)
    return replace(
        seen,
        # The first reading of a relative date is the most exact.
        posted_at=old.posted_at or seen.posted_at,
        first_seen=old.first_seen,
        changed_at=old.changed_at,
        revision=old.revision,
        changes=old.changes,
    )
