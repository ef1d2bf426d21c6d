"""A crawl that cannot do its job says why, once, and exits with 1."""

import csv
import json

import pytest

from sentinel.errors import InputError, StoreError
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.store import open_store
from tests.reliability.faulty import MARK
from tests.reliability.trials import forum_with_offers, only_error
from tests.support.forums import compare
from tests.support.processes import ROOT, crawl, free_port, sentinel
from tests.support.small_web import page

PAGE = {"/": "<title>=1+1</title><main><p>=HYPERLINK(0) is all that this page says.</p></main>"}
SECRET = "hunter2secret"


def crawl_through(pipeline, server, spider="forum", instead_of=None):
    pipelines = {f"tests.reliability.faulty.{pipeline}": 250}
    pipelines |= {instead_of: None} if instead_of else {}
    settings = {"ITEM_PIPELINES": json.dumps(pipelines)}
    env = {"PYTHONPATH": ROOT}
    return crawl(spider, url=server.url(), settings=settings, env=env, check=False, timeout=60)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": "example"}, "'example' is not a web address"),
        ({"url": "http://127.0.0.1:{port}/", "depth": 3}, "Unknown argument 'depth'"),
        ({"url": "http://127.0.0.1:{port}/"}, "was refused"),
    ],
)
def test_bad_arguments_and_a_dead_site(arguments, message):
    url = arguments["url"].format(port=free_port())
    assert message in only_error(crawl("forum", **arguments | {"url": url}, check=False))


def test_an_unreachable_store_is_named_without_its_password(serve):
    uri = f"mongodb://crawler:{SECRET}@127.0.0.1:{free_port()}/db?serverSelectionTimeoutMS=200"
    settings = {"SENTINEL_STORE": uri, "LOG_LEVEL": "DEBUG"}
    result = crawl("site", url=serve(PAGE).url(), settings=settings, check=False)
    assert "Cannot use the MongoDB store" in only_error(result)
    assert SECRET not in result.stderr


@pytest.mark.parametrize(
    "location",
    [
        "mongodb:/crawler:{}@127.0.0.1/db",
        "crawler:{}@127.0.0.1/db",
        " mongodb://crawler:{}@127.0.0.1/db",
        "mongodb://crawler:{}@x@127.0.0.1/db",
        "mongodb://crawler:{}/x@127.0.0.1/db",
        "mongodb://crawler:{}?x@127.0.0.1/db",
        "mongodb://crawler:{}@127.0.0.1:port/db",
        "mongodb://crawler:{}@127.0.0.1",
        "mongodb://crawler:{}@127.0.0.1/db?tlsCAFile=missing.pem",
    ],
)
def test_a_mistyped_uri_neither_shows_its_password_nor_becomes_a_file(
    location, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="SENTINEL_STORE") as raised:
        open_store(location.format(SECRET))
    assert SECRET not in str(raised.value) + str(raised.value.__cause__)
    assert not list(tmp_path.iterdir())


def test_a_record_too_large_for_mongodb_is_no_failure_of_the_store(mongo_uri):
    post = Post(id="a", site="a", text="x" * 17 * 2**20, first_seen=utc_now())
    with open_store(mongo_uri) as store, pytest.raises(InputError, match="16 MB"):
        store.put([post])


def test_a_page_that_crashes_analysis_is_set_aside_and_tried_again(store, serve):
    forum = forum_with_offers(12)
    forum.add_thread(MARK)
    server = serve(forum)
    result = crawl_through("Crashing", server)
    assert result.status == 1 and "1 pages could not be analysed" in result.stderr
    [failed] = store.find(Page, {"status": "failed"})
    assert "ZeroDivisionError" in failed.detail
    assert compare(forum, sentinel("export", "posts").rows, unlisted=False).missed == [MARK]
    crawl("forum", url=server.url())
    assert store.count(Post, {"text": MARK}) == 1


def test_a_dropped_item_loses_its_posts_but_not_its_links(serve):
    forum = forum_with_offers(12)
    forum.add_thread(MARK)
    assert crawl_through("Dropping", serve(forum)).status == 0
    assert compare(forum, sentinel("export", "posts").rows, unlisted=False).missed == [MARK]


def test_a_swallowed_item_does_not_hang_the_crawl(serve):
    assert "never reached the store" in only_error(crawl_through("Swallowing", serve(PAGE), "site"))


def test_a_visit_that_overtakes_the_search_for_work_does_not_end_the_crawl(store, serve):
    server = serve({"/": page("The front page.", links=[("/next", "Next")]), "/next": PAGE["/"]})
    storage = "sentinel.pipelines.storage.StoragePipeline"
    assert crawl_through("Overtaking", server, "site", instead_of=storage).status == 0
    assert "/next" in server.targets
    assert store.find(Site)[0].crawled_at


def test_a_failing_pipeline_is_reported_once(serve):
    result = crawl_through("Failing", serve(PAGE), "site")
    assert result.status == 1
    assert result.stderr.count(" ERROR: ") == 1 and "the pipeline is broken" in result.stderr


def test_a_pipelines_error_is_not_taken_for_a_feeds(serve):
    log = crawl_through("Disconnected", serve(PAGE), "site").stderr
    assert "faulty.Disconnected.process_item failed: ConnectionResetError" in log
    assert "Traceback" in log and "Cannot write" not in log


def test_a_request_that_a_middleware_withholds_does_not_hang_the_crawl(serve):
    settings = {"SPIDER_MIDDLEWARES": json.dumps({"tests.reliability.faulty.Withholding": 1})}
    env = {"PYTHONPATH": ROOT}
    result = crawl("site", url=serve(PAGE).url(), settings=settings, env=env, check=False)
    assert "never reached the store" in only_error(result)


def test_the_components_of_a_settings_module_add_to_sentinels(store, serve):
    server = serve(PAGE)
    env = {"PYTHONPATH": ROOT, "SCRAPY_SETTINGS_MODULE": "tests.reliability.own_settings"}
    log = crawl("site", url=server.url(), env=env).stderr
    assert store.count(Post) == 1 and server.targets[0] == "/robots.txt"
    assert all(
        hit.headers["X-Team"] and "Sentinel" in hit.headers["User-Agent"] for hit in server.hits
    )
    assert "Stored so far: 1" in log


def test_feeds_and_the_summary(serve, tmp_path):
    lines, table = tmp_path / "items.jsonl", tmp_path / "items.csv"
    result = crawl("site", url=serve(PAGE).url(), flags=["-o", lines, "-o", table])
    assert "Finished: 1 present" in result.stderr and "; 1 new post\n" in result.stderr
    items = map(json.loads, lines.read_text().splitlines())
    [post] = [post for item in items for post in item["posts"]]
    with table.open(newline="") as file:
        [row] = [row for row in csv.DictReader(file) if row["posts"]]
    assert json.loads(row["posts"])[0]["id"] == post["id"]
    assert (post["title"], row["title"]) == ("=1+1", "'=1+1")


def test_a_feed_on_a_full_disk_fails_the_crawl(serve):
    result = crawl("site", url=serve(PAGE).url(), flags=["-o", "/dev/full:jsonl"], check=False)
    assert result.status == 1 and "Cannot write the crawl's items" in result.stderr


def test_a_feed_that_cannot_be_written_fails_the_crawl(serve, tmp_path):
    (tmp_path / "file").touch()
    flags = ["-O", tmp_path / "file" / "items.jsonl"]
    result = crawl("site", url=serve(PAGE).url(), flags=flags, check=False)
    assert "Cannot write the crawl's items" in only_error(result)
