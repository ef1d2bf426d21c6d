"""The steps from read posts to stored ones. The pipelines run them singly, `Ingest` all at once."""

from collections.abc import Iterable, Mapping, Sequence

from sentinel.model.fetched import Fetched
from sentinel.model.findings import Finding, FindingKind
from sentinel.model.posts import Link, Post
from sentinel.model.record import utc_now
from sentinel.model.visit import Changes
from sentinel.services.contacts.index import index_contacts
from sentinel.services.copies.check import check_copies
from sentinel.services.findings.history import is_edited_since
from sentinel.services.findings.recording import record_findings, remove_findings
from sentinel.services.ingest.signs import mark_signs
from sentinel.services.media.embeds import record_embeds
from sentinel.services.posts.changes import compare, content_hash
from sentinel.services.posts.link_graph import post_links
from sentinel.services.search import index_posts
from sentinel.services.search.quotes import original_quotes
from sentinel.services.topics.catalog import load_topics
from sentinel.services.topics.scoring import Scorer
from sentinel.services.watchlists.catalog import load_watchlists
from sentinel.services.watchlists.matching import mentions_in
from sentinel.store import Store
from sentinel.text.language import detect_language

MOST_QUOTERS = 100


def name_languages(posts: Iterable[Post]) -> None:
    for post in posts:
        post.language = detect_language(post.text or post.title or "")


def score_posts(scorer: Scorer, posts: Iterable[Post], quoted: Mapping[str, str]) -> list[Finding]:
    """`quoted` is the posts' `original_quotes`."""
    return [finding for post in posts for finding in scorer.score(post, quoted.get(post.id))]


def judge_findings(
    scorer: Scorer, posts: Iterable[Post], findings: Iterable[Finding], quoted: Mapping[str, str]
) -> None:
    by_id = {post.id: post for post in posts}
    for finding in findings:
        scorer.judge(by_id[finding.post], finding, quoted.get(finding.post))


def store_changes(
    store: Store,
    changes: Changes,
    findings: Sequence[Finding],
    *,
    topics: Sequence[str],
    fetched: Fetched | None,
    alert: bool,
) -> None:
    """Write the posts last: until then, a repeat after a crash finds the same changes."""
    posts = changes.posts
    if not posts:
        return
    scopes: dict[FindingKind, Sequence[str] | None] = {"topic": topics or None, "copy": None}
    if watchlists := load_watchlists(store):
        scopes["watchlist"] = None
        findings = [*findings, *mentions_in(posts, watchlists)]
    for kind, names in scopes.items():
        record_findings(
            store,
            posts,
            [finding for finding in findings if finding.kind == kind],
            kind=kind,
            topics=names,
            fetched=fetched,
            alert=alert,
            new_posts=not changes.altered,
        )
    record_embeds(store, changes, alert=alert)
    index_posts(store, posts)
    _clear_quoters(store, posts, findings)
    index_contacts(store, posts, None if changes.altered else findings)
    if changes.altered:
        store.delete(Link, {"post": {"$in": [post.id for post in changes.altered]}})
    store.add([link for post in posts for link in post_links(post)])
    store.add(changes.revisions)
    store.put(posts, fence="fence")


class Ingest:
    """Analyses and stores posts that come from outside the forum and site spiders."""

    def __init__(self, store: Store, topics: Sequence[str] = (), *, alert: bool = True) -> None:
        self.store = store
        self.topics = topics
        self.alert = alert
        self.scorer = Scorer(load_topics(store, topics))

    def save(self, posts: Sequence[Post], fetched: Fetched | None = None) -> list[Finding]:
        """Store the posts that are new or changed, and return their findings."""
        latest = {post.id: post for post in posts}
        stored = self.store.get_many(Post, latest)
        for post in latest.values():
            post.content_hash = content_hash(post)
        changes = compare(latest.values(), stored, utc_now())
        name_languages(changes.posts)
        mark_signs(self.store, changes.posts)
        quoted = original_quotes(self.store, changes.posts)
        findings = score_posts(self.scorer, changes.posts, quoted)
        judge_findings(self.scorer, changes.posts, findings, quoted)
        findings += check_copies(self.store, changes.posts)
        with self.store.batch():
            store_changes(
                self.store, changes, findings, topics=self.topics, fetched=fetched, alert=self.alert
            )
        return findings


def _clear_quoters(store: Store, posts: Sequence[Post], findings: Sequence[Finding]) -> None:
    """A reply may be read before the advert that it quotes, as in a thread that is newest first."""
    campaigns = {one.campaign for one in findings if one.campaign and one.part != "quotes"}
    where = {"part": "quotes", "kind": "topic", "campaign": {"$in": list(campaigns)}}
    suspects = store.find(Finding, where, limit=MOST_QUOTERS) if campaigns else []
    sites, given = {post.site for post in posts}, {post.id for post in posts}
    suspects = [one for one in suspects if one.site in sites and one.post not in given]
    if quoters := store.get_many(Post, {found.post for found in suspects}):
        quoted = original_quotes(store, [*posts, *quoters.values()])
        cleared = [
            found
            for found in suspects
            if found.post in quoters and found.post not in quoted
            if not (found.verdict or found.note or is_edited_since(found, quoters[found.post]))
        ]
        remove_findings(store, cleared)
        index_contacts(store, [quoters[found.post] for found in cleared])
        index_posts(store, [*posts, *(quoters[found.post] for found in cleared)])
