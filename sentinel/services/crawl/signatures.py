"""Parting posts from signatures that have no markup, by their authors' other stored posts."""

from itertools import groupby
from operator import attrgetter

from sentinel.extract.induction.signatures import closing_of
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.parsing.posts import page_hash
from sentinel.services.posts.wording import content_hash
from sentinel.store import Store

MAX_COMPARED = 12


def separate_signatures(store: Store, site: Site, visit: Visit) -> None:
    """Move the signatures of a visit's posts out of their texts. A page that was read before
    a signature was known is queued to be read again.
    """
    template = site.layout.template if site.layout else None
    if not (template and template.appends_signatures and visit.posts):
        return
    stored = store.get_many(Post, (post.id for post in visit.posts))
    unsigned = (post for post in visit.posts if post.author and not post.signature)
    outdated: set[str | None] = set()
    for author, group in groupby(sorted(unsigned, key=attrgetter("author")), attrgetter("author")):
        posts = list(group)
        where = {"site": site.id, "author": author}
        latest = store.find(Post, where, order=["-posted_at"], limit=MAX_COMPARED)
        others = [post for post in latest if post.id not in stored]
        texts = {post.id: _whole_text(post) for post in others + posts[:MAX_COMPARED]}
        for post in posts:
            old = stored.get(post.id)
            if old and old.signature and (signature := _after_known_text(old, post)):
                _separate(post, signature, old)
            elif signature := closing_of(post.text, (t for k, t in texts.items() if k != post.id)):
                _separate(post, signature, old)
                outdated.update(p.page for p in others if _still_ends_with(p, signature))
    visit.content_hash = page_hash(visit.posts)
    if pages := list(outdated - {visit.page.id, None}):
        store.update(Page, {"id": {"$in": pages}, "priority": None}, {"priority": 0})


def _whole_text(post: Post) -> str:
    return f"{post.text}\n{post.signature}" if post.signature else post.text


def _after_known_text(old: Post, seen: Post) -> str | None:
    """The signature as it was or, if it is gone, whatever stands in its place."""
    if seen.text.endswith(f"\n{old.signature}"):
        return old.signature
    return seen.text[len(old.text) + 1 :] if seen.text.startswith(f"{old.text}\n") else None


def _still_ends_with(post: Post, signature: str) -> bool:
    is_live = not (post.deleted_at or post.missing_since)
    return is_live and not post.signature and post.text.endswith(f"\n{signature}")


def _separate(post: Post, signature: str, old: Post | None) -> None:
    post.text, post.signature = post.text.removesuffix(f"\n{signature}"), signature
    # The links of a new signature are no edit.
    if old and old.text == post.text and old.signature != signature:
        post.links = old.links
    post.content_hash = content_hash(post)
