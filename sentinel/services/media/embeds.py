"""Recording which files a post uses, and leaving out those that prove to be the theme's."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sentinel.extract.html.unwrap import is_same_site
from sentinel.model.filters import post_date
from sentinel.model.findings import Finding
from sentinel.model.media import Embed, Media, Reading
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.visit import Changes
from sentinel.services.media.limits import MAX_POST_CHARACTERS
from sentinel.services.posts.link_graph import post_links
from sentinel.services.search import index_posts
from sentinel.store import Store
from sentinel.strategy.urls import local_part

# A picture of the forum's own that so many authors use is a smilie or a badge.
FEWEST_AUTHORS = 3
SAMPLE = 50
UPLOADED = re.compile(r"attach|upload|\d{6}|[\da-f]{12}", re.IGNORECASE)


def record_embeds(store: Store, changes: Changes, *, alert: bool) -> None:
    """Queue the files of new and changed posts. Call it after their findings are recorded, and
    before they are indexed and stored: it completes their `media`.
    """
    if changes.altered:
        _reconcile(store, changes.altered)
    posts = [post for post in changes.posts if post.media]
    if not posts:
        return
    now = utc_now()
    embeds = [
        Embed(
            id=f"{post.id}|{file.key}",
            site=post.site,
            post=post.id,
            author=post.author,
            key=file.key,
            url=file.url,
            kind=file.kind,
            name=file.name,
            posted_at=post_date(post),
            alert=alert,
            due_at=now,
        )
        for post in posts
        for file in post.media
    ]
    store.add(embeds)
    _leave_out_ornaments(store, posts)


def attach(post: Post, embed: Embed) -> None:
    """Give the post what was read. A picture that was taken for the theme's may return by it."""
    if (reading := embed.reading) is None:
        return
    if embed.kind == "link":
        post.short_links |= {embed.url: reading.text} if reading.text else {}
    elif listed := next((file for file in post.media if file.key == embed.key), None):
        listed.reading = _fitted(reading, [file for file in post.media if file is not listed])
    elif _says_something(reading):
        file = Media(key=embed.key, url=embed.url, kind=embed.kind, name=embed.name)
        file.reading = _fitted(reading, post.media)
        post.media.append(file)


def _fitted(reading: Reading, others: Sequence[Media]) -> Reading:
    room = max(0, MAX_POST_CHARACTERS - sum(len(file.content) for file in others))
    if len(reading.content) <= room:
        return reading
    problem = f"its post's files have more than {MAX_POST_CHARACTERS:,} characters"
    return replace(reading, text=reading.text[:room], codes=reading.codes[:1], problem=problem)


def _reconcile(store: Store, posts: Sequence[Post]) -> None:
    """Forget what the posts no longer have, and keep what was read since they were compared."""
    by_id = {post.id: post for post in posts}
    gone = []
    for embed in store.find(Embed, {"post": {"$in": list(by_id)}}):
        post = by_id[embed.post]
        if _links_to(post, embed.url) if embed.kind == "link" else _uses(post, embed.key):
            attach(post, embed)
        else:
            gone.append(embed.id)
    if gone:
        store.delete(Embed, {"id": {"$in": gone}})


def _leave_out_ornaments(store: Store, posts: Sequence[Post]) -> None:
    """An advert is posted by many accounts too, so a post that may be one keeps its pictures."""
    given = {post.id: post for post in posts}
    suspects = {(post.site, f.key) for post in posts for f in post.media if _is_suspect(post, f)}
    for site, key in suspects:
        users = dict(
            store.values(Embed, ["post", "author"], {"site": site, "key": key}, limit=SAMPLE)
        )
        if len(set(users.values()) - {None}) < FEWEST_AUTHORS:
            continue
        earlier = users.keys() - given.keys()
        is_known = len({users[post] for post in earlier} - {None}) >= FEWEST_AUTHORS
        stored = {} if is_known else store.get_many(Post, earlier)
        using = [post for post in (*posts, *stored.values()) if _uses(post, key)]
        found = store.count_by(Finding, "post", {"post": {"$in": [post.id for post in using]}})
        for post in using:
            if post.id not in found:
                post.media = [f for f in post.media if f.key != key or not _is_suspect(post, f)]
        for post in stored.values():
            store.update(Post, {"id": post.id}, {"media": post.media})
        index_posts(store, list(stored.values()))


def _is_suspect(post: Post, file: Media) -> bool:
    return (
        file.kind == "image"
        and bool(post.text and post.thread_id)
        and is_same_site(file.url, post.url or "")
        and not UPLOADED.search(local_part(file.url))
        and not (file.reading and _says_something(file.reading))
    )


def _says_something(reading: Reading) -> bool:
    """A badge has words too, but is too small to have a hash."""
    return bool(reading.codes or (reading.text and reading.picture_hash))


def _links_to(post: Post, url: str) -> bool:
    return any(link.target == url for link in post_links(post))


def _uses(post: Post, key: str) -> bool:
    return any(file.key == key for file in post.media)
