"""Which file or short link is fetched next, and whether it needs to be."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from sentinel.model.filters import post_date
from sentinel.model.media import Embed, Reading
from sentinel.model.posts import Link, Post
from sentinel.model.record import digest
from sentinel.model.sites import Site, SiteOptions
from sentinel.store import Store
from sentinel.strategy.schedule import DAY, Budget
from sentinel.strategy.urls import host_of, is_action

# After a failure that may pass. One more, and it is given up.
RETRY_TIMES = (timedelta(minutes=10), timedelta(hours=6))
# Of a monitor's budget, when pages would use all of it.
LEAST_SHARE = 0.25
NEVER_READ = re.compile(r"\.(zip|rar|7z|apk|exe|torrent)$", re.IGNORECASE)
# What makes a link an action, but is usual in the address of a file.
HARMLESS_WORDS = re.compile(
    r"attach\w*|token|[^/?&;=]+\.(?!php|aspx?|cgi|jsp)\w{3,4}$", re.IGNORECASE
)


def wanted_kinds(options: SiteOptions) -> list[str]:
    files = ["image", "attachment"] if options.media == "read" else []
    return [*files, "link"] if options.shorteners else files


def count_embeds(store: Store, site: Site, state: str) -> int:
    kinds = wanted_kinds(site.options)
    where = {"site": site.id, "state": state, "kind": {"$in": kinds}}
    return store.count(Embed, where) if kinds else 0


def next_embed(store: Store, site: Site, now: datetime) -> Embed | None:
    """That of the newest post. It has a reading if one is known, and then needs no request."""
    due = {"site": site.id, "state": "waiting", "due_at": {"$lte": now}}
    heads = [
        embed
        for kind in wanted_kinds(site.options)
        for embed in store.find(Embed, due | {"kind": kind}, order=["-posted_at"], limit=1)
    ]
    embed = max(heads, key=lambda head: head.posted_at, default=None)
    if embed and embed.reading is None:
        if archive := NEVER_READ.search(embed.name):
            embed.reading = Reading(problem=f"{archive[1].lower()} files are not fetched")
        else:
            same = {"site": site.id, "key": embed.key, "url": embed.url}
            embed.reading = _first_reading(store, same | {"state": {"$ne": "waiting"}})
    return embed


def known_reading(store: Store, sha256: str) -> Reading | None:
    """Of the same bytes, under any address and on any site."""
    return _first_reading(store, {"sha256": sha256})


def postpone(store: Store, embed: Embed, now: datetime) -> bool:
    """False if it has been tried often enough."""
    if embed.attempts >= len(RETRY_TIMES):
        return False
    later = {"attempts": embed.attempts + 1, "due_at": now + RETRY_TIMES[embed.attempts]}
    store.update(Embed, {"id": embed.id}, later)
    return True


def retry_unfetched(store: Store, site: Site, now: datetime) -> None:
    """As after a login was added. A file that was fetched would only fail in the same way."""
    unfetched = {"site": site.id, "state": "failed", "sha256": None}
    store.update(
        Embed, unfetched, {"state": "waiting", "reading": None, "attempts": 0, "due_at": now}
    )


def file_request_time(site: Site, last: datetime, now: datetime) -> datetime:
    """When a monitor may fetch a file: with a request that pages have left, or in its turn."""
    budget = Budget(site.options.budget, site.progress)
    turn = last + DAY / (site.options.budget * LEAST_SHARE)
    spare = budget.ready_at(now, follow_up=False)
    return min(spare, max(turn, budget.ready_at(now, follow_up=True)))


def is_disguised_action(site: Site, url: str) -> bool:
    """A post can name any address as its picture, and the site's requests carry its cookies."""
    return host_of(url) in site.hosts and is_action(HARMLESS_WORDS.sub("", url))


def shortener_hosts(options: SiteOptions) -> list[str]:
    hosts = (urlsplit(f"//{one.rpartition('//')[2]}").netloc.lower() for one in options.shorteners)
    return [form + host.removeprefix("www.") for host in hosts for form in ("", "www.")]


def queue_short_links(store: Store, site: Site, now: datetime) -> None:
    """Queue those of the site's links that lead to one of its shorteners."""
    where = {"site": site.id, "target_host": {"$in": shortener_hosts(site.options)}}
    links = {key: rest for key, *rest in store.values(Link, ["id", "post", "target"], where)}
    if not links:
        return
    for (key,) in store.values(Embed, ["id"], {"id": {"$in": list(links)}}):
        del links[key]
    posts = store.get_many(Post, {post for post, _ in links.values()})
    embeds = [
        Embed(
            id=key,
            site=site.id,
            post=post.id,
            author=post.author,
            key=digest(url),
            url=url,
            kind="link",
            posted_at=post_date(post),
            alert=bool(site.crawled_at and (post.changed_at or post.first_seen) > site.crawled_at),
            due_at=now,
        )
        for key, (post_id, url) in links.items()
        if (post := posts.get(post_id)) and url not in post.short_links.values()
    ]
    store.add(embeds)


def _first_reading(store: Store, where: dict[str, object]) -> Reading | None:
    found = store.find(Embed, where, limit=1)
    return found[0].reading if found else None
