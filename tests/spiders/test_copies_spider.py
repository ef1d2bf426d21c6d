import json

import pytest

from sentinel.analysis.reuse.phrases import chunk_pairs
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.alerts.channels import add_channel
from sentinel.services.copies.report import ranked_copies
from sentinel.services.copies.works import list_works
from tests.support.findings import make_finding
from tests.support.forums import Forum
from tests.support.processes import crawl, sentinel
from tests.support.server import Reply, redirect
from tests.support.small_web import BRAVE_KEY, LOOPBACK, SearchEngine, as_json, disguises, page
from tests.support.works import FILLER, SAME_SUBJECT, WORKS, register

WORK = WORKS["en"]


@pytest.fixture
def engine(serve):
    return serve(SearchEngine())


@pytest.fixture
def site(serve):
    return serve({}, host="127.0.0.2")


@pytest.fixture
def publish(engine, site):
    def publish(path, *paragraphs, answer=None):
        site.handler[path] = answer or page(*paragraphs)
        engine.handler.index(site.url(path), " ".join(paragraphs))
        return site.url(path)

    return publish


def searxng(engine):
    return {"SENTINEL_SEARXNG_URL": engine.url(), **LOOPBACK}


def brave(engine, key=BRAVE_KEY):
    return {"SENTINEL_BRAVE_URL": engine.url("/res/v1/web/search"), "SENTINEL_BRAVE_KEY": key}


def states(store):
    return {row["url"].rpartition("/")[2]: row["state"] for row in ranked_copies(store)}


def test_planted_copies_are_found_and_ranked_with_few_queries(store, engine, publish, tmp_path):
    register(store, **WORKS)
    planted = set()
    for language, work in WORKS.items():
        for kind, paragraphs in disguises(work, language, FILLER).items():
            planted.add((language, publish(f"/{language}/{kind}", *paragraphs)))
        # The engine offers it for every phrase, as a stale index would.
        publish(f"/{language}/decoy", work, answer=page(SAME_SUBJECT[language]))
    crawl("copies", settings=searxng(engine), flags=["-O", tmp_path / "copies.json"])
    rows = json.loads((tmp_path / "copies.json").read_text())
    assert {(row["work"], row["url"]) for row in rows} == planted
    assert rows == sorted(rows, key=lambda row: (row["work"], -row["similarity"]))
    assert len(engine.hits) <= sum(chunk_pairs(text, code) for code, text in WORKS.items()) / 5
    assert store.count(Post) == len(planted)
    assert all(found.evidence for found in store.find(Finding))
    assert all(work["searched_at"] for work in list_works(store))


def test_brave_is_paged_and_its_key_goes_nowhere_else(store, store_path, engine, site, publish):
    register(store, en=WORK)
    for number in range(23):
        publish(f"/{number}", WORK)
    result = crawl(
        "copies", queries=4, settings={"LOG_LEVEL": "DEBUG", **LOOPBACK}, env=brave(engine)
    )
    assert [hit.query["offset"] for hit in engine.hits] == ["0", "1", "2", "0"]
    assert len(states(store)) == 23
    stored = b"".join(path.read_bytes() for path in store_path.parent.glob("store.db*"))
    assert BRAVE_KEY not in f"{result.stderr}{stored}{[str(hit.headers) for hit in site.hits]}"


def test_odd_results_are_read_or_reported(store, engine, site, publish):
    register(store, en=WORK)
    site.handler["/robots.txt"] = "User-agent: *\nDisallow: /private"
    publish("/private", WORK)
    publish("/plain", WORK, answer=Reply(WORK, headers={"Content-Type": "text/plain"}))
    publish("/alias", WORK, answer=redirect("/plain"))
    publish("/aside", WORK, answer=f"<p>{' '.join(FILLER * 9)}</p><aside>{WORK}</aside>")
    publish("/huge", WORK, answer="<br>" * 200_000)
    publish("/scan", WORK, answer=Reply(b"%PDF", headers={"Content-Type": "application/pdf"}))
    result = crawl("copies", queries=1, settings=searxng(engine))
    assert states(store) == {"plain": "live", "aside": "live"}
    assert "3 pages that could not be read" in result.stderr
    assert "/private" not in site.targets


