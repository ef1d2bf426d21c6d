"""Several jobs and commands on one store."""

import multiprocessing
import os
import signal
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from sentinel.model.findings import Finding
from sentinel.model.posts import Post, Revision
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.crawl import leases
from sentinel.services.crawl.sharing import even_share, find_share
from sentinel.services.findings.recording import record_findings
from sentinel.services.sites.config import add_site
from sentinel.store import open_store
from tests.reliability.trials import OFFER, Gate, forum_with_offers, halfway, notes, only_error
from tests.support.findings import filler, flag, make_finding, make_post
from tests.support.forums import compare
from tests.support.processes import (
    crawl,
    fetch,
    free_port,
    is_listening,
    sentinel,
    start_crawl,
    start_sentinel,
    wait_until,
)
from tests.support.small_web import page


def create_stores(folder, together, number):
    for name in range(20):
        together.wait(60)
        with open_store(f"{folder}/{name}.db") as store:
            store.put([make_post(number)])


def test_processes_create_one_store_at_once(tmp_path):
    context = multiprocessing.get_context("forkserver")
    together = context.Barrier(4)
    workers = [
        context.Process(target=create_stores, args=(tmp_path, together, n)) for n in range(4)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * 4
    with open_store(f"{tmp_path}/19.db") as store:
        assert store.count(Post) == 4


def test_crawls_commands_and_the_console_share_the_embedded_store(serve):
    forums = [forum_with_offers(40, seed=seed) for seed in range(2)]
    servers = [serve(forum) for forum in forums]
    rows = "".join(f'{{"text": "{filler(n)}"}}\n' for n in range(2000))
    with ExitStack() as stack:
        stack.enter_context(start_sentinel("serve", "--port", port := free_port()))
        wait_until(lambda: is_listening(port))
        running = [stack.enter_context(start_crawl("forum", url=s.url())) for s in servers]
        wait_until(lambda: len(servers[0].hits) > 10)
        for command in (["import", "-"], ["rescore"], ["export", "posts"]):
            running.append(stack.enter_context(start_sentinel(*command, stdin=rows)))
        for process in running:
            for path in ("/", "/sites"):
                assert "Sentinel" in fetch(f"http://127.0.0.1:{port}{path}")
            process.wait()
    posts = sentinel("export", "posts").rows
    for forum, server in zip(forums, servers, strict=True):
        score = compare(forum, [post for post in posts if post["site"] == server.host])
        assert (score.missed, score.extra) == ([], [])


def test_a_second_job_for_a_site_leaves_it_to_the_first(serve):
    server = serve(gate := halfway(forum_with_offers(12)))
    with start_crawl("forum", url=server.url()) as first:
        gate.wait()
        second = crawl("forum", url=server.url(), settings={"USER_AGENT": "second"})
        gate.open()
        first.wait()
    assert "Another job is crawling" in second.stderr
    assert "second" not in {hit.headers["User-Agent"] for hit in server.hits}


def test_jobs_for_two_sites_of_one_host_take_turns(serve):
    server = serve(notes)
    settings = {"DOWNLOAD_DELAY": 0.1}
    with (
        start_crawl("site", url=server.url("/a/"), settings=settings | {"USER_AGENT": "a"}) as a,
        start_crawl("site", url=server.url("/b/"), settings=settings | {"USER_AGENT": "b"}) as b,
    ):
        a.wait()
        b.wait()
    agents = [hit.headers["User-Agent"] for hit in server.hits]
    assert sum(one != other for one, other in pairwise(agents)) == 1
    assert {"/a/11", "/b/11"} <= set(server.targets)


def test_a_job_does_not_wait_for_a_host_that_a_monitor_keeps(store, serve):
    server = serve(notes)
    watched = add_site(store, server.url("/a/"), "site", {})
    lease = {"worker": "elsewhere:1:1", "leased_until": utc_now() + timedelta(hours=1)}
    store.update(Site, {"id": watched.id}, lease)
    assert "sentinel site add" in only_error(crawl("site", url=server.url("/b/"), check=False))
    neighbour = add_site(store, "http://127.0.0.1/", "site", {})
    assert leases.acquire(store, neighbour.id, utc_now(), timedelta(minutes=1))


def test_a_dead_machines_lease_is_waited_out(store, serve):
    server = serve(notes)
    site = add_site(store, server.url("/a/"), "site", {})
    until = utc_now() + timedelta(seconds=3)
    store.update(Site, {"id": site.id}, {"worker": "elsewhere:1:1", "leased_until": until})
    crawl("site", url=site.url)
    assert min(post.first_seen for post in store.find(Post)) > until


def test_a_killed_monitors_sites_pass_to_another(store, serve):
    servers = [serve(notes) for _ in range(4)]
    for server in servers:
        add_site(store, server.url("/a/"), "site", {"budget": "1000000000"})

    def holders():
        return Counter(worker for (worker,) in store.values(Site, ["worker"]) if worker)

    with start_crawl("monitor", hosts=2, settings={"DOWNLOAD_DELAY": 0.5}) as doomed:
        wait_until(lambda: holders().total() == 2)
        with start_crawl("monitor", settings={"USER_AGENT": "heir"}):
            wait_until(lambda: len(holders()) == 2)
            doomed.stop(signal.SIGKILL)
            wait_until(lambda: store.count(Post) == 4 * 13)
    assert len(holders()) == 1


def test_a_worker_that_wakes_after_its_lease_writes_nothing(any_store, serve):
    text = {"now": "The first wording of this page, which is harmless."}
    server = serve(lambda hit: page(text["now"]) if hit.path == "/" else None)
    server.handler = gate = Gate(server.handler, lambda hit: hit.path == "/")
    with start_crawl("site", url=server.url(), settings={"SENTINEL_LEASE_SECONDS": 2}) as sleeper:
        gate.wait()
        _stop_outside_a_write(sleeper, any_store)
        gate.open()
        wait_until(lambda: any_store.find(Site)[0].leased_until < utc_now())
        text["now"] = OFFER.format(15)
        crawl("site", url=server.url())
        newer, requests = [any_store.find(k) for k in (Site, Post, Finding)], len(server.hits)
        sleeper.popen.send_signal(signal.SIGCONT)
        assert "another job has taken the site" in only_error(sleeper.wait(check=False))
    assert [any_store.find(kind) for kind in (Site, Post, Finding)] == newer
    assert newer[2] and not any_store.count(Revision)
    assert len(server.hits) <= requests + 1  # One other request was under way.


def _stop_outside_a_write(process, store):
    """Stopped while it held SQLite's write lock, it would block every other writer."""
    with store.batch():
        process.popen.send_signal(signal.SIGSTOP)
        os.waitpid(process.popen.pid, os.WUNTRACED)


def test_findings_on_a_later_revision_withstand_a_late_writer(any_store):
    old, new = make_post(1, fence=1), make_post(1, revision=2, fence=2)
    flag(any_store, new, reason="newer")
    for late in ([make_finding(old, reason="older")], []):
        record_findings(any_store, [old], late, kind="topic", topics=None)
        assert any_store.values(Finding, ["reason", "revision"]) == [("newer", 2)]


@given(st.integers(0, 200), st.lists(st.integers(1, 100), min_size=1, max_size=6))
def test_the_even_share_is_the_least_that_serves_every_host(hosts, rooms):
    def served(share):
        return sum(min(share, room) for room in rooms)

    share = even_share(hosts, rooms)
    assert served(share) >= min(hosts, sum(rooms))
    assert share == 0 or served(share - 1) < hosts


def test_monitors_of_many_sites_read_them_less_often(store):
    now = utc_now()
    store.add([Site(id=f"{n}", url="", kind="site", watch="on", added_at=now) for n in range(5000)])
    first = find_share(store, "first", 5000, {}, now)
    second = find_share(store, "second", 5000, {}, now + 2 * first.pause)
    assert (len(first.take), len(second.take), first.pause.seconds) == (5000, 2500, 10)
