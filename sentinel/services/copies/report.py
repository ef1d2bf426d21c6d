"""Known copies as people read them: ranked, as a takedown list, or side by side with the work."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from sentinel.model.findings import Finding, Passage, finding_id
from sentinel.model.posts import Post, Revision
from sentinel.model.works import Copy, CopyState, Work
from sentinel.services.copies.check import copy_state
from sentinel.services.findings.history import findings_of, matched_text
from sentinel.store import Store

BATCH = 500
COLUMNS = (
    *("work", "url", "site", "state", "similarity", "coverage", "author", "posted_at"),
    *("found_at", "checked_at", "verdict", "finding", "excerpt"),
)


def state_of(store: Store, finding: Finding) -> CopyState | None:
    """Whether what a copy's finding reports is live, removed or back."""
    copies = store.get_many(Copy, [finding_id(finding.post, "copy", finding.topic)])
    return next((copy.state for copy, _ in _with_posts(store, copies)), None)


def aligned_passages(store: Store, finding: Finding, post: Post) -> list[tuple[str, str]]:
    """Each passage as the work has it and as the post had it when the finding was made."""
    work, text = store.get(Work, finding.topic), matched_text(store, finding, post)
    if work is None or text is None:
        return []
    return [passage_texts(passage, work.text, text) for passage in finding.passages]


def passage_texts(passage: Passage, seed: str, text: str) -> tuple[str, str]:
    return seed[passage.seed_start : passage.seed_end], text[passage.start : passage.end]


def ranked_copies(store: Store, work: str | None = None) -> Iterator[dict[str, Any]]:
    """Rows of COLUMNS: each work's copies, the most similar first."""
    where = None if work is None else {"work": work}
    ids = [key for (key,) in store.values(Copy, ["id"], where, order=["work", "-similarity"])]
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        copies = store.get_many(Copy, batch)
        found = findings_of(store, {copy.post for copy in copies.values()})
        # A post that was rewritten may have several for one work; the latest speaks for it.
        findings = {
            finding_id(one.post, one.kind, one.topic): one
            for one in sorted(found, key=lambda one: (one.revision, one.found_at))
        }
        for copy, post in _with_posts(store, {key: copies[key] for key in batch if key in copies}):
            if finding := findings.get(copy.id):
                row = asdict(copy) | {
                    "author": post.author,
                    "posted_at": post.posted_at,
                    "verdict": finding.verdict,
                    "finding": finding.key,
                    "excerpt": finding.excerpt,
                }
                yield {column: row[column] for column in COLUMNS}


def takedown_list(store: Store, work: str | None = None) -> Iterator[dict[str, Any]]:
    """The copies that are up, less those that an analyst has rejected."""
    for row in ranked_copies(store, work):
        if row["state"] != "removed" and row["verdict"] != "rejected":
            yield row


def _with_posts(store: Store, copies: dict[str, Copy]) -> Iterator[tuple[Copy, Post]]:
    posts = store.get_many(Post, {copy.post for copy in copies.values()})
    where = {"post": {"$in": list(posts)}, "change": "restored"}
    restored = {post for (post,) in store.values(Revision, ["post"], where)}
    for copy in copies.values():
        if post := posts.get(copy.post):
            copy.state = copy_state(copy, post)
            if copy.state == "live" and post.id in restored:
                copy.state = "back"
            yield copy, post
