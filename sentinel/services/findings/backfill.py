"""Recording what a new topic or work finds in stored posts, while crawls and `prune` go on."""

from collections.abc import Collection, Mapping, Sequence

from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.findings.history import Kind, Plan
from sentinel.services.findings.late_evidence import request_evidence
from sentinel.services.findings.recording import record_findings
from sentinel.services.findings.removal import remove_posts
from sentinel.store import Store
from sentinel.strategy.schedule import reschedule


def record_for_stored(
    store: Store,
    posts: Sequence[Post],
    findings: Sequence[Finding],
    *,
    kind: Kind,
    topics: Collection[str] | None,
    alert: bool = True,
) -> Plan:
    """Like `record_findings`, leaving out posts that were pruned or changed since being read."""
    read = {post.id: post for post in posts}
    known = store.values(Finding, ["post"], {"post": {"$in": list(read)}})
    touched = {found.post for found in findings} | {key for (key,) in known}
    if not touched:
        return Plan()
    with store.batch():
        stored = store.get_many(Post, touched)
        current = {key: post for key, post in stored.items() if _says(post) == _says(read[key])}
        findings = [found for found in findings if found.post in current]
        plan = record_findings(
            store, list(current.values()), findings, kind=kind, topics=topics, alert=alert
        )
        recorded = [step.finding for step in plan.steps]
        _watch_pages(store, current, recorded)
        request_evidence(store, [current[found.post] for found in recorded if not found.evidence])
        # On MongoDB a batch is no transaction, so `prune` may have run even now.
        left = {key for (key,) in store.values(Post, ["id"], {"id": {"$in": list(touched)}})}
        if pruned := touched - left:
            remove_posts(store, sorted(pruned))
    return plan


def _says(post: Post) -> tuple[object, ...]:
    written = post.title, post.text, post.quotes, post.signature, post.hidden_text
    return post.revision, *written, post.media, post.short_links


def _watch_pages(store: Store, posts: Mapping[str, Post], findings: Sequence[Finding]) -> None:
    """Schedule their pages as the last visit would have, had it made these findings."""
    scores = {
        key: found.score
        for found in sorted(findings, key=lambda found: found.score)
        if found.flagged and found.verdict != "rejected" and (key := posts[found.post].page)
    }
    pages = store.get_many(Page, scores).values()
    sites = store.get_many(Site, {page.site for page in pages})
    for page in pages:
        site, planned = sites.get(page.site), page.next_visit
        if not (site and planned and page.fetched_at) or page.sensitivity >= scores[page.id]:
            continue
        page.sensitivity = scores[page.id]
        reschedule(page, site.options, site.progress, page.fetched_at, failed_before=False)
        # The page's weight is left to the crawl, which keeps the site's sum of them.
        changes: dict[str, object] = {"sensitivity": page.sensitivity}
        if page.queue == "urgent":
            changes |= {"queue": "urgent", "next_visit": min(planned, page.next_visit or planned)}
        store.update(Page, {"id": page.id}, changes)
