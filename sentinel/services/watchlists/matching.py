"""A finding for each watchlist that a post touches, from its gravest part."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec

from sentinel.analysis.watching.mentions import Sighting, Watcher
from sentinel.analysis.watching.risk import rate
from sentinel.model.findings import Finding, Part, finding_id
from sentinel.model.media import media_texts
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.watchlists import Watchlist
from sentinel.services.topics.scoring import excerpt_around

MOST_HITS = 50
# Whoever quotes an offer does not make it.
MOST_FOR_A_QUOTE = 0.65


def mentions_in(posts: Sequence[Post], watchlists: Sequence[Watchlist]) -> list[Finding]:
    watcher = _watcher(msgspec.json.encode(watchlists))
    gravest: dict[str, Finding] = {}
    for post in posts:
        for found in sorted(_findings(watcher, post), key=lambda found: -found.score):
            gravest.setdefault(found.id, found)
    return list(gravest.values())


@lru_cache(maxsize=1)
def _watcher(watchlists: bytes) -> Watcher:
    """Built again only when a watchlist has changed."""
    return Watcher(msgspec.json.decode(watchlists, type=list[Watchlist]))


def _findings(watcher: Watcher, post: Post) -> Iterator[Finding]:
    files = media_texts(post.media)
    parts: list[tuple[Part, str | None]] = [
        ("text", post.text),
        ("title", None if post.reply else post.title),
        ("hidden_text", post.hidden_text),
        ("signature", post.signature),
        *(("media", text) for text in files),
        ("links", "\n".join([*post.links, *post.short_links.values()])),
        ("quotes", "\n".join(post.quotes)),
    ]
    for part, text in parts:
        for name, sightings in watcher.find(text).items() if text else ():
            hits = [sighting.hit for sighting in sightings[:MOST_HITS]]
            score, reason = rate(*_in_context(post, part, text or "", sightings))
            yield Finding(
                id=finding_id(post.id, "watchlist", name),
                site=post.site,
                post=post.id,
                url=post.url,
                kind="watchlist",
                topic=name,
                score=min(score, MOST_FOR_A_QUOTE) if part == "quotes" else score,
                reason=reason,
                excerpt=excerpt_around(text or "", hits),
                part=part,
                file=files[text] if text and part == "media" else None,
                text=text,
                terms=hits,
                found_at=utc_now(),
            )


def _in_context(
    post: Post, part: Part, text: str, sightings: Sequence[Sighting]
) -> tuple[str, str | None, Sequence[Sighting]]:
    """A title or a link says little alone, so it is read with the post's text after it."""
    context = f"{text}\n{post.text}" if part in {"title", "links", "media"} else text
    return context, post.language, sightings