def test_known_copies_are_rechecked_and_alert_when_back(store, serve, engine, site, publish):
    register(store, en=WORK)
    hook = serve(lambda hit: "ok")
    add_channel(store, f"json://{hook.host}/")
    for name in ("deleted", "emptied", "failing", "kept"):
        publish(f"/{name}", WORK)
    crawl("copies", queries=1, settings=searxng(engine))
    pages = dict(site.handler)
    site.handler |= {"/deleted": None, "/emptied": page(*FILLER), "/failing": Reply("", 500)}
    crawl("copies", queries=0, settings=LOOPBACK)
    unchanged = {"failing": "live", "kept": "live"}
    assert states(store) == {"deleted": "removed", "emptied": "removed", **unchanged}
    site.handler["/deleted"] = pages["/deleted"]
    crawl("copies", queries=0, settings=LOOPBACK)
    assert states(store) == {"deleted": "back", "emptied": "removed", **unchanged}
    # The four copies are one campaign, which alerts once.
    alerts = [b"is back" in hit.body for hit in hook.hits if b"copy of" in hit.body]
    assert alerts == [False, True]


def test_a_crawled_copy_is_found_by_the_pipeline_and_not_stored_twice(store, engine, site, publish):
    register(store, en=WORK)
    url = publish("/", FILLER[0], WORK)
    crawl("site", url=url)
    assert list(states(store).values()) == ["live"]
    site.hits.clear()
    crawl("copies", queries=1, env={"SENTINEL_SEARXNG_URL": engine.url()})
    assert site.targets.count("/") == store.count(Post) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Reply("Forbidden", 403), "Add json to search.formats"),
        (Reply("Slow down", 429, {"Retry-After": "3600"}), "asks for a pause"),
        (as_json({"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}), "a: CAPTCHA"),
    ],
)
def test_a_refusal_is_never_no_copies(store, serve, answer, message):
    register(store, en=WORK)
    result = crawl("copies", settings=searxng(serve(lambda hit: answer)), check=False)
    assert result.status != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert list_works(store)[0]["searched_at"] is None


def test_an_engine_cannot_redirect_the_key(store, serve, site):
    register(store, en=WORK)
    engine = serve(lambda hit: redirect(site.url()))
    result = crawl("copies", settings=LOOPBACK, env=brave(engine), check=False)
    assert "Brave Search answered HTTP 302" in result.stderr
    assert site.hits == []


def test_an_imported_rows_address_is_never_requested(store, serve, tmp_path):
    register(store, en=WORKS["en"])
    server, rows = serve({}), tmp_path / "rows.jsonl"
    rows.write_text(json.dumps({"url": server.url("/t/1"), "text": WORKS["en"]}))
    sentinel("import", rows)
    store.put([make_finding(store.find(Post)[0], verdict="confirmed")])
    crawl("copies", queries=0, settings=LOOPBACK)
    crawl("similar", topic="piracy", settings=LOOPBACK)
    assert [row["state"] for row in ranked_copies(store, "en")] == ["live"]
    assert server.hits == []


def test_a_forums_copy_is_followed_and_its_return_is_seen_by_the_forum_spider(store, serve):
    register(store, en=WORK)
    forum = Forum(threads=8)
    thread = forum.add_thread()
    replies = [forum.reply(thread) for _ in range(forum.form.posts_per_page - 1)]
    forum.reply(thread, WORK)
    url = serve(forum).url()
    crawl("forum", url=url)

    def state_after(*args, **arguments):
        crawl(*args, **arguments)
        return [row["state"] for row in ranked_copies(store)]

    forum.delete(replies[0])
    assert state_after("copies", queries=0) == ["live"]
    forum.restore(replies[0])
    forum.delete(thread)
    assert state_after("copies", queries=0) == ["removed"]
    forum.restore(thread)
    assert state_after("forum", url=url, revisit="all") == ["back"]
