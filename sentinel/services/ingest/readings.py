"""Putting what was read in a file through topics, contacts, copies, watchlists and search.

The reading is stored first, and its embed is done last: after a kill, nothing is fetched twice.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from sentinel.model.findings import Finding
from sentinel.model.media import Embed
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.alerts.outbox import queue_alert
from sentinel.services.contacts.index import index_contacts
from sentinel.services.copies.check import check_copies
from sentinel.services.findings.backfill import record_for_stored
from sentinel.services.media.embeds import attach
from sentinel.services.media.queue import next_embed
from sentinel.services.posts.link_graph import post_links
from sentinel.services.search import index_posts
from sentinel.services.search.quotes import original_quotes
from sentinel.services.watchlists.catalog import apply_to_stored, load_watchlists
from sentinel.store import Store


def store_reading(store: Store, embed: Embed) -> tuple[Post, str | None] | None:
    """The embed's post with the reading, and its original quotes. None if either is gone."""
    assert embed.reading
    with store.batch():
        read = {"reading": embed.reading, "sha256": embed.reading.sha256}
        if not (post := store.get(Post, embed.post)) or not store.update(
            Embed, {"id": embed.id}, read
        ):
            store.delete(Embed, {"id": embed.id})
            return None
        attach(post, embed)
        store.update(Post, {"id": post.id}, {"media": post.media, "short_links": post.short_links})
    return post, original_quotes(store, [post]).get(post.id)


def finish_reading(
    store: Store, site: Site, embed: Embed, post: Post, findings: Sequence[Finding]
) -> Counter[str]:
    """Record the findings of the post as `store_reading` gave it, and return what to count.

    If a visit has changed the post meanwhile, the embed waits on, to be scored again.
    """
    assert embed.reading
    with store.batch():
        if store.get(Post, post.id) != post:
            return Counter()
        topics, alert = site.options.topics or None, embed.alert
        copies = check_copies(store, [post])
        plans = [
            record_for_stored(store, [post], findings, kind="topic", topics=topics, alert=alert),
            record_for_stored(store, [post], copies, kind="copy", topics=None, alert=alert),
        ]
        apply_to_stored(store, load_watchlists(store), [post], alert=alert)
        index_posts(store, [post])
        index_contacts(store, [post])
        store.add(post_links(post))
        state = "failed" if embed.reading.problem and not embed.reading.content else "read"
        store.update(Embed, {"id": embed.id}, {"state": state})
    new = sum(step.finding.flagged and not step.before for plan in plans for step in plan.steps)
    return Counter({f"{'links' if embed.kind == 'link' else 'files'}_{state}": 1, "findings": new})


def set_aside(store: Store, embed: Embed) -> None:
    """A text that crashes the analysis keeps its reading, and must not come up again and again."""
    store.update(Embed, {"id": embed.id}, {"state": "failed"})


def report_first_files(store: Store, site: Site, now: datetime) -> bool:
    """The files of a first crawl are read after its summary, and raise no alerts of their own.

    False while more are to come.
    """
    if site.crawled_at is None or next_embed(store, site, now):
        return False
    if found := store.count(Finding, {"part": "media", "site": site.id, "flagged": True}):
        title, body = f"Files of {site.id} read", f"Findings in images and attachments: {found}."
        queue_alert(store, f"{site.id}|files", title, body, url=site.url, site=site.id)
    return True
