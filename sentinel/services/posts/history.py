"""A post's surroundings: its thread, and its own earlier states."""

from dataclasses import dataclass
from datetime import datetime

from sentinel.model.posts import Post, Revision
from sentinel.store import Store, Where

MOST_CHANGES = 20


@dataclass(slots=True)
class Change:
    change: str
    at: datetime
    before: str
    after: str
    title_before: str
    title_after: str


def thread_of(store: Store, post: Post, *, limit: int, skip: int = 0) -> list[Post]:
    if post.thread_id is None:
        return []
    return store.find(Post, _thread(post), order=["posted_at"], limit=limit, skip=skip)


def place_in_thread(store: Store, post: Post) -> int:
    """How many of the thread's posts were written before it."""
    if post.thread_id is None or post.posted_at is None:
        return 0
    return store.count(Post, {**_thread(post), "posted_at": {"$lt": post.posted_at}})


def history(store: Store, post: Post) -> list[Change]:
    """The latest changes, newest first."""
    changes, after, title = [], post.text, post.title or ""
    revisions = store.find(Revision, {"post": post.id}, order=["-at"], limit=MOST_CHANGES)
    # One visit can both restore and edit a post; the edit comes second.
    for old in sorted(revisions, key=lambda old: (old.at, old.change == "edited"), reverse=True):
        # Early revisions kept no title.
        earlier_title = old.title or title
        changes.append(Change(old.change, old.at, old.text, after, earlier_title, title))
        after, title = old.text, earlier_title
    return changes


def _thread(post: Post) -> Where:
    return {"site": post.site, "thread_id": post.thread_id}
