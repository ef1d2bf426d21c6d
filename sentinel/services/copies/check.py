"""Copies of protected works as findings, and whether each is still up."""

from collections.abc import Sequence
from urllib.parse import urldefrag

from sentinel.analysis.reuse.alignment import align, coverage, is_copy
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.model.findings import Finding, finding_id
from sentinel.model.media import Media
from sentinel.model.posts import Post, is_imported
from sentinel.model.record import utc_now
from sentinel.model.visit import Visit
from sentinel.model.works import Copy, CopyState, Edition, Work
from sentinel.services.alerts.outbox import queue_alert
from sentinel.services.copies.matching import WorkMatch, match_posts
from sentinel.services.findings.recording import record_findings
from sentinel.store import Store

EXCERPT_CHARACTERS = 300
# A known copy is still up while its page has this much of what was found.
STILL_THERE = 0.5


def check_visit(store: Store, visit: Visit) -> list[Finding]:
    """The findings of a crawled page's new and changed posts. Its known copies are updated."""
    if not store.count(Edition, {"id": "works"}):
        return []
    _notice_returns(store, visit)
    return check_copies(store, visit.changes.posts)


def check_copies(store: Store, posts: Sequence[Post]) -> list[Finding]:
    """The findings of posts that have just been read, new or changed, against all works."""
    edition = store.get(Edition, "works") if posts else None
    if edition is None:
        return []
    given = {post.id: post for post in posts}
    matches = match_posts(store, posts, edition)
    current = set(map(match_id, matches))
    with store.batch():
        known = store.find(Copy, {"post": {"$in": list(given)}})
        stored = store.get_many(Post, {copy.post for copy in known})
        for copy in known:
            post = given[copy.post]
            if post.deleted_at or not post.missing_since:
                # The stored post says whether it was deleted, unless its changes are being undone.
                before = min(stored.get(post.id, post), post, key=lambda one: one.changes)
                copy.state = copy_state(copy, before)
                note_sighting(store, copy, post, present=copy.id in current and not post.deleted_at)
        keep_copies(store, matches)
        # The earlier parts of a split copy are known for what they are only now.
        earlier = [match for match in matches if match.post.id not in given]
        record_findings(
            store,
            [match.post for match in earlier],
            list(map(to_finding, earlier)),
            kind="copy",
            topics=(),
        )
    return [to_finding(match) for match in matches if match.post.id in given]


def _notice_returns(store: Store, visit: Visit) -> None:
    """Update the removed copies among the posts in which the crawl has accepted no change."""
    changed = {post.id for post in visit.changes.posts}
    places = ({"page_url": visit.url}, {"post": {"$in": [post.id for post in visit.posts]}})
    copies = {copy.id: copy for where in places for copy in store.find(Copy, where)}
    posts = store.get_many(Post, {copy.post for copy in copies.values()} - changed)
    for copy in copies.values():
        post = posts.get(copy.post)
        if post is None or is_imported(post.id) or (state := copy_state(copy, post)) == "live":
            continue
        shown = visit.posts
        if visit.validators is None:  # "Not modified"
            shown = store.find(Post, {"page": visit.page.id, "deleted_at": None})
        seen = [one for one in shown if may_be(one, post)]
        work = store.get(Work, copy.work) if seen else None
        if work and any(is_shown(work.text, copy, one.text, one.media) for one in seen):
            note_sighting(store, copy, post, present=True)
        elif state == "back" and any(one.content_hash == post.content_hash for one in seen):
            note_sighting(store, copy, post, present=False)


def may_be(seen: Post, post: Post) -> bool:
    """Another post on a forum's page may have the work too, which says nothing of this one."""
    if seen.source_id and post.source_id:
        return seen.source_id == post.source_id
    return post.thread_id is None or seen.author == post.author


def is_shown(work: str, copy: Copy, text: str, media: Sequence[Media]) -> bool:
    """One part of a split copy, or a rewording in a long page, is no copy by the text alone."""
    if any(file.key == copy.file_key for file in media):
        return True
    seed, tokens = Tokens(work), Tokens(text)
    runs = align(seed, tokens)
    return coverage(seed, runs) > copy.coverage * STILL_THERE or is_copy(seed, runs, tokens.letters)


def copy_state(copy: Copy, post: Post) -> CopyState:
    """Its state, given what has happened to its post since the last look."""
    if post.deleted_at and (copy.state != "back" or post.changes > copy.post_changes):
        return "removed"
    # The edit that removed it has been undone: it was a wall's.
    return "live" if copy.state == "removed" and post.changes < copy.post_changes else copy.state


def keep_copies(store: Store, matches: Sequence[WorkMatch]) -> None:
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
            post_changes=match.post.changes,
            file_key=match.file.key if match.file else None,
        )
        for match in matches
    ]
    store.put(copies, keep=["state", "found_at", "checked_at", "post_changes"])


def note_sighting(store: Store, copy: Copy, post: Post, *, present: bool) -> None:
    """Record what a fresh look at a known copy showed. One that has come back alerts again."""
    state = copy_state(copy, post) if present else "removed"
    if present and state == "removed":
        state = "back"
        findings = {"post": copy.post, "kind": "copy", "topic": copy.work}
        if store.count(Finding, {**findings, "verdict": {"$ne": "rejected"}}):
            queue_alert(
                store,
                f"back|{copy.id}|{copy.checked_at.isoformat()}",
                f"Sentinel: copy of {copy.work} is back on {copy.site}",
                f"It was gone on {post.deleted_at or copy.checked_at:%Y-%m-%d}.",
                url=copy.url,
                kind="copy",
                site=copy.site,
                subject=copy.work,
            )
    seen = {"state": state, "checked_at": utc_now(), "post_changes": post.changes}
    store.update(Copy, {"id": copy.id}, seen)


def match_id(match: WorkMatch) -> str:
    return finding_id(match.post.id, "copy", match.work)


def to_finding(match: WorkMatch) -> Finding:
    post, comparison, file = match.post, match.comparison, match.file
    text = file.content if file else post.text
    longest = max(comparison.passages, key=lambda passage: passage.end - passage.start)
    copied_share = sum(found.end - found.start for found in comparison.passages) / len(text)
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
        excerpt=text[longest.start : longest.end][:EXCERPT_CHARACTERS],
        part="media" if file else "text",
        file=file.url if file else None,
        text=text,
        passages=comparison.passages,
        found_at=utc_now(),
    )
