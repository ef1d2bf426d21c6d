"""Recording findings, with their campaigns, evidence and alerts."""

from collections.abc import Collection, Mapping, Sequence

from sentinel.model.fetched import Fetched
from sentinel.model.filters import post_date
from sentinel.model.findings import UNDONE, Finding
from sentinel.model.posts import Post
from sentinel.services.alerts.outbox import queue_alerts
from sentinel.services.contacts.index import index_contacts, post_contacts, recorded_contacts
from sentinel.services.findings.alerting import alerts_for
from sentinel.services.findings.campaigns import (
    assign_campaigns,
    dissolve_if_empty,
    merged_contacts,
)
from sentinel.services.findings.evidence import exhibits_of, forget_evidence, keep_evidence
from sentinel.services.findings.history import (
    Kind,
    Plan,
    Step,
    findings_of,
    matched_text,
    plan_findings,
)
from sentinel.services.findings.precedent import carry_verdicts, describe
from sentinel.services.search import index_posts
from sentinel.store import Store

__all__ = ["findings_of", "preview_findings", "record_findings", "remove_findings"]

# What a recrawl or a rescoring never changes.
LASTING = ("found_at", "verdict", "note", "reviewed_at", "reviewed_by", "decision", "carried")


def record_findings(
    store: Store,
    posts: Sequence[Post],
    findings: Sequence[Finding],
    *,
    kind: Kind,
    topics: Collection[str] | None,
    fetched: Fetched | None = None,
    alert: bool = True,
    new_posts: bool = False,
) -> Plan:
    """Record `findings` as all that these posts match now, of that kind and those topics (None:
    all). Call it before storing a changed post.

    A finding that is recorded without `alert` never alerts later. A repeated call is harmless.
    """
    if not posts or (new_posts and not findings):
        return Plan()
    by_id = {post.id: post for post in posts}
    with store.batch():
        earlier = findings_of(store, by_id)
        stored = store.get_many(Post, {found.post for found in earlier})
        _mark_undone(store, by_id, earlier)
        completed = _complete(store, stored, earlier)
        for found in completed:
            carried = {"text": found.text, "contacts": found.contacts}
            store.update(Finding, {"id": found.id}, carried)
        for found in earlier:
            if found.url != by_id[found.post].url:
                store.update(Finding, {"id": found.id}, {"url": by_id[found.post].url})
        plan = _plan(store, by_id, findings, earlier, stored, kind, topics)
        if plan.steps:
            _save(store, by_id, plan.steps, earlier, fetched, alert=alert)
        remove_findings(store, plan.lapsed)
        touched = [*completed, *plan.lapsed, *(step.finding for step in plan.steps)]
        if not new_posts:
            index_contacts(store, [by_id[key] for key in {found.post for found in touched}])
            # The index knows each post's topics, for the filter.
            changed = [*(step.finding for step in plan.steps if not step.before), *plan.lapsed]
            index_posts(store, [by_id[key] for key in {found.post for found in changed}])
    return plan


def preview_findings(
    store: Store,
    posts: Sequence[Post],
    findings: Sequence[Finding],
    *,
    kind: Kind,
    topics: Collection[str] | None,
) -> Plan:
    """What `record_findings` would do for these stored posts."""
    by_id = {post.id: post for post in posts}
    earlier = findings_of(store, by_id)
    _complete(store, by_id, earlier)
    return _plan(store, by_id, findings, earlier, by_id, kind, topics)


def remove_findings(store: Store, findings: Sequence[Finding]) -> None:
    """The saved responses stay, until the posts are pruned."""
    if not findings:
        return
    store.delete(Finding, {"id": {"$in": [found.id for found in findings]}})
    dissolve_if_empty(store, {found.campaign for found in findings if found.campaign})


def _plan(
    store: Store,
    posts: Mapping[str, Post],
    findings: Sequence[Finding],
    earlier: Sequence[Finding],
    stored: Mapping[str, Post],
    kind: Kind,
    topics: Collection[str] | None,
) -> Plan:
    # A finding on a later revision is the work of a job that has taken this one's site.
    overtaken = {old.post for old in earlier if old.revision > posts[old.post].revision}
    matches = [found for found in findings if found.post not in overtaken]
    matched = {(found.post, found.topic) for found in matches}
    own = [
        old
        for old in earlier
        if old.kind == kind and old.post not in overtaken
        if topics is None or old.topic in topics or (old.post, old.topic) in matched
    ]
    return plan_findings(store, posts, matches, own, stored)


def _mark_undone(store: Store, posts: Mapping[str, Post], earlier: Sequence[Finding]) -> None:
    """A post goes back to an earlier revision when its edits prove to be a wall's."""
    undone = [
        old
        for old in earlier
        if old.revision > posts[old.post].revision and old.fence <= posts[old.post].fence
    ]
    if not undone:
        return
    needed = {old.evidence for old in undone if old.verdict or old.note}
    walls = [
        exhibit
        for exhibit in exhibits_of(store, {old.post for old in undone})
        if exhibit.revision > posts[exhibit.post].revision and exhibit.evidence not in needed
    ]
    forget_evidence(store, walls)
    store.update(Finding, {"id": {"$in": [old.id for old in undone]}}, {"revision": UNDONE})
    for old in undone:
        old.revision = UNDONE


def _complete(store: Store, posts: Mapping[str, Post], earlier: Sequence[Finding]) -> list[Finding]:
    """Give findings of format 1 their text and contacts, while the stored post still has them."""
    lacking = [old for old in earlier if old.contacts is None and old.post in posts]
    mentioned = recorded_contacts(store, {old.post for old in lacking}) if lacking else {}
    for old in lacking:
        post = posts[old.post]
        current = post_contacts(post) if old.revision == post.revision else []
        # Format 1 has links in lower case, and invites as handles.
        links = " ".join(one.lower() for one in current if one.startswith("link:"))
        others = [one for one in mentioned[post.id] if one.partition(":")[2] not in links]
        old.text, old.contacts = matched_text(store, old, post), merged_contacts(others, current)
    return lacking


def _save(
    store: Store,
    posts: Mapping[str, Post],
    steps: Sequence[Step],
    earlier: Sequence[Finding],
    fetched: Fetched | None,
    *,
    alert: bool,
) -> None:
    findings = [step.finding for step in steps]
    matched = [posts[key] for key in dict.fromkeys(found.post for found in findings)]
    evidence = keep_evidence(store, matched, fetched)
    for step in steps:
        found, before = step.finding, step.before
        found.posted_at = post_date(posts[found.post])
        found.evidence = evidence.get(found.post)
        if before and before.revision != UNDONE:
            unchanged = (before.text, before.contacts) == (found.text, found.contacts)
            found.evidence = (unchanged and before.evidence) or found.evidence or before.evidence
        describe(found, posts[found.post])
    carry_verdicts(store, [step.finding for step in steps if not step.before], earlier)
    assign_campaigns(store, posts, findings, earlier)
    # Before the findings: once they are stored, a repeat no longer sees which contacts are new.
    queue_alerts(
        store,
        [one for step in steps for one in alerts_for(step, posts[step.finding.post])],
        suppress=not alert,
    )
    # An analyst may have given a verdict since `earlier` was read.
    store.put(findings, keep=LASTING, fence="revision")
