"""`scrapy crawl monitor` as a real process, against forums that change while it runs."""

import json
import time
from datetime import timedelta

import pytest

from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.sites.config import add_site, remove_site, set_watch
from tests.support.forums import Forum, compare, layouts
from tests.support.processes import crawl, free_port, sentinel, start_crawl, wait_until
from tests.support.server import Reply

FAST = {"budget": "10000000"}
OFFER = "Selling cracked Photoshop with keygen, only 5 USD. Contact me on Telegram @cheapsoft"


@pytest.fixture
def alerts(serve, store):
    """Gives the alerts that a webhook has received, of one site if it is named."""
    hook = serve(lambda _: "ok")
    add_channel(store, f"json://{hook.host}/")

    def received(about=""):
        return [json.loads(hit.body) for hit in hook.hits if about.encode() in hit.body]

    return received


def watch(store, server, **options):
    return add_site(store, server.url(), "forum", FAST | options)


def health(store, site):
    return store.get(Site, site.id).health


def test_a_post_made_while_the_monitor_runs_alerts_once(serve, store, alerts):
    forum = Forum(threads=20)
    forum.reply(forum.readable(unlisted=False)[0], f"Last year's offer. {OFFER}")
    server = serve(forum)
    sentinel("site", "add", server.url(), "-a", "budget=10000000")
    with start_crawl("monitor") as monitor:
        [summary] = wait_until(alerts)
        assert summary["title"] == f"First crawl of {server.host}"
        assert "Findings to review: 1." in summary["message"]

        forum.reply(forum.readable(unlisted=False)[2], OFFER)
        wait_until(lambda: len(alerts()) > 1)
        polls = forum.served["front"]
        wait_until(lambda: forum.served["front"] > polls + 1)
        result = monitor.stop()

    assert result.status == 0, result.stderr
    [_, finding] = alerts()
    assert "cracked Photoshop" in finding["message"] and server.origin in finding["message"]
    [status] = sentinel("status").rows
    assert (status["health"], status["coverage"]) == ("ok", 1)
    assert status["delay"] < 90


def test_with_default_options_a_short_run_crawls_a_new_forum_whole(serve, store):
    forum = Forum(threads=30)
    server = serve(forum)
    site = add_site(store, server.url(), "forum", {})
    with start_crawl("monitor") as monitor:
        wait_until(lambda: store.get(Site, site.id).crawled_at)
        monitor.stop()
    assert compare(forum, sentinel("export", "posts").rows, unlisted=False).recall == 1

    forum.advance(hours=1)
    forum.add_thread("Written while no monitor ran")
    with start_crawl("monitor"):
        wait_until(lambda: store.count(Post, {"text": "Written while no monitor ran"}))


def test_each_kind_of_blindness_alerts_once_and_starves_no_other_site(
    serve, store, alerts, tmp_path
):
    troubles = {"maintenance": "outage", "ban": "blocked", "challenge": "blocked"}
    expected = troubles | {"expiry": "login", "redesign": "redesign", "quiet": "ok"}
    forums = {name: Forum(threads=12, boards=1, login=name == "expiry") for name in expected}
    servers = {name: serve(forum) for name, forum in forums.items()}
    forums["expiry"].logins.add("secret")
    cookies = tmp_path / "cookies.txt"
    cookies.write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\tsecret\n")
    sites = {name: watch(store, server, strategy="links") for name, server in servers.items()}
    watch(store, servers["expiry"], cookies=str(cookies))
    dead = add_site(store, f"http://127.0.0.1:{free_port()}/", "forum", FAST)

    def states():
        return {name: health(store, site) for name, site in sites.items()}

    with start_crawl("monitor"):
        wait_until(lambda: len(alerts("First crawl")) == len(sites))
        for name in troubles:
            forums[name].trouble = name
        forums["expiry"].logins.clear()
        shop = "".join(f"<a href='/#{n}'>Department {n} of our new shop</a>" for n in range(9))
        servers["redesign"].handler = lambda _: shop
        wait_until(lambda: states() == expected and health(store, dead) == "outage")

        status = sentinel("status", check=False)
        assert status.status == 1
        assert sum(row["is_wrong"] for row in status.rows) == 6
        forums["quiet"].add_thread("Written while the others were down")
        wait_until(lambda: store.count(Post, {"text": "Written while the others were down"}))

        for name in troubles:
            forums[name].trouble = None
        forums["expiry"].logins.add("secret")
        servers["redesign"].handler = forums["redesign"]
        remove_site(store, dead)
        wait_until(lambda: len(alerts("is being read again")) == 5)

    assert {name: len(alerts(server.host)) for name, server in servers.items()} == {
        name: 1 if name == "quiet" else 3 for name in servers
    }
    assert store.count(Post, {"deleted_at": {"$ne": None}}) == 0
    sentinel("status")


