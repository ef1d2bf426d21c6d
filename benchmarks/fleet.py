"""Three scrapyd nodes on one MongoDB: `python -m benchmarks.fleet`. Needs root, for `unshare`.

They monitor 45 small sites, ten of which share their host in pairs, and one node is killed.
Each node has its own process namespace, so that it cannot see whether another is alive.
"""

import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.sites import add_site
from sentinel.store import open_store
from tests.reliability.mongod import Mongod
from tests.reliability.trials import notes
from tests.support.processes import ROOT, Process, fetch, free_port, is_listening, wait_until
from tests.support.server import Hit, Server

HOSTS, SHARED_HOSTS, NODES = 40, 5, 3
PAGES = 13
DELAY = 4
LEASE = 40


def start_node(stack: ExitStack, folder: Path, name: str, uri: str, sites: int) -> Process:
    """The node runs the checkout; tests/test_scrapyd.py covers deploying an egg."""
    (folder := folder / name).mkdir()
    shutil.copy(ROOT / "deploy" / "scrapyd.conf", folder)
    (folder / "scrapy.cfg").write_text("[settings]\nsentinel = sentinel.settings\n")
    port = free_port()
    command = ["unshare", "--pid", "--fork", "--mount-proc", sys.executable, "-m", "scrapyd"]
    env = {"SCRAPYD_HTTP_PORT": port, "SENTINEL_STORE": uri}
    node = stack.enter_context(Process([*command, "--pidfile="], env=env, cwd=folder))
    wait_until(lambda: is_listening(port))
    settings = {
        "USER_AGENT": name,
        "DOWNLOAD_DELAY": DELAY,
        "DOWNLOAD_DELAY_JITTER": 0,
        "SENTINEL_LEASE_SECONDS": LEASE,
    }
    form = f"project=sentinel&spider=monitor&sites={sites}"
    form += "".join(f"&setting={key}={value}" for key, value in settings.items())
    answer = fetch(f"http://127.0.0.1:{port}/schedule.json", form.encode())
    assert '"ok"' in answer, answer
    return node


def report(servers: list[Server], killed: float) -> None:
    pages = [[hit for hit in server.hits if "." not in hit.path] for server in servers]
    times = Counter((n, hit.target) for n, hits in enumerate(pages) for hit in hits)
    agents = Counter(hit.headers["User-Agent"] for hits in pages for hit in hits)
    print(f"{len(times)} pages, {times.total()} requests, by node: {dict(agents)}")
    again = [
        next(hit for hit in pages[n] if hit.target == target)
        for (n, target), count in times.items()
        if count > 1
    ]
    print(f"fetched again: {dict(Counter(describe(hit) for hit in again))}")
    gaps = [b.at - a.at for server in servers for a, b in pairwise(server.hits)]
    short = sum(gap < 0.9 * DELAY for gap in gaps)
    print(f"shortest gap at a host: {min(gaps) / DELAY:.2f}x the delay; {short} under 0.9x")
    handovers = [
        b.at - killed
        for server in servers
        for a, b in pairwise(server.hits)
        if a.headers["User-Agent"] != b.headers["User-Agent"]
    ]
    print(
        f"{len(handovers)} hosts changed node, {min(handovers):.0f} to {max(handovers):.0f} s",
        end="",
    )
    print(f" after the kill, with a lease of {LEASE} s")


def describe(hit: Hit) -> str:
    what = "start page" if hit.path.endswith("/") else "other page"
    return f"{what} first fetched by {hit.headers['User-Agent']}"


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

        def leased() -> int:
            return store.count(Site, {"worker": {"$ne": None}})

        # The first node takes a third. The others have room for its sites.
        doomed = start_node(stack, folder, "node1", uri, len(urls) // NODES)
        wait_until(lambda: leased() >= len(urls) // NODES, 300)
        for name in ("node2", "node3"):
            start_node(stack, folder, name, uri, len(urls) // 2 + 3)
        wait_until(lambda: leased() >= len(urls) - 1, 300)
        print(f"sites by node: {sorted(store.count_by(Site, 'worker').values())}", flush=True)
        doomed.__exit__()
        killed = time.monotonic()
        while store.count(Post) < len(urls) * PAGES and time.monotonic() - killed < 600:
            time.sleep(2)
        print(f"{store.count(Post)} of {len(urls) * PAGES} pages stored from {len(urls)} sites")
        report(servers, killed)


if __name__ == "__main__":
    main()
