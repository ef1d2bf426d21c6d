"""Recording findings, with their campaigns, evidence and alerts."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from sentinel.model.alerts import Alert
from sentinel.model.fetched import Fetched
from sentinel.model.filters import post_date
from sentinel.model.findings import Finding, short_id
from sentinel.model.posts import Post, Revision
from sentinel.services.alerts import queue_alerts
from sentinel.services.campaigns import assign_campaigns, dissolve_if_empty, forget_contacts
from sentinel.services.evidence import forget_evidence, keep_evidence
from sentinel.services.search import index_posts
from sentinel.store import Store
from sentinel.text.inert import inert_line, unlinked

# What a recrawl or a rescoring never changes.
LASTING = ("found_at", "evidence", "verdict", "note", "reviewed_at")
LONGEST_EXCERPT = 300


def record_findings(
    store: Store,
    posts: Sequence[Post],
    findings: Sequence[Finding],
    *,
    kind: Literal["topic", "copy"],
    topics: Collection[str] | None,
    fetched: Fetched | None = None,
    alert: bool = True,
    new_posts: bool = False,
) -> None:
    """Make `findings` the current ones of these posts, for that kind and those topics (None: all).

    A finding that is recorded without `alert` never alerts later. A repeated call is harmless.
    """
    if not posts or (new_posts and not findings):
        return
    by_id = {post.id: post for post in posts}
    with store.batch():
        earlier = findings_of(store, by_id)
        if findings:
            _save(store, by_id, findings, earlier, fetched)
            due = [found for found in findings if found.flagged and found.verdict is None]
            queue_alerts(store, [_to_alert(found) for found in due], silently=not alert)
            if not new_posts:
                # The index knows each post's topics, for the filter.
                index_posts(store, [by_id[key] for key in {found.post for found in findings}])
        current = {found.id for found in findings}
        lapsed = [
            found
            for found in earlier
            if found.id not in current
            and found.kind == kind
            and (topics is None or found.topic in topics)
        ]
        _retire(store, by_id, lapsed)


def findings_of(store: Store, post_ids: Collection[str]) -> list[Finding]:
    return store.find(Finding, {"post": {"$in": list(post_ids)}})


def matched_text(store: Store, finding: Finding, post: Post) -> str | None:
    """The text that the finding's offsets refer to. Of an edited post, only its text is kept."""
    if finding.revision == post.revision:
        text: str | None = getattr(post, finding.part)
        return text
    earlier = store.find(Revision, {"post": post.id, "revision": finding.revision}, limit=1)
    return earlier[0].text if earlier and finding.part == "text" else None


def remove_findings(store: Store, findings: Sequence[Finding]) -> None:
    """Remove findings, and the contacts and evidence of the posts that are left with none."""
    if not findings:
        return
    ids = {found.id for found in findings}
    posts = {found.post for found in findings}
    posts -= {found.post for found in findings_of(store, posts) if found.id not in ids}
    forget_evidence(store, posts)
    forget_contacts(store, posts)
    store.delete(Finding, {"id": {"$in": list(ids)}})
    dissolve_if_empty(store, {found.campaign for found in findings if found.campaign})


def _save(
    store: Store,
    posts: Mapping[str, Post],
    findings: Sequence[Finding],
    earlier: Sequence[Finding],
    fetched: Fetched | None,
) -> None:
    matched = [posts[key] for key in dict.fromkeys(found.post for found in findings)]
    evidence = keep_evidence(store, matched, fetched) if fetched else {}
    assign_campaigns(store, posts, findings, earlier)
    before = {found.id: found for found in earlier}
    for found in findings:
        found.key = short_id("f", found.id)
        found.revision = posts[found.post].revision
        found.posted_at = post_date(posts[found.post])
        found.evidence = evidence.get(found.post)
        if found.id in before:
            for name in LASTING:
                setattr(found, name, getattr(before[found.id], name) or getattr(found, name))
    # An analyst may have given a verdict since `earlier` was read.
    store.put(findings, keep=[name for name in LASTING if name != "evidence"], fence="revision")


def _retire(store: Store, posts: Mapping[str, Post], lapsed: Sequence[Finding]) -> None:
    dropped = []
    for found in lapsed:
        # A finding on a later revision is the work of a job that has taken this one's site.
        if found.verdict or found.note or found.revision > posts[found.post].revision:
            continue
        if found.revision == posts[found.post].revision:
            dropped.append(found)
        elif found.flagged:
            # An author must not be able to erase a finding and its evidence by editing the post.
            reason = f"Edited since, and no longer matches. Before: {found.reason}"
            store.update(Finding, {"id": found.id}, {"flagged": False, "reason": reason})
    remove_findings(store, dropped)


def _to_alert(finding: Finding) -> Alert:
    subject = f"copy of {finding.topic}" if finding.kind == "copy" else finding.topic
    reason, excerpt = (
        unlinked(inert_line(text[:LONGEST_EXCERPT])) for text in (finding.reason, finding.excerpt)
    )
    return Alert(
        key=f"finding|{finding.id}",
        title=f"Sentinel: {subject} on {finding.site}",
        body=f"Reason: {reason}\nExcerpt: {excerpt}\n"
        f"Finding {finding.key}, score {finding.score:.2f}",
        severity=finding.score,
        url=finding.url,
    )