def test_a_new_theme_and_one_failed_poll_raise_no_alarm(serve, store, alerts):
    forum = Forum(threads=10, boards=1)
    failures = []
    server = serve(lambda hit: failures.pop() if failures and hit.path == "/" else forum(hit))
    watch(store, server)
    with start_crawl("monitor") as monitor:
        wait_until(alerts)
        failures.append(Reply("<h1>Forbidden</h1>", 403))
        wait_until(lambda: not failures)
        forum.redesign(layout=layouts.LISTS)
        forum.add_thread("Written in the new theme")
        wait_until(lambda: store.count(Post, {"text": "Written in the new theme"}))
        monitor.stop()
    assert len(alerts()) == 1


def test_a_running_monitor_obeys_pause_resume_options_and_remove(serve, store):
    server = serve(Forum(threads=12, boards=1))

    def worker():
        return store.get(Site, server.host).worker

    def is_left_alone():
        before = len(server.hits)
        time.sleep(1.5)
        return len(server.hits) == before

    with start_crawl("monitor") as monitor:
        wait_until(lambda: "No site is watched yet" in monitor.stderr)
        site = watch(store, server)
        wait_until(lambda: store.get(Site, site.id).crawled_at)
        set_watch(store, site, "paused")
        wait_until(lambda: not worker())
        assert is_left_alone()

        before = server.targets.count("/")
        set_watch(store, watch(store, server, sweep="3s"), "on")
        threads = server.handler.served["thread"]
        wait_until(lambda: server.handler.served["thread"] > threads + 5)
        assert server.targets.count("/") > before

        remove_site(store, site)
        wait_until(lambda: not worker())
        assert is_left_alone()


def test_a_small_budget_stops_a_first_crawl_at_half_a_day(serve, store):
    server = serve(Forum(threads=200))
    watch(store, server, budget="160")
    with start_crawl("monitor", settings={"SENTINEL_LEASE_SECONDS": 4}):
        soon = utc_now() + timedelta(minutes=3)
        wait_until(lambda: (store.get(Site, server.host).next_visit or soon) > soon)
    assert 70 <= len(server.hits) <= 81


def test_monitors_share_the_sites(serve, store):
    for _ in range(4):
        add_site(store, serve({"/": "<p>A page of its own</p>"}).url(), "site", {})

    def shares():
        return sorted(store.count_by(Site, "worker", {"worker": {"$ne": None}}).values())

    with start_crawl("monitor"):
        wait_until(lambda: shares() == [4])
        with start_crawl("monitor") as second:
            wait_until(lambda: shares() == [2, 2])
            second.stop()
        wait_until(lambda: shares() == [4])


def test_the_monitor_ends_on_time_even_in_the_middle_of_learning(serve, store):
    site = watch(store, serve(Forum()))
    result = crawl("monitor", duration="1s", settings={"DOWNLOAD_DELAY": 0.5})
    assert "Traceback" not in result.stderr
    stored = store.get(Site, site.id)
    assert (stored.health, stored.worker) == ("new", None)
