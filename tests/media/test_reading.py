"""`-a media=read` and `-a shorteners=` in real crawls. Only loopback is ever connected to."""

import json
import signal
from collections import Counter
from datetime import timedelta
from types import SimpleNamespace

import pytest

from sentinel.errors import InputError
from sentinel.model.media import Embed
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site, SiteOptions
from sentinel.services.admin.doctor import run_checks
from sentinel.services.admin.prune import prune
from sentinel.services.alerts.channels import add_channel
from sentinel.services.copies.works import add_work, publish_works
from sentinel.services.media.limits import MAX_BYTES
from sentinel.services.media.queue import file_request_time, is_disguised_action
from sentinel.services.sites.config import add_site, configure_site
from sentinel.services.watchlists.catalog import add_entries
from sentinel.store import open_store
from sentinel.strategy.schedule import Budget
from tests.support.picture_forum import PictureForum, chatter
from tests.support.pictures import pdf, picture, saved, scene
from tests.support.processes import crawl, sentinel, start_crawl, wait_until
from tests.support.server import Reply, Server, redirect
from tests.support.works import WORKS

OFFER = "Cracked Photoshop with keygen for sale, only $5. Telegram: @otter_deals"
CASINO = "Join the best online casino! Live baccarat, 200% deposit bonus."
LOAN = "无抵押贷款，黑户可贷，不查征信，当天放款"
JPEG = {"Content-Type": "image/jpeg"}
# It stands in for the public internet.
OUTSIDE = {"SENTINEL_ALLOWED_NETWORKS": "127.0.1.0/24"}


def image(address):
    return f'<img src="{address}">'


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """One forum, crawled by default and then with both options."""
    location = tmp_path_factory.mktemp("media") / "store.db"
    env = {"SENTINEL_STORE": location}
    photo = scene((640, 480), 1)
    outside_files = {
        "/robots.txt": "User-agent: *\nDisallow: /closed",
        "/smaller.jpg": Reply(saved(photo.resize((400, 300)), 50), headers=JPEG),
        "/closed.png": Reply(picture(OFFER)),
    }
    with (
        Server({}, host="127.0.0.2") as private,
        Server(outside_files, host="127.0.1.1") as host,
        Server({}, host="127.0.1.2") as shop,
        Server({"/a": redirect("/b"), "/b": redirect(shop.url("/end"))}, "127.0.1.3") as short,
    ):
        advert = picture(OFFER, code=shop.url("/order"))
        files = {
            "/up/1.png": advert,
            "/up/same-bytes.png": advert,
            "/up/photo.png": saved(photo),
            "/up/story.pdf": pdf(*WORKS["en"].split(". ")),
            "/up/cut.png": advert[:900],
            "/up/huge.png": bytes(MAX_BYTES + 1),
            "/up/film.png": Reply(b"film", headers={"Content-Type": "video/mp4"}),
            "/up/members.png": Reply("<p>Please log in"),
            "/up/busy.png": Reply("Busy", 500),
            "/up/inward.png": redirect(private.url()),
            "/up/trick.png": redirect("/logout"),
        }
        bodies = [
            *map(image, ["/up/1.png", "/up/1.png", "/up/same-bytes.png"]),
            CASINO + image("/up/photo.png"),
            LOAN + image(host.url("/smaller.jpg")),
            '<a href="/up/story.pdf">A story</a>',
            '<a href="/up/cracked-photoshop-keygen-for-sale.zip">Here</a>',
            f'<a href="{short.url("/a")}">More</a>',
            *map(image, [*list(files)[4:], "/up/gone.png", host.url("/closed.png"), private.url()]),
        ]
        with open_store(str(location)) as store:
            add_work(store, "keeper", WORKS["en"])
            publish_works(store)
            add_entries(store, "client", ["Varrow Point"])
        with Server(forum := PictureForum(bodies, files)) as server:
            crawl("forum", url=server.url(), env=env, settings=OUTSIDE)
            by_default = server.targets + host.targets + short.targets
            named = sentinel("export", "findings", env=env).rows
            options = {"media": "read", "shorteners": short.host}
            crawl("forum", url=server.url(), env=env, settings=OUTSIDE, **options)
            # An edit has the post scored again, which must keep what its picture said.
            forum.bodies[0] += "Still available."
            crawl("forum", url=server.url(), revisit="all", env=env, settings=OUTSIDE)
    posts = sentinel("export", "posts", env=env).rows
    return SimpleNamespace(
        **locals(),
        media={file["url"].rpartition("/")[2]: file for post in posts for file in post["media"]},
        findings=[row for row in sentinel("export", "findings", env=env).rows if row["flagged"]],
    )


