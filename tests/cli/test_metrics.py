import socket
import threading
import time
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import queue_alert
from sentinel.services.sites.metrics import StoreMetrics
from tests.support.forums import Forum
from tests.support.processes import crawl, fetch, free_port, sentinel, start_sentinel, wait_until


def values(text):
    return {
        (sample.name.removeprefix("sentinel_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_a_crawl_shows_in_the_metrics(serve):
    server = serve(Forum(threads=12))
    crawl("forum", url=server.url())
    found = values(sentinel("metrics").stdout)
    posts = len(sentinel("export", "posts").rows)
    assert found["site_events_total", "posts", server.host] == posts > 0
    assert found["site_health", server.host, "ok"] == found["store_up",] == 1
    assert found["site_wrong", server.host] == found["site_queued_pages", server.host] == 0
    assert abs(found["site_last_success_timestamp_seconds", server.host] - time.time()) < 600


def test_served_metrics_follow_the_store(any_store):
    port, odd = free_port(), 'example.org/"a"\\\n论坛'
    with start_sentinel("metrics", "--port", port) as process:
        wait_until(lambda: "Serving" in process.stderr)
        url = f"http://127.0.0.1:{port}/metrics"
        assert values(fetch(url)) == {("store_up",): 1}
        long_ago = utc_now() - timedelta(hours=1)
        watched = {"watch": "on", "watched_at": long_ago, "added_at": long_ago}
        any_store.put([Site(id=odd, url="http://example.org/", kind="forum", **watched)])
        add_channel(any_store, f"json://127.0.0.1:{free_port()}/t0ken", name="desk")
        queue_alert(any_store, "key", "Title", "Body")
        found = values(text := fetch(url))
        assert found["site_health", odd, "stalled"] == found["site_wrong", odd] == 1
        assert found["alerts_waiting", "desk"] == 1
        assert "t0ken" not in text
        assert "Cannot listen" in sentinel("metrics", "--port", port, check=False).stderr


def test_an_unreadable_store_is_a_metric_and_an_error(store_path):
    store_path.write_text("Not a database. " * 20)
    result = sentinel("metrics", check=False)
    assert (result.status, values(result.stdout)) == (1, {("store_up",): 0})
    assert "not a database" in result.stderr


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_server_that_is_down_is_given_up_on_within_a_scrape(monkeypatch, caplog, is_silent):
    monkeypatch.setattr("sentinel.services.sites.metrics.PATIENCE", 0.2)
    # With either of the usual waits, this test would never end.
    monkeypatch.setattr("sentinel.store.mongo.CONNECT_SECONDS", 10**6)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if is_silent:
            server.listen()
        uri = f"mongodb://127.0.0.1:{server.getsockname()[1]}/a?serverSelectionTimeoutMS=999999999"
        threads = set(threading.enumerate())
        [up] = StoreMetrics(uri).collect()
    assert up.samples[0].value == 0 and "MongoDB" in caplog.text
    wait_until(lambda: set(threading.enumerate()) <= threads)
