"""Posts as records: their keys, and how a page's posts are matched to the stored ones."""

from collections import Counter
from collections.abc import Sequence

from sentinel.model.extracted import ExtractedPost
from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.changes import content_hash
from sentinel.store import Store
from sentinel.strategy.urls import clean_url


def thread_posts(
    site: Site, visit: Visit, thread_id: str, extracted: Sequence[ExtractedPost]
) -> list[Post]:
    posts = []
    repeats: Counter[str] = Counter()
    for position, found in enumerate(extracted):
        post = Post(
            id="",
            site=site.id,
            url=f"{visit.url}#{found.anchor}" if found.anchor else visit.url,
            page=visit.page.id,
            thread_id=thread_id,
            source_id=found.source_id,
            title=visit.title,
            reply=position > 0 or visit.page.number > 1,
            author=found.author,
            posted_at=found.posted_at,
            text=found.text,
            quotes=found.quotes,
            signature=found.signature,
            hidden_text=found.hidden_text,
            links=list(dict.fromkeys(map(clean_url, found.links))),
            first_seen=visit.at,
            fence=site.fence,
        )
        post.content_hash = content_hash(post)
        key = found.source_id or digest(
            post.author or "", post.content_hash, str(visit.page.number)
        )
        repeats[key] += 1
        post.id = f"{site.id}|{thread_id}|{key}" + (f"~{repeats[key]}" if repeats[key] > 1 else "")
        posts.append(post)
    return posts


def page_hash(posts: Sequence[Post]) -> str:
    parts = ((post.source_id, post.content_hash, post.title, post.signature) for post in posts)
    return digest(*(text or "" for part in parts for text in part))


def recognise(store: Store, site: Site, page: Page, posts: Sequence[Post]) -> dict[str, Post]:
    """Give posts the keys of the stored posts that they are. Returns those, and the page's rest.

    The forum's own post ID decides. Without one, or after a new theme has changed it, author,
    text and time do.
    """
    stored = store.get_many(Post, (post.id for post in posts))
    if page.fetched_at:
        stored |= {post.id: post for post in store.find(Post, {"page": page.id})}
    unknown = [post for post in posts if post.id not in stored]
    if not unknown:
        return stored
    claimed = {post.id for post in posts}
    own = [old for old in stored.values() if old.id not in claimed]
    others = [old for old in _nearby(store, site, page, unknown) if old.id not in claimed]
    for alike, candidates in (
        (_same_source, own + others),
        (_same_words, own + others),
        (_edited, own),
    ):
        for post in list(unknown):
            if old := next((c for c in candidates if c.id not in claimed and alike(c, post)), None):
                post.id = old.id
                claimed.add(old.id)
                stored[old.id] = old
                unknown.remove(post)
    return stored


def _nearby(store: Store, site: Site, page: Page, unknown: Sequence[Post]) -> list[Post]:
    """Where a post without a telling key may have been before."""
    found = []
    if page.kind == "thread" and (site.progress.relearnt or not unknown[0].source_id):
        pages = [page_id(site.id, "thread", page.series, page.number + step) for step in (-1, 1)]
        found += store.find(Post, {"page": {"$in": pages}})
    if site.progress.moved and not page.fetched_at:
        hashes = [post.content_hash for post in unknown]
        alike = store.find(Post, {"site": site.id, "content_hash": {"$in": hashes}}, limit=1000)
        found += [old for old in alike if old.title == unknown[0].title]
    return found


def _same_source(old: Post, new: Post) -> bool:
    return new.source_id is not None and old.source_id == new.source_id


def _same_words(old: Post, new: Post) -> bool:
    return old.content_hash == new.content_hash and _same_byline(old, new)


def _edited(old: Post, new: Post) -> bool:
    has_ids = bool(old.source_id and new.source_id)
    return not has_ids and not old.deleted_at and _same_byline(old, new)


def _same_byline(old: Post, new: Post) -> bool:
    """The same author and time. A date such as "3 days ago" is only as exact as its unit."""
    if old.author != new.author or not (old.posted_at and new.posted_at):
        return old.author == new.author
    if not (old.posted_at.second or new.posted_at.second):
        return old.posted_at == new.posted_at
    return abs(old.posted_at - new.posted_at) <= new.first_seen - max(old.posted_at, new.posted_at)
