"""A long run of the monitor: `python -m benchmarks.soak [MINUTES]`; the default is 10.

It watches 41 sites and 4 forums on loopback, which change all the time. A short sweep and a
large budget pack weeks of visits into the run.
"""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from sentinel.model.posts import Post, Revision
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.sites.config import add_site
from sentinel.store import Store, open_store
from tests.reliability.trials import OFFER
from tests.support.findings import filler
from tests.support.forums import PRESETS, Forum
from tests.support.processes import start_crawl, wait_until
from tests.support.server import Server
from tests.support.small_web import page

SITES, PAGES, THREADS = 41, 12, 60
FORUMS = ("explicit", "implicit", "slug-then-id", "id-folder")
OPTIONS = {"budget": "100000", "sweep": "2m"}
OFFER_EVERY = 10
PARTS = 5


class Sample(NamedTuple):
    requests: int
    megabytes: float
    files: int
    threads: int
    cpu: float


class Web:
    """Each change is one new post on a forum and one edit on a site."""

    def __init__(self, stack: ExitStack) -> None:
        self._random = Random(0)
        self.forums = [
            stack.enter_context(Server(Forum(PRESETS[f], threads=THREADS))) for f in FORUMS
        ]
        self.sites = [stack.enter_context(Server({})) for _ in range(SITES)]
        self.posts: list[str] = []
        self._requests = 0
        links = [(f"/{number}", "Note") for number in range(1, PAGES)]
        for server in self.sites:
            server.handler["/"] = page(filler(server.host), links=links)
            server.handler |= {path: page(filler(server.url(path))) for path, _ in links}

    def change(self) -> None:
        random, number = self._random, len(self.posts)
        text = " ".join(filler(number).split())
        text = text if number % OFFER_EVERY else f"{OFFER.format(5 + number % 9)} {text}"
        forum = random.choice(self.forums).handler
        if random.random() < 0.2:
            forum.add_thread(text)
        else:
            forum.reply(random.choice(forum.readable(unlisted=False)), text)
        self.posts.append(text)
        random.choice(self.sites).handler[f"/{random.randrange(1, PAGES)}"] = page(filler(-number))

    def requests(self) -> int:
        for server in (*self.forums, *self.sites):
            hits, server.hits = server.hits, []
            self._requests += len(hits)
        return self._requests


def take_sample(process: psutil.Process, web: Web) -> Sample:
    megabytes, cpu = process.memory_info().rss / 2**20, sum(process.cpu_times()[:2])
    return Sample(web.requests(), megabytes, process.num_fds(), process.num_threads(), cpu)


def report(samples: list[Sample]) -> None:
    size = len(samples) // PARTS
    for part in (samples[start : start + size] for start in range(0, size * PARTS, size)):
        first, last = part[0], part[-1]
        cost = 1000 * (last.cpu - first.cpu) / (last.requests - first.requests)
        print(
            f"up to {last.requests:6} requests: {median(s.megabytes for s in part):.1f} MB, "
            f"{last.files} open files, {last.threads} threads, {cost:.1f} CPU ms a request"
        )


def count_found(store: Store, web: Web) -> int:
    stored = {text for (text,) in store.values(Post, ["text"])}
    return len(stored.intersection(web.posts))


def main(minutes: float) -> None:
    with ExitStack() as stack:
        location = Path(stack.enter_context(TemporaryDirectory()), "store.db")
        store, web = stack.enter_context(open_store(str(location))), Web(stack)
        hook = stack.enter_context(Server(lambda _: "ok"))
        add_channel(store, f"json://{hook.host}/")
        for server in (*web.forums, *web.sites):
            add_site(store, server.url(), "forum" if server in web.forums else "site", OPTIONS)
        monitor = stack.enter_context(start_crawl("monitor", env={"SENTINEL_STORE": location}))
        wait_until(lambda: len(hook.hits) >= SITES + len(FORUMS) or monitor.popen.poll(), 600)
        assert monitor.popen.poll() is None, monitor.stderr
        hook.hits.clear()

        process, samples = psutil.Process(monitor.popen.pid), []
        for _ in range(round(minutes * 60)):
            web.change()
            time.sleep(1)
            samples.append(take_sample(process, web))
        report(samples)

        deadline = time.monotonic() + 180
        while count_found(store, web) < len(web.posts) and time.monotonic() < deadline:
            time.sleep(2)
        result = monitor.stop()
        print(f"{count_found(store, web)} of {len(web.posts)} new posts found")
        print(f"{len(hook.hits)} alerts for {len(web.posts[::OFFER_EVERY])} offers")
        print(f"revisions: {store.count_by(Revision, 'change')}, of {len(web.posts)} edits made")
        print(f"health: {store.count_by(Site, 'health')}; exit status {result.status}")
        print(*(line for line in result.stderr.splitlines() if " INFO: " not in line), sep="\n")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
