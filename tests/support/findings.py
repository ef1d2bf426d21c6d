"""Posts and findings, stored as a crawl stores them."""

from datetime import UTC, datetime
from hashlib import sha256

from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding, finding_id
from sentinel.model.posts import Post
from sentinel.services.findings.recording import record_findings

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
OFFER = "Cracked Photoshop and AutoCAD for sale, full versions with keygen, only $5. QQ 10203040"


def filler(seed):
    """A text that resembles no other."""
    digits = sha256(str(seed).encode()).hexdigest()
    return digits.translate(str.maketrans("0123456789", "ghijklmn  "))


def make_post(number, text=None, site="forum.example", **fields):
    defaults = {"url": f"http://{site}/t/{number}", "first_seen": NOW}
    text = filler(number) if text is None else text
    return Post(id=f"{site}|{number}", site=site, text=text, **defaults | fields)


def make_finding(post, topic="piracy", **fields):
    defaults = {"score": 0.8, "reason": "An offer", "excerpt": post.text[:200], "found_at": NOW}
    return Finding(
        id=finding_id(post.id, fields.get("kind", "topic"), topic),
        site=post.site,
        post=post.id,
        url=post.url,
        topic=topic,
        **defaults | fields,
    )


def make_response(body, url="http://forum.example/t/1", headers=()):
    headers = [("Content-Type", "text/html"), *headers]
    return Fetched(url=url, status=200, headers=headers, body=body, date=NOW, fetched_at=NOW)


def flag(store, *posts, fetched=None, alert=True, **fields):
    """Store the posts with a finding each, and return the findings."""
    findings = [make_finding(post, **fields) for post in posts]
    store.put(posts)
    topics = [findings[0].topic]
    record_findings(
        store, posts, findings, kind="topic", topics=topics, fetched=fetched, alert=alert
    )
    return findings
