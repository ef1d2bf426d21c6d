"""Three scrapyd nodes on one MongoDB: `python -m benchmarks.fleet`. Needs root, for `unshare`.

They monitor 45 small sites, ten of which share their host in pairs. The first node starts alone,
gives two thirds of its hosts to the others, and is then killed.
Each node has its own process namespace, so that it cannot see whether another is alive.
"""

import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.sites.config import add_site
from sentinel.store import open_store
from tests.reliability.mongod import Mongod
from tests.reliability.nodes import Node, start_node
from tests.reliability.trials import notes
from tests.support.processes import wait_until
from tests.support.server import Hit, Server

HOSTS, SHARED_HOSTS, NODES = 40, 5, 3
PAGES = 13
DELAY = 4
LEASE = 40


def start_monitor(stack: ExitStack, folder: Path, name: str, uri: str) -> Node:
    """The node runs the checkout; tests/test_scrapyd.py covers deploying an egg."""
    python = ["unshare", "--pid", "--fork", "--mount-proc", sys.executable]
    env = {"SENTINEL_STORE": uri}
    node = stack.enter_context(start_node(folder / name, python, env, runs_checkout=True))
    settings = {
        "USER_AGENT": name,
        "DOWNLOAD_DELAY": DELAY,
        "DOWNLOAD_DELAY_JITTER": 0,
        "SENTINEL_LEASE_SECONDS": LEASE,
    }
    node.schedule("monitor", settings)
    return node


def report(servers: list[Server], killed: float) -> None:
    polls = sum(hit.path.endswith("/") for server in servers for hit in server.hits)
    pages = [[hit for hit in server.hits if hit.path[-1].isdigit()] for server in servers]
    agents = Counter(hit.headers["User-Agent"] for hits in pages for hit in hits)
    print(f"{polls} polls of start pages; requests for other pages, by node: {dict(agents)}")
    again = Counter(
        "in flight at the kill" if was_in_flight(hit, hits, killed) else "for no reason"
        for hits in pages
        for number, hit in enumerate(hits)
        if any(later.target == hit.target for later in hits[number + 1 :])
    )
    print(f"fetched again: {dict(again)}")
    gaps = [b.at - a.at for server in servers for a, b in pairwise(server.hits)]
    short = sum(gap < 0.9 * DELAY for gap in gaps)
    print(f"shortest gap at a host: {min(gaps) / DELAY:.2f}x the delay; {short} under 0.9x")
    moves = [
        b.at - killed
        for server in servers
        for a, b in pairwise(server.hits)
        if a.headers["User-Agent"] != b.headers["User-Agent"]
    ]
    rescues = [delay for delay in moves if delay > LEASE / 2]
    print(
        f"{len(moves)} changes of node, {len(rescues)} of them {min(rescues):.0f} to "
        f"{max(rescues):.0f} s after the kill, with a lease of {LEASE} s"
    )


def was_in_flight(hit: Hit, hits: list[Hit], killed: float) -> bool:
    """Whether it was its site's last request, from a node that still had the site when killed."""
    site = [other for other in hits if other.path[:3] == hit.path[:3]]
    following = site[site.index(hit) + 1]
    return hit.at < killed < following.at - LEASE / 2


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        uri = f"mongodb://{stack.enter_context(Mongod(folder / 'mongo')).host}/sentinel"
        store = stack.enter_context(open_store(uri))
        servers = [stack.enter_context(Server(notes)) for _ in range(HOSTS)]
        urls = [server.url("/a/") for server in servers]
        urls += [server.url("/b/") for server in servers[:SHARED_HOSTS]]
        for url in urls:
            add_site(store, url, "site", {"budget": "100000"})

        def shares() -> list[int]:
            return sorted(store.count_by(Site, "worker", {"worker": {"$ne": None}}).values())

        doomed = start_monitor(stack, folder, "node1", uri)
        wait_until(lambda: all(server.hits for server in servers), 300)
        for name in ("node2", "node3"):
            start_monitor(stack, folder, name, uri)
        wait_until(lambda: len(now := shares()) == NODES and now[0] >= HOSTS // NODES - 1, 300)
        print(f"sites by node: {shares()}; {store.count(Post)} pages so far", flush=True)
        time.sleep(5 * DELAY)
        doomed.process.__exit__()
        killed = time.monotonic()
        while store.count(Post) < len(urls) * PAGES and time.monotonic() - killed < 600:
            time.sleep(2)
        print(f"{store.count(Post)} of {len(urls) * PAGES} pages stored from {len(urls)} sites")
        report(servers, killed)


if __name__ == "__main__":
    main()
