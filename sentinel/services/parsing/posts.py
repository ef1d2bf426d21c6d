"""A thread page's posts as records: their keys, their order, and the page's hash."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from operator import attrgetter

from sentinel.model.extracted import ExtractedPost
from sentinel.model.pages import thread_number
from sentinel.model.posts import METADATA, Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.posts.wording import content_hash
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.urls import clean_url

# Raise it when extraction comes to read a page differently: stored posts are then corrected.
EXTRACTOR_VERSION = 6
LONGEST_STUB = 30
_text_rules = attrgetter("post", "body", "signature", "appends_signatures", "omit", "noise")
EXTRACTED = tuple({f.name for f in fields(ExtractedPost)} & {f.name for f in fields(Post)})
# Where a post stands is left out, so that a page and its aliases have one hash.
_summary = attrgetter(
    "content_hash", "title", *(name for name in METADATA if name not in {"url", "page", "reply"})
)


def reading_digest(site: Site) -> str:
    """Names all that decides how a page is read; after the colon, what decides its texts."""
    template = site.layout.template if site.layout else None
    kinds = [template, *template.variants] if template else []
    whole = digest(repr(template), site.options.timezone or "")
    return f"{EXTRACTOR_VERSION}.{whole}:{digest(*(repr(_text_rules(kind)) for kind in kinds))}"


def thread_posts(
    site: Site, visit: Visit, thread_id: str, extracted: Sequence[ExtractedPost]
) -> list[Post]:
    """Call it once the visit knows its next page."""
    if visit.page.number > 1 and extracted and _stands_for_opening(site, thread_id, extracted[0]):
        extracted = extracted[1:]
    opener = _opening_post(visit, extracted)
    posts = []
    repeats: Counter[str] = Counter()
    for found in extracted:
        post = Post(
            **{name: getattr(found, name) for name in EXTRACTED},
            id="",
            site=site.id,
            url=f"{visit.url}#{found.anchor}" if found.anchor else visit.url,
            page=visit.page.id,
            thread_id=thread_id,
            title=visit.title,
            reply=found is not opener,
            first_seen=visit.at,
            fence=site.fence,
        )
        post.links = list(dict.fromkeys(map(clean_url, found.links)))
        for file in post.media:
            file.url = clean_url(file.url)
        post.content_hash = content_hash(post)
        key = found.source_id or digest(
            post.author or "", post.content_hash, str(visit.page.number)
        )
        repeats[key] += 1
        post.id = f"{site.id}|{thread_id}|{key}" + (f"~{repeats[key]}" if repeats[key] > 1 else "")
        posts.append(post)
    return posts


def page_hash(posts: Sequence[Post]) -> str:
    return digest(*(repr(_summary(post)) for post in posts))


def _stands_for_opening(site: Site, thread_id: str, post: ExtractedPost) -> bool:
    """Above a later page's replies, the first post's box may hold only a link to that post."""
    pattern = site.layout.pattern if site.layout else None
    if not pattern or post.source_id or len(post.links) != 1 or len(post.text) > LONGEST_STUB:
        return False
    return url_pattern(pattern).id_in(post.links[0]) == thread_number(thread_id)


def _opening_post(visit: Visit, posts: Sequence[ExtractedPost]) -> ExtractedPost | None:
    """Also sets the visit's order. A thread that shows its newest post first ends with its
    opening post, unless that is pinned above the replies.
    """
    page, steps = visit.page, [_step(*pair) for pair in pairwise(posts)]
    has_pinned = bool(steps) and steps[0] > 0
    replies = steps[has_pinned:]
    if any(replies):
        # A smaller ID alone may be an answer's, counted apart from the questions'.
        visit.newest_first = max(replies) <= 0 and sum(replies) < -1
    else:
        visit.newest_first = page.newest_first and page.number > 1
    if not posts:
        return None
    if visit.newest_first and not has_pinned and not (len(posts) == 1 == page.number):
        return None if visit.next_url else posts[-1]
    return posts[0] if page.number == 1 else None


def _step(first: ExtractedPost, second: ExtractedPost) -> int:
    """Above 0 if the second post is the later one, else below; twice as far if dates say so."""
    ids = first.source_id or "", second.source_id or ""
    by_id = _sign(int(ids[1]) - int(ids[0])) if ids[0].isdecimal() and ids[1].isdecimal() else 0
    if not (first.posted_at and second.posted_at) or first.posted_at == second.posted_at:
        return by_id
    by_date = _sign((second.posted_at - first.posted_at).total_seconds())
    # An opening post may show the date of its last edit.
    return by_id if by_id > 0 > by_date else 2 * by_date


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)
