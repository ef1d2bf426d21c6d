"""What the tests and benchmarks of reliability share: a forum, its outcome, and disturbances."""

import signal
import threading
import time

from sentinel.model.campaigns import Mention
from sentinel.model.findings import Finding
from sentinel.model.posts import Link, Post, Revision
from sentinel.store import open_store
from sentinel.store.search import text_index
from tests.support.findings import filler
from tests.support.forums import Forum
from tests.support.processes import crawl, start_crawl, wait_until
from tests.support.small_web import page

OFFER = "Cracked Photoshop and AutoCAD for sale, full versions with keygen, only ${} per disc."


def forum_with_offers(threads, **form):
    forum = Forum(threads=threads, **form)
    for number, thread in enumerate(forum.threads[::3]):
        thread.posts[-1].text = f"{OFFER.format(5 + number % 9)} QQ {10203040 + number}"
    return forum


def notes(hit):
    """A site of 13 pages in each top folder."""
    if "." in hit.path:
        return None
    folder = hit.path.split("/")[1]
    return page(filler(hit.path), links=[(f"/{folder}/{n}", "Note") for n in range(12)])


def outcome(location):
    """All that a crawl leaves for analysts, without the times of the crawl itself."""
    with open_store(str(location)) as store:
        index = text_index(store)
        post = ["id", "url", "author", "posted_at", "text", "language", "revision", "deleted_at"]
        finding = ["id", "score", "flagged", "reason", "revision", "evidence"]
        findings = store.values(Finding, finding, order=["id"])
        return {
            "posts": store.values(Post, post, order=["id"]),
            "findings": [(*row[:-1], bool(row[-1])) for row in findings],
            "searchable": sorted(index.posts(list(index.numbers())).values()),
            **{
                kind.collection: store.values(kind, ["id"], order=["id"])
                for kind in (Revision, Link, Mention)
            },
        }


def undisturbed(server, location):
    """The outcome of one whole crawl, and its number of requests."""
    server.hits.clear()
    crawl("forum", url=server.url(), env={"SENTINEL_STORE": location}, timeout=1800)
    requests = len(server.hits)
    server.hits.clear()
    return outcome(location), requests


def start_until(server, requests, spider="forum", **options):
    """A crawl that has just made that many requests, or has ended."""
    goal = len(server.hits) + requests
    process = start_crawl(spider, url=server.url(), **options)
    while len(server.hits) < goal and process.popen.poll() is None:
        time.sleep(0.001)
    return process


def kill_at_random(server, requests, random, **options):
    """Kill a crawl soon after that many requests. False if it had ended by then."""
    with start_until(server, requests, **options) as process:
        last = server.hits[-2:]
        time.sleep(random.uniform(0, min(2 * (last[-1].at - last[0].at), 0.5)))
        return process.stop(signal.SIGKILL).status == -signal.SIGKILL


class Gate:
    """A handler that holds back its answer to the first request that `is_held`, until opened."""

    def __init__(self, handler, is_held):
        self._handler, self._is_held = handler, is_held
        self._reached, self._opened = threading.Event(), threading.Event()

    def __call__(self, hit):
        answer = self._handler(hit)
        if not self._reached.is_set() and self._is_held(hit):
            self._reached.set()
            self._opened.wait(120)
        return answer

    def wait(self):
        wait_until(self._reached.is_set)

    def open(self):
        self._opened.set()


def halfway(forum):
    return Gate(forum, lambda _: forum.served["thread"] >= 0.7 * forum.thread_pages())


def only_error(result):
    """The message of a crawl that failed with one line, and without a traceback."""
    errors = [line for line in result.stderr.splitlines() if " ERROR: " in line]
    assert result.status == 1 and len(errors) == 1, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return errors[0].partition(" ERROR: ")[2]