def test_by_default_names_are_scored_and_nothing_is_fetched(world):
    assert not [one for one in world.by_default if one.startswith(("/up/", "/m/", "/small", "/a"))]
    [found] = [row for row in world.named if row["file"]]
    assert (found["topic"], found["flagged"], found["part"]) == ("piracy", True, "media")
    assert found["file"].endswith("for-sale.zip")


def test_an_advert_in_a_picture_is_found_with_its_contact_and_file(world):
    found = [row for row in world.findings if "telegram:otter_deals" in row["contacts"]]
    names = [row["file"].rpartition("/")[2] for row in found]
    assert sorted(names) == ["1.png", "1.png", "same-bytes.png"]
    assert not any(row["edited_since"] for row in found)
    assert world.media["1.png"]["codes"] == [world.shop.url("/order")]
    assert sorted(post["revision"] for post in world.posts)[-2:] == [1, 2]


def test_what_is_read_is_searched_and_checked_for_copies_and_watchlists(world):
    [copy] = [row for row in world.findings if row["kind"] == "copy"]
    [mention] = [row for row in world.findings if row["kind"] == "watchlist"]
    assert copy["file"] == mention["file"] == world.media["story.pdf"]["url"]
    assert copy["url"] in sentinel("search", "cormorant", env=world.env).stdout


def test_a_resized_picture_joins_two_adverts_that_share_nothing_else(world):
    campaigns = {row["topic"]: row["campaign"] for row in world.findings}
    assert campaigns["gambling"] == campaigns["lending"] != campaigns["piracy"]


def test_each_file_is_fetched_once_and_no_pixels_are_kept(world):
    fetched = Counter(target for target in world.server.targets if target.startswith("/up/"))
    # `revisit=all` asks again for what could not be had.
    assert [fetched[f"/up/{name}"] for name in ("1.png", "cut.png", "gone.png")] == [1, 1, 2]
    assert not [target for target in world.server.targets if target.startswith("/m/")]
    kept = b"".join(path.read_bytes() for path in world.location.parent.iterdir())
    assert world.advert[100:140] not in kept


def test_fetches_keep_to_robots_the_guard_and_the_sites_cookies(world):
    assert set(world.host.targets) == {"/robots.txt", "/smaller.jpg"}
    assert not any(hit.cookies for hit in world.host.hits + world.short.hits)
    assert all(hit.cookies for hit in world.server.hits if hit.path == "/up/1.png")
    assert not world.private.hits + world.shop.hits
    assert "/logout" not in world.server.targets


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("cut.png", "damaged"),
        ("huge.png", "larger than 10 MB"),
        ("film.png", "video"),
        ("gone.png", "404"),
        ("members.png", "login"),
        ("closed.png", "robots.txt"),
        ("inward.png", "private address"),
        ("trick.png", "an action"),
        ("cracked-photoshop-keygen-for-sale.zip", "not fetched"),
    ],
)
def test_an_unread_file_says_why(world, name, reason):
    assert reason in world.media[name]["problem"]


def test_status_shows_what_waits_and_what_failed(world):
    [status] = sentinel("status", env=world.env).rows
    assert (status["media_waiting"], status["media_failed"]) == (1, 10)


def test_a_short_link_is_resolved_by_its_redirects_alone(world):
    resolved = [post["short_links"] for post in world.posts if post["short_links"]]
    assert resolved == [{world.short.url("/a"): world.shop.url("/end")}]
    assert world.short.targets == ["/robots.txt", "/a", "/b"]


