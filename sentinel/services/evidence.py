"""Keeping the responses that findings came from, so that they outlive their posts."""

import re
import zlib
from collections.abc import Collection, Sequence
from hashlib import sha256

from sentinel.model.evidence import Evidence, Exhibit
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.store import Store

# Any other header may carry a cookie or a token, or describe a transfer coding that is undone.
KEPT_HEADER = re.compile(
    "age|cache-control|cf-ray|content-language|content-type|date|etag|expires|last-modified|"
    "pragma|server|vary|via|x-cache|x-generator|x-powered-by|x-robots-tag|x-served-by",
    re.IGNORECASE,
)


def keep_evidence(store: Store, posts: Sequence[Post], fetched: Fetched) -> dict[str, str]:
    """Keep the response for each revision that has none yet. Maps post IDs to evidence IDs."""
    by_exhibit = {f"{post.id}|{post.revision}": post for post in posts}
    exhibits = store.get_many(Exhibit, by_exhibit)
    if missing := {key: post for key, post in by_exhibit.items() if key not in exhibits}:
        evidence = _to_evidence(posts[0].site, fetched)
        new = {
            key: Exhibit(id=key, post=post.id, revision=post.revision, evidence=evidence.id)
            for key, post in missing.items()
        }
        store.add([evidence])
        store.add(list(new.values()))
        exhibits |= new
    return {exhibit.post: exhibit.evidence for exhibit in exhibits.values()}


def exhibits_of(store: Store, post_ids: Collection[str]) -> list[Exhibit]:
    """The exhibits of these posts, earliest revisions first."""
    exhibits = store.find(Exhibit, {"post": {"$in": list(post_ids)}})
    return sorted(exhibits, key=lambda exhibit: exhibit.revision)


def response_body(evidence: Evidence) -> bytes:
    return zlib.decompress(evidence.compressed_body)


def forget_evidence(store: Store, post_ids: Collection[str]) -> None:
    """Remove these posts' exhibits, and the responses that no other post needs."""
    leaving = set(post_ids)
    responses = {exhibit.evidence for exhibit in exhibits_of(store, leaving)}
    users = store.values(Exhibit, ["evidence", "post"], {"evidence": {"$in": list(responses)}})
    needed = {evidence for evidence, post in users if post not in leaving}
    store.delete(Evidence, {"id": {"$in": list(responses - needed)}})
    store.delete(Exhibit, {"post": {"$in": list(leaving)}})


def _to_evidence(site: str, fetched: Fetched) -> Evidence:
    body_hash = sha256(fetched.body).hexdigest()
    return Evidence(
        id=f"{site}|{digest(fetched.url, body_hash)}",
        site=site,
        url=fetched.url,
        status=fetched.status,
        headers=[header for header in fetched.headers if KEPT_HEADER.fullmatch(header[0])],
        fetched_at=fetched.fetched_at,
        sha256=body_hash,
        compressed_body=zlib.compress(fetched.body),
    )
