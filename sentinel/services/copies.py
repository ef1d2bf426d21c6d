"""Copies of protected works as findings, and whether each is still up."""

from collections.abc import Collection, Sequence
from urllib.parse import urldefrag

from sentinel.model.findings import Finding, finding_id
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.works import Copy, Edition
from sentinel.services.alerts import queue_alert
from sentinel.services.findings import record_findings
from sentinel.services.works_matching import Match, match_posts
from sentinel.store import Store

EXCERPT_CHARACTERS = 300


def check_copies(store: Store, posts: Sequence[Post]) -> list[Finding]:
    """The findings of posts that have just been read, new or changed, against all works."""
    edition = store.get(Edition, "works") if posts else None
    if edition is None:
        return []
    given = {post.id: post for post in posts}
    matches = match_posts(store, posts, edition)
    current = set(map(match_id, matches))
    with store.batch():
        for copy in store.find(Copy, {"post": {"$in": list(given)}}):
            post = given[copy.post]
            if post.deleted_at or not post.missing_since:
                note_sighting(store, copy, present=copy.id in current and not post.deleted_at)
        keep_copies(store, matches)
        # The earlier parts of a split copy are known for what they are only now.
        earlier = [match for match in matches if match.post.id not in given]
        record_matches(store, [match.post for match in earlier], earlier, works=())
    return [to_finding(match) for match in matches if match.post.id in given]


def record_matches(
    store: Store, posts: Sequence[Post], matches: Sequence[Match], works: Collection[str]
) -> None:
    """Record the matches of stored posts, in place of their earlier findings for `works`."""
    record_findings(store, posts, list(map(to_finding, matches)), kind="copy", topics=works)


def keep_copies(store: Store, matches: Sequence[Match]) -> None:
    now = utc_now()
    copies = [
        Copy(
            id=match_id(match),
            work=match.work,
            site=match.post.site,
            post=match.post.id,
            url=match.post.url,
            page_url=match.post.url and urldefrag(match.post.url).url,
            similarity=match.comparison.similarity,
            coverage=match.comparison.coverage,
            found_at=now,
            checked_at=now,
        )
        for match in matches
    ]
    store.put(copies, keep=["state", "found_at", "checked_at"])


def note_sighting(store: Store, copy: Copy, *, present: bool) -> None:
    """Record what a fresh look at a known copy showed. One that has come back alerts again."""
    state = copy.state if present else "removed"
    if present and copy.state == "removed":
        state = "back"
        if not store.count(Finding, {"id": copy.id, "verdict": "rejected"}):
            queue_alert(
                store,
                f"back|{copy.id}|{copy.checked_at.isoformat()}",
                f"Sentinel: copy of {copy.work} is back on {copy.site}",
                f"It was gone on {copy.checked_at:%Y-%m-%d}.",
                url=copy.url,
            )
    store.update(Copy, {"id": copy.id}, {"state": state, "checked_at": utc_now()})


def match_id(match: Match) -> str:
    return finding_id(match.post.id, "copy", match.work)


def to_finding(match: Match) -> Finding:
    post, comparison = match.post, match.comparison
    longest = max(comparison.passages, key=lambda passage: passage.end - passage.start)
    copied_share = sum(found.end - found.start for found in comparison.passages) / len(post.text)
    reason = (
        f"Repeats {comparison.coverage:.1%} of the work; similarity {comparison.similarity:.2f}"
    )
    if match.parts > 1:
        reason += f". One of {match.parts} posts in its thread with parts of the work"
    return Finding(
        id=match_id(match),
        site=post.site,
        post=post.id,
        url=post.url,
        kind="copy",
        topic=match.work,
        # A chapter is little of its book, but a post that is nothing else must still rank high.
        score=round(max(comparison.coverage, (comparison.coverage + copied_share) / 2), 4),
        reason=reason,
        excerpt=post.text[longest.start : longest.end][:EXCERPT_CHARACTERS],
        passages=comparison.passages,
        found_at=utc_now(),
    )