def test_newest_posts_go_first_and_a_kill_loses_nothing(serve, any_store):
    paths = [f"/up/{number}.pdf" for number in range(6)]
    forum = PictureForum([f'<a href="{path}">List</a>' for path in paths])
    forum.files = {path: pdf(f"Page {path}") for path in paths}

    def handler(hit):
        if hit.path == paths[2] and first.popen.poll() is None:
            first.stop(signal.SIGKILL)
        return forum(hit)

    server = serve(handler)
    with start_crawl("forum", url=server.url(), media="read") as first:
        first.wait(check=False)
    crawl("forum", url=server.url())
    assert [target for target in server.targets if target in paths] == paths[:1:-1] + paths[2::-1]
    read = [file.content for post in any_store.find(Post) for file in post.media]
    assert sorted(read) == [f"Page {path}" for path in paths]
    list(prune(any_store, utc_now() + timedelta(days=1)))
    assert not any_store.count(Embed)


def test_a_monitor_alerts_for_a_new_picture_and_sums_up_the_first_crawls(serve, store):
    hook = serve(lambda _: "ok")
    add_channel(store, f"json://{hook.host}/")
    files = {"/up/old.pdf": pdf(OFFER), "/up/new.png": picture(CASINO)}
    forum = PictureForum(['<a href="/up/old.pdf">List</a>', *map(chatter, range(31))], files)
    add_site(store, serve(forum).url(), "forum", {"budget": "10000000", "media": "read"})

    def titles():
        return " ".join(json.loads(hit.body)["title"] for hit in hook.hits)

    with start_crawl("monitor") as monitor:
        wait_until(lambda: "Files of" in titles())
        forum.bodies.append(image("/up/new.png"))
        wait_until(lambda: "gambling" in titles())
        assert monitor.stop().status == 0
    assert "piracy" not in titles()


def test_the_site_spider_reads_the_documents_that_it_meets(serve, store):
    page = (
        '<nav><a href="/report.pdf">Yearbook</a></nav><main><p>Our lists: <a href="/a.pdf">one</a> '
        'and <a href="/get?n=2">two</a>.</p></main>'
    )
    documents = {
        path: Reply(pdf(f"Text of {path}"), headers={"Content-Type": "application/pdf"})
        for path in ("/report.pdf", "/a.pdf", "/get?n=2")
    }
    crawl("site", url=serve({"/": page, **documents}).url(), media="read")
    read = [file.content for post in store.find(Post) for file in post.media]
    assert sorted(read) == sorted(f"Text of {path}" for path in documents)


def test_without_the_extra_the_option_and_doctor_say_what_to_install(
    store, store_path, monkeypatch
):
    def state():
        return next(
            one.state for one in run_checks(str(store_path), send=False) if one.check == "media"
        )

    monkeypatch.setenv("PATH", "")
    configure_site(store, "http://forum.test/", "forum", {"media": "read"})
    assert state() == "ok"
    monkeypatch.setattr("sentinel.services.media.decoder.LIBRARIES", ["no_such_library"])
    assert state() == "failed"
    with pytest.raises(InputError, match=r"pip install .*\[media\]"):
        configure_site(store, "http://other.test/", "forum", {"media": "read"})


def make_site(**options):
    where = {"id": "forum.test", "url": "http://forum.test/", "hosts": ["forum.test"]}
    return Site(**where, kind="forum", added_at=utc_now(), options=SiteOptions(**options))


@pytest.mark.parametrize(
    ("path", "is_action"),
    [
        ("/logout", True),
        ("/logout/a.png", True),
        ("/ucp.php?mode=logout&x=a.png", True),
        ("/post.php?action=delete&p=3", True),
        ("/attachment.php?aid=3", False),
        ("/forum.php?mod=attachment&aid=MTIz", False),
        ("/uploads/2026/report.pdf", False),
        ("/up/7.png?token=ab12", False),
    ],
)
def test_a_picture_cannot_make_the_crawl_act_on_the_site(path, is_action):
    assert is_disguised_action(make_site(), f"http://forum.test{path}") == is_action


def test_files_take_their_share_of_a_budget_that_pages_would_use_up():
    site, now = make_site(budget=2000), utc_now()
    budget, last, files = Budget(2000, site.progress), now, 0
    budget.spend(now - timedelta(days=2))
    end, requests = now + timedelta(days=1), 0
    while (now := now + timedelta(seconds=5)) < end:
        if budget.ready_at(now, follow_up=False) > now:
            if file_request_time(site, last, now) > now:
                continue
            last, files = now, files + 1
        budget.spend(now)
        requests += 1
    assert requests <= 2000
    assert 0.2 < files / requests < 0.3
