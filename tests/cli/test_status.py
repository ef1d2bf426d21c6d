"""`sentinel status`, as a real process. The monitor's tests bring about the other states."""

import json
from datetime import timedelta

from sentinel.model.alerts import Channel
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import deliver, queue_alert
from sentinel.services.sites.config import add_site, set_watch
from sentinel.services.sites.status import UNATTENDED
from tests.support.forums import Forum
from tests.support.processes import crawl, sentinel, start_crawl, wait_until
from tests.support.server import Reply


def leave_unattended(store, site):
    since = utc_now() - 2 * UNATTENDED
    store.update(Site, {"id": site.id}, {"added_at": since, "watched_at": since})


def test_an_empty_store_is_sound(store):
    result = sentinel("status")
    assert (result.rows, "sentinel site add" in result.stderr) == ([], True)


def test_a_crawl_on_demand_shows_its_coverage_and_then_its_trouble(serve):
    forum = Forum(threads=30)
    server = serve(forum)
    crawl("forum", url=server.url(), strategy="links", limit=5)
    [row] = sentinel("status").rows
    assert (row["health"], row["strategy"], row["next_visit"]) == ("ok", "links", None)
    assert 0 < row["coverage"] < 1 and row["queued"] and row["last_success"]

    forum.trouble = "ban"
    crawl("forum", url=server.url(), check=False)
    result = sentinel("status", check=False)
    assert result.status == 1 and f"{server.host}: blocked" in result.stderr
    sentinel("site", "remove", server.host)
    sentinel("status")


def test_a_monitor_that_is_not_running_alerts_once(any_store, serve):
    hook, server = serve(lambda _: "ok"), serve({"/": "<p>A page of its own</p>"})
    add_channel(any_store, f"json://{hook.host}/")
    site = add_site(any_store, server.url(), "site", {})
    paused = add_site(any_store, serve({}).url(), "site", {})
    set_watch(any_store, paused, "paused")
    sentinel("status")

    def titles():
        return [json.loads(hit.body)["title"] for hit in hook.hits]

    for each in (site, paused):
        leave_unattended(any_store, each)
    for _ in range(2):
        result = sentinel("status", check=False)
        assert result.status == 1 and "start `sentinel crawl monitor`" in result.stderr
    assert titles() == [f"{site.id} is not being monitored"]

    with start_crawl("monitor"):
        wait_until(lambda: f"{site.id} is being read again" in titles())
        sentinel("status")


def test_the_alert_for_a_stopped_monitor_is_tried_again(store, serve):
    hook = serve(lambda _: Reply("", 500))
    channel = add_channel(store, f"json://{hook.host}/")
    leave_unattended(store, add_site(store, "https://a.example/", "forum", {}))
    sentinel("status", check=False)
    hook.handler = lambda _: "ok"
    store.update(Channel, {"id": channel.id}, {"retry_at": utc_now() - timedelta(seconds=1)})
    assert "is failing" not in sentinel("status", check=False).stderr
    assert [hit.status for hit in hook.hits] == [500, 200]


def test_a_failing_channel_is_a_problem(store, serve):
    add_channel(store, f"json://{serve(lambda _: Reply('', 500)).host}/", name="hook")
    queue_alert(store, "key", "A title", "A body")
    list(deliver(store))
    result = sentinel("status", check=False)
    assert result.status == 1 and "Alert channel hook is failing, with 1 waiting" in result.stderr
