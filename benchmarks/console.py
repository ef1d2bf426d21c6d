"""Times the console's pages on a large store: `python -m benchmarks.console FILE [POSTS]`.

A missing FILE is built by `benchmarks.corpus`. On its first run here, it gains sites, pages, links
and more findings.
"""

import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from random import Random
from secrets import token_urlsafe
from urllib.parse import urlencode

from flask.testing import FlaskClient

from benchmarks import corpus, findings
from sentinel.console.app import create_app
from sentinel.console.guard import Guard
from sentinel.console.stores import Stores
from sentinel.model.findings import Finding
from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Link, Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.actors.upkeep import catch_up
from sentinel.services.review.adoption import adopt_earlier_findings
from sentinel.services.review.queue import ORDERS, queue
from sentinel.services.review.triage import View
from sentinel.store import Store, open_store

BUDGET_MS = 300
SITE = "big.example.com"
ADVERT = "cheap discs of every kind, shipped today, ask for our full price list. QQ 87654321"
# Shares of the posts.
FOUND, LINKING = 0.08, 0.2


def furnish(store: Store) -> None:
    """A fifth of the new findings are one advert that leads the queue, with differing scores."""
    random = Random(1)
    for posts in store.scan(Post, size=5000):
        found = [post for post in posts if random.random() < FOUND]
        adverts = [replace(post, text=ADVERT) for post in found[::5]]
        others = [post for place, post in enumerate(found) if place % 5]
        with store.batch():
            findings.record(store, adverts, [1 - random.random() / 100 for _ in adverts])
            findings.record(store, others, [random.uniform(0.5, 0.99) for _ in others])
            store.put([_page(post) for post in posts if not post.reply])
            store.put([_link(random, post) for post in posts if random.random() < LINKING])
    for verdict, low in (("confirmed", 0.52), ("rejected", 0.5)):
        judged = {"verdict": None, "score": {"$gte": low, "$lt": low + 0.02}}
        store.update(Finding, judged, {"verdict": verdict, "reviewed_at": utc_now()})
    store.put(
        [
            Site(id=site, url=f"https://{site}/", kind="forum", watch="on", added_at=corpus.START)
            for site in corpus.SITES
        ]
    )


def _page(post: Post) -> Page:
    series = str(post.thread_id)
    return Page(
        id=page_id(post.site, "thread", series),
        site=post.site,
        url=str(post.url).partition("#")[0],
        kind="thread",
        series=series,
        status="present",
        queue="sweep",
        next_visit=utc_now() + timedelta(minutes=int(series)),
    )


def _link(random: Random, post: Post) -> Link:
    outside = f"host{int(random.paretovariate(0.2)) % 20_000}.example"
    host = random.choice(list(corpus.SITES)) if random.random() < 0.3 else outside
    return Link(
        id=f"{post.id}|link",
        site=post.site,
        post=post.id,
        source=str(post.url).partition("#")[0],
        target=f"https://{host}/thread-{int(random.paretovariate(0.5))}.html",
        target_host=host,
    )


def addresses(store: Store) -> dict[str, str]:
    largest = max(queue(store, View(), limit=50), key=lambda entry: entry.size)
    english, chinese = corpus.vocabulary("en"), corpus.vocabulary("zh")
    pages: dict[str, tuple[str, dict[str, object]]] = {
        "queue": ("/", {}),
        "queue, page 40": ("/", {"skip": queue(store, View(), limit=39 * 50)[-1].position}),
        **{
            f"queue, order {order}": ("/", {"order": order}) for order in ORDERS if order != "score"
        },
        "queue, one language": ("/", {"language": "zh"}),
        "queue, one author": ("/", {"author": "user7"}),
        "queue, one year": ("/", {"since": "2025-01-01", "until": "2025-12-31"}),
        "queue, site and language": ("/", {"site": SITE, "language": "en", "order": "newest"}),
        "queue, new ones": ("/", {"found_after": "2026-12-01"}),
        "queue, one site": ("/", {"site": SITE}),
        "queue, one topic": ("/", {"topic": "fraud"}),
        "queue, site and topic": ("/", {"site": "tiny.example.org", "topic": "piracy"}),
        "queue, confirmed": ("/", {"state": "confirmed"}),
        "queue, filtered": ("/", {"state": "filtered"}),
        f"campaign of {largest.size:,}": (f"/campaigns/{largest.campaign}", {}),
        "finding": (f"/findings/{largest.best.key}", {}),
        "post": ("/post", {"id": largest.best.post}),
        "contact": ("/contact", {"id": "qq:87654321"}),
        "sites": ("/sites", {}),
        "largest site": ("/site", {"id": SITE}),
        "graph of that site": ("/graph", {"of": SITE}),
        "graph of the most linked host": ("/graph", {"of": "host1.example"}),
        "graph of the most linked page": ("/graph", {"of": "https://host1.example/thread-1.html"}),
        "search, English": ("/search", {"q": f"{english[40]} {english[900]}"}),
        "search, Chinese": ("/search", {"q": chinese[200]}),
        "search, filtered": ("/search", {"q": english[10], "site": SITE, "topic": "gambling"}),
        "search, past the ranked hits": ("/search", {"q": english[40], "skip": "n500000"}),
        "search, last ranked hits": ("/search", {"q": english[40], "skip": 90}),
        "search, filters alone": ("/search", {"site": SITE, "until": "2024-06-30"}),
        "overview": ("/overview", {}),
        "actors": ("/actors", {}),
        "actor": ("/actor", {"kind": "campaign", "id": largest.campaign}),
        "history": ("/history", {}),
        "topics": ("/topics", {}),
        "topic": ("/topics/gambling", {}),
        "suggested terms": ("/topics/gambling/suggestions", {}),
        "curve, from verdicts": ("/topics/gambling/curve", {}),
    }
    return {name: f"{path}?{urlencode(query)}" for name, (path, query) in pages.items()}


def cpu_ms(client: FlaskClient, address: str) -> float:
    start = time.process_time()
    response = client.get(address)
    if response.status_code != 200:
        raise SystemExit(f"{address} answered {response.status}")
    return (time.process_time() - start) * 1000


def main(path: str, size: int = 1_000_000) -> None:
    is_new = not Path(path).exists()
    with open_store(path) as store:
        if is_new:
            corpus.fill(store, size)
        adopt_earlier_findings(store)
        if not store.count(Site):
            furnish(store)
        catch_up(store)
        print(", ".join(f"{store.count(k):,} {k.collection}" for k in (Post, Finding, Page, Link)))
        pages = addresses(store)
    print(f"{'CPU time, ms':34}{'first':>8}{'again':>8}{f'again / {BUDGET_MS}':>14}")
    with closing(Stores(path)) as stores:
        client = create_app(stores, Guard(), secret := token_urlsafe()).test_client()
        client.get(f"/?token={secret}")
        for name, address in pages.items():
            first, *later = (cpu_ms(client, address) for _ in range(4))
            median = sorted(later)[1]
            print(f"{name:34}{first:8.0f}{median:8.0f}{median / BUDGET_MS:14.2f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
