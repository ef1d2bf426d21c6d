"""However a crawl ends, the next one leaves what an undisturbed crawl would have."""

import os
import resource
import signal
from random import Random

import pytest

from sentinel.model.alerts import Message
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from tests.reliability import trials
from tests.reliability.mongod import Mongod
from tests.reliability.trials import OFFER, Gate, halfway, only_error, outcome, start_until
from tests.support.processes import crawl, start_crawl, wait_until
from tests.support.server import Server

# robots.txt, the start page, the pages in flight, and the samples that learning had not stored.
REFETCHED = 12


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    forum = trials.forum_with_offers(40)
    with Server(forum) as server:
        yield forum, server, *trials.undisturbed(server, tmp_path_factory.mktemp("calm") / "db")


@pytest.fixture
def forum(reference):
    reference[0].served.clear()
    return reference[0]


@pytest.fixture
def server(reference, forum):
    server = reference[1]
    server.handler, server.hits = forum, []
    return server


@pytest.fixture
def expected(reference):
    assert len(reference[2]["findings"]) > 10
    return reference[2]


def test_kills_lose_nothing_and_cost_few_requests(any_store, server, expected, reference):
    random, requests = Random(1), reference[3]
    steps = [requests // 2, requests // 6, requests // 6]
    assert all(trials.kill_at_random(server, step, random) for step in steps)
    crawl("forum", url=server.url())
    assert outcome(os.environ["SENTINEL_STORE"]) == expected
    assert len(server.hits) < 1.3 * requests + REFETCHED * len(steps)


def test_a_kill_does_not_cost_the_learnt_layout(store, server, forum):
    server.handler = gate = halfway(forum)
    with start_crawl("forum", url=server.url()) as process:
        gate.wait()
        process.stop(signal.SIGKILL)
        gate.open()
    assert store.find(Site)[0].layout.pattern


def test_a_terminated_crawl_says_so_and_frees_its_site(store, store_path, server, expected):
    with start_until(server, 60) as process:
        assert "stopped before its end" in only_error(process.stop(signal.SIGTERM))
    assert store.find(Site)[0].worker is None
    crawl("forum", url=server.url())
    assert outcome(store_path) == expected


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_store_that_cannot_grow_ends_the_crawl(store_path, server, forum, expected):
    server.handler = gate = halfway(forum)
    with start_crawl("forum", url=server.url()) as process:
        gate.wait()
        resource.prlimit(process.popen.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
        gate.open()
        assert f"Cannot use the store {store_path}" in only_error(process.wait(check=False))
    crawl("forum", url=server.url())
    assert outcome(store_path) == expected


def test_a_crawl_outlasts_a_crash_of_mongodb_or_names_it(tmp_path, server, expected):
    with Mongod(tmp_path / "mongo") as mongod:
        uri = f"mongodb://{mongod.host}/sentinel?serverSelectionTimeoutMS="
        with start_until(server, 50, env={"SENTINEL_STORE": f"{uri}300000"}) as patient:
            with start_crawl("monitor", env={"SENTINEL_STORE": f"{uri}8000"}) as hasty:
                wait_until(lambda: "No site is watched" in hasty.stderr)
                patient.popen.send_signal(signal.SIGSTOP)
                mongod.kill()
                patient.popen.send_signal(signal.SIGCONT)
                assert "Cannot use the MongoDB store" in only_error(hasty.wait(check=False))
            assert patient.popen.poll() is None
            mongod.start()
            patient.wait()
        assert outcome(f"{uri}30000") == expected


def test_a_stop_while_an_alert_is_being_sent_does_not_repeat_it(store, serve):
    forum = trials.forum_with_offers(12)
    server, hook = serve(forum), serve(sending := Gate(lambda _: "ok", lambda _: True))
    crawl("forum", url=server.url())
    add_channel(store, f"json://{hook.host}/")
    forum.add_thread(OFFER.format(15))
    slowly = {"DOWNLOAD_DELAY": 0.4}
    with start_crawl("forum", url=server.url(), revisit="all", settings=slowly) as process:
        sending.wait()
        process.popen.send_signal(signal.SIGTERM)
        wait_until(lambda: "Shutdown: " in process.stderr)
        sending.open()
        process.wait(check=False)
    assert len(hook.hits) == 1
    assert store.count(Message, {"sent_at": None}) == 0
