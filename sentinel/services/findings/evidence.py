"""Keeping the responses that findings came from, so that they outlive their posts."""

import re
import zlib
from collections.abc import Collection, Sequence
from hashlib import sha256

from sentinel.model.evidence import Evidence, Exhibit
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.store import Store

# Any other header may carry a cookie or a token, or describe a transfer coding that is undone.
KEPT_HEADER = re.compile(
    "age|cache-control|cf-ray|content-language|content-type|date|etag|expires|last-modified|"
    "pragma|server|vary|via|x-cache|x-generator|x-powered-by|x-robots-tag|x-served-by",
    re.IGNORECASE,
)
# A browser writes a page out with nothing around its outer tags, under this type.
SERIALISED = re.compile(
    rb"(?:<!DOCTYPE [^>]*>)?(?:<!--.*?-->)*+<html[^>]*><head.*</html>", re.DOTALL
)
RENDERED_TYPE = "text/html; charset=utf-8"


def keep_evidence(store: Store, posts: Sequence[Post], fetched: Fetched | None) -> dict[str, str]:
    """Keep the response for each post whose present state has none yet.

    Maps post IDs to evidence IDs; without `fetched`, to those that were kept before.
    """
    by_exhibit = {_exhibit_id(post): post for post in posts}
    exhibits = store.get_many(Exhibit, by_exhibit)
    missing = {key: post for key, post in by_exhibit.items() if key not in exhibits}
    if missing and fetched:
        evidence = _to_evidence(posts[0].site, fetched)
        new = {
            key: Exhibit(id=key, post=post.id, revision=post.revision, evidence=evidence.id)
            for key, post in missing.items()
        }
        store.add([evidence])
        store.add(list(new.values()))
        exhibits |= new
    elif missing:
        # Format 1 has one for each revision.
        exhibits |= store.get_many(Exhibit, (f"{p.id}|{p.revision}" for p in missing.values()))
    return {exhibit.post: exhibit.evidence for exhibit in exhibits.values()}


def exhibits_of(store: Store, post_ids: Collection[str]) -> list[Exhibit]:
    """The exhibits of these posts, earliest revisions first."""
    exhibits = store.find(Exhibit, {"post": {"$in": list(post_ids)}})
    return sorted(exhibits, key=lambda exhibit: exhibit.revision)


def response_body(evidence: Evidence) -> bytes:
    return zlib.decompress(evidence.compressed_body)


def is_rendered(store: Store, evidence: Evidence) -> bool | None:
    """Whether a browser made the body. None if that was not recorded, and cannot be told."""
    if evidence.rendered is not None:
        return evidence.rendered
    headers = {name.lower(): value for name, value in evidence.headers}
    # Rendering sets the type, and drops the validators.
    if headers.get("content-type") != RENDERED_TYPE or headers.keys() & {"etag", "last-modified"}:
        return False
    site, body = store.get(Site, evidence.site), response_body(evidence)
    if site is None or not SERIALISED.fullmatch(body):
        return False
    if site.rendered or site.options.render == "always":
        return True
    # A lone application among a site's pages, or a page that the server had minified.
    return None if b"<script" in body else False


def forget_evidence(store: Store, exhibits: Sequence[Exhibit]) -> None:
    """Remove the exhibits, and the responses that no other needs."""
    if not exhibits:
        return
    leaving = {exhibit.id for exhibit in exhibits}
    responses = {exhibit.evidence for exhibit in exhibits}
    users = store.values(Exhibit, ["evidence", "id"], {"evidence": {"$in": list(responses)}})
    needed = {evidence for evidence, key in users if key not in leaving}
    store.delete(Evidence, {"id": {"$in": list(responses - needed)}})
    store.delete(Exhibit, {"id": {"$in": list(leaving)}})


def _exhibit_id(post: Post) -> str:
    """A signature or hidden text may change within one revision."""
    parts = (post.title, post.text, *post.quotes, post.signature, post.hidden_text)
    return f"{post.id}|{post.revision}|{digest(*(part or '' for part in parts))}"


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
        rendered=fetched.rendered,
    )
