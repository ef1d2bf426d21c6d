"""The pages through Flask's test client."""

import csv
import io
import os
import re
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit
from zipfile import ZipFile

import pytest
from selectolax.lexbor import LexborHTMLParser

from sentinel.model.accounts import Attendance
from sentinel.model.findings import Finding
from sentinel.model.media import Media, Reading
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.ingest.steps import Ingest
from sentinel.services.sites.access import save_access
from sentinel.services.tasks import board
from sentinel.services.tasks.kinds import perform
from sentinel.services.topics.catalog import load_topic
from sentinel.store import open_store
from tests.console import world
from tests.console.world import MARKUP, SITE, TOPIC
from tests.support.findings import NOW, filler, flag, make_post
from tests.support.processes import ROOT, run

SECTIONS = [
    "/",
    "/search",
    "/sites",
    "/topics",
    "/copies",
    "/works",
    "/similar",
    "/graph",
    "/tasks",
]


def data(client, path, **query):
    response = client.get(path, query_string={**query, "format": "json"})
    assert response.status_code == 200, response.text
    return response.json


def texts(response, selector):
    return [node.text().strip() for node in LexborHTMLParser(response.text).css(selector)]


def walk(client, *starts, each=4):
    """The answers at the addresses that the pages link to: a few of each kind."""
    waiting, kinds = [*SECTIONS, *starts], {}
    for address in waiting:
        parts = urlsplit(address)
        route = client.application.url_map.bind("").match(parts.path)[0]
        seen = kinds.setdefault((route, *sorted(parse_qs(parts.query))), set())
        if address in starts or (address not in seen and len(seen) < each):
            seen.add(address)
            response = client.get(address, follow_redirects=True)
            assert response.status_code == 200, address
            yield response
            links = LexborHTMLParser(response.text).css("a[href^='/']")
            if response.mimetype == "text/html":
                waiting += [a.attrs["href"] for a in links if a.attrs["href"] not in starts]


def test_crawled_markup_stays_text_and_secrets_stay_out_on_every_page(store, client):
    save_access(store, SITE, cookies=None, login=None, proxy="http://u:hush-1@127.0.0.1:9")
    add_channel(store, "json://u:hush-2@127.0.0.1:9/")
    typed = urlencode({"q": f"quenzy {MARKUP}", "of": MARKUP, "site": MARKUP})
    laden = f"/post?{urlencode({'id': f'{SITE}|4'})}"
    starts = ["/search?q=quenzy", f"/search?{typed}", f"/graph?{typed}", f"/?{typed}", laden]
    shown = 0
    for response in walk(client, *starts):
        assert "hush-" not in response.text
        assert os.environ["SENTINEL_STORE"] not in response.text
        if response.mimetype != "text/html":
            continue
        page = LexborHTMLParser(response.text)
        shown += MARKUP in page.body.text()
        assert not page.css("script:not([src^='/static/']), [onerror]")
        # The report stands alone, as a file.
        assert response.request.path == "/report" or not page.css("style, [style]")
        assert not page.css("[src]:not([src^='/static/'])")
        for link in page.css("a:not([href^='/'], [href^='#'])"):
            assert link.attrs["href"].startswith(("http://", "https://"))
            assert link.attrs["rel"] == "noreferrer noopener"
    assert shown > 10


def test_an_empty_store_says_what_to_do_next(any_store, console):
    client = console().test_client()
    for path in [*SECTIONS, "/topics/fraud/suggestions", "/topics/fraud/curve"]:
        assert texts(client.get(path), ".empty p") or path == "/topics"


@pytest.mark.parametrize("address", ["/?topic=gamblin", "/search?q=x&topic=gamblin"])
def test_a_mistyped_filter_is_named(console, address):
    [page] = texts(console().test_client().get(address), "main")
    assert "There is no topic or work 'gamblin'" in page


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/?state=new", 400, "none of open"),
        ("/search?q=x&since=soon", 400, "not a date"),
        ("/post?id=gone", 404, "no such post"),
        ("/campaigns/c-0000", 404, "no such campaign"),
        ("/topics/gone", 400, "no topic 'gone'"),
        (f"/topics/drugs?version={10**30}", 400, "has no version"),
        ("/static/app.py", 404, "not found"),
    ],
)
def test_bad_addresses_name_the_cause(console, address, status, cause):
    response = console().test_client().get(address)
    assert response.status_code == status
    assert cause in texts(response, "[role=alert]")[0]


def test_the_queue_is_ranked_grouped_and_judged_within_its_view(any_store, console):
    world.fill(any_store)
    client = console().test_client()
    entries = data(client, "/")["campaigns"]["rows"]
    assert [entry["size"] for entry in entries] == [3, 1, 1, 1]
    page = client.get("/")
    assert texts(page, ".lead .term") == ["zorblat", "quenzy", "盗版"]
    assert texts(page, ".lead .fact") == ["$15"]
    address = f"/review/{entries[0]['campaign']}"
    form = {"action": "confirmed", "note": "one\r\ntwo"}
    assert client.post(f"{address}?site={SITE}", data=form).status_code == 303
    assert data(client, "/counts") == {"open": 4, "filtered": 0, "confirmed": 2, "rejected": 0}
    client.post(address, data={"action": "note", "note": "three"})
    assert texts(client.get("/"), ".thread .text") == ["one\ntwo", "three"]
    assert client.post(f"{address}?format=json", data={"action": "undo"}).json["changed"] == 2
    assert client.post(address, data={"action": "erase"}).status_code == 400


def test_what_was_found_since_the_last_visit_is_marked_and_can_be_listed(store, console):
    client = console().test_client()
    flag(store, make_post(1))
    assert not texts(client.get("/"), ".badge.new")
    store.update(Attendance, {}, {"latest": utc_now() - timedelta(hours=2)})
    flag(store, make_post(2), found_at=utc_now())
    page = client.get("/")
    since = LexborHTMLParser(page.text).css_first("[name=found_after]").attrs["value"]
    assert texts(page, ".badge.new") == ["new"]
    assert data(client, "/counts", found_after=since)["open"] == 1


def test_a_term_is_shown_in_the_posts_own_words(store, client):
    Ingest(store, ["wares"]).save([world.post(9, "ＺＯＲＢＬＡＴ 盜版")])
    page = client.get(f"/post?id={SITE}|9")
    assert texts(page, ".chips .chip > bdi") == ["盜版", "ＺＯＲＢＬＡＴ"]


def test_lists_are_paged(store, console):
    flag(store, *map(make_post, range(60)))
    client = console().test_client()
    first = data(client, "/", skip=-5)["campaigns"]
    second = data(client, "/", skip=first["next"])["campaigns"]
    assert len({entry["campaign"] for entry in first["rows"] + second["rows"]}) == 60
    assert (second["previous"], second["next"]) == ("", None)
    assert not data(client, "/", skip=10**30)["campaigns"]["rows"]


def test_a_post_shows_its_thread_its_edits_and_where_its_contacts_are(any_store, console):
    world.fill(any_store)
    client = console().test_client()
    advert = data(client, "/post", id=f"{SITE}|1")
    assert [post["id"][-1] for post in advert["thread"]["rows"]] == list("1247")
    [contact] = [one for one in advert["contacts"] if one["contact"].startswith("qq")]
    assert {other["site"] for other in contact["others"]} == {SITE, "other.example"}
    assert data(client, "/contact", id="qq:12345678")["count"] == 3
    edited = client.get("/post", query_string={"id": f"{SITE}|7"})
    assert texts(edited, "mark.removed") == ["Monday"]
    assert texts(edited, "mark.added") == ["Friday", MARKUP]


def test_a_posts_history_shows_an_edited_title_and_its_files_stay_text(store, client):
    reading = Reading(text="Cheap zorblat", codes=["https://qr.example/"])
    picture = Media(key="1", url="http://pictures.example/1.png", kind="image", name="1.png")
    post = world.post(9, "Hello", title="A walk", media=[replace(picture, reading=reading)])
    for title in ("A walk", "A sale"):
        Ingest(store, ["wares"]).save([replace(post, title=title)])
    page = client.get("/post", query_string={"id": post.id})
    assert (texts(page, "mark.removed"), texts(page, "mark.added")) == (["walk"], ["sale"])
    assert picture.url in page.text and "https://qr.example/" in texts(page, "code")
    assert not texts(page, "main img, [href*='pictures.example'], [href^='https://qr']")


def test_more_like_this_says_what_it_needs(store, client):
    assert "[semantic]" in texts(client.get(f"/post/like?id={SITE}|1"), "[role=alert]")[0]
    task = client.post("/encode").location
    perform(store, task.rpartition("/")[2], board.claim(store).attempt)
    assert "[semantic]" in texts(client.get(task), "[role=alert]")[0]


def test_a_long_thread_opens_around_the_post(store, console):
    store.put([world.post(number, "plain") for number in range(60)])
    thread = data(console().test_client(), "/post", id=f"{SITE}|40")["thread"]
    assert thread["rows"][5]["id"] == f"{SITE}|40"


def test_an_edited_post_is_highlighted_as_it_was_when_it_matched(store, client):
    Ingest(store, ["wares"]).save([replace(store.get(Post, f"{SITE}|5"), text="Nothing here")])
    [finding] = store.find(Finding, {"post": f"{SITE}|5"})
    assert finding.campaign in client.get("/").text
    page = client.get(f"/campaigns/{finding.campaign}")
    assert texts(page, ".lead .term") == ["盗版"]
    assert "edited since" in texts(page, ".notice")[0]


def test_a_post_shows_the_signature_that_it_had_and_says_what_was_cut(store, client):
    post = world.post(9, "Hello", signature="zorblat, QQ 87654321", truncated=["hidden_text"])
    for signature in (post.signature, None):
        Ingest(store, ["wares"]).save([replace(post, signature=signature)])
    page = client.get("/post", query_string={"id": post.id})
    cut, edited = texts(page, ".notice")
    assert "only in part: hidden text" in cut and "signature that matched" in edited
    assert post.signature in texts(page, ".lead")
    assert texts(page, ".meta .chip") == ["qq:87654321"]


def test_a_mistyped_work_is_no_empty_list(client):
    for path in ("/copies", "/copies/takedown.csv"):
        response = client.get(path, query_string={"work": "keper"})
        assert response.status_code == 404 and "No such work" in response.text


def test_a_site_is_added_charted_and_paused(any_store, console, tmp_path):
    world.fill(any_store)
    any_store.put([world.post(8, "undated", posted_at=None)])
    client = console().test_client()
    site = data(client, "/site", id=SITE)
    assert (site["step"], site["status"]["health"], site["open_findings"]) == ("day", "outage", 5)
    posts = [period["posts"] for period in site["activity"]]
    assert (sum(posts[:-1]), posts[-1]) == (6, 1)
    assert sum(period["findings"] for period in site["activity"][:-1]) == 5
    client.post(f"/site/watch?id={SITE}", data={"pause": ""})
    assert any_store.get(Site, SITE).watch == "paused"
    # The form cannot make the server read its files.
    form = {"url": "http://new.example/f/", "budget": "100", "cookies": tmp_path / "missing"}
    assert "new.example/f" in texts(client.post("/sites", data=form, follow_redirects=True), "h1")
    assert any_store.get(Site, "new.example/f").options.budget == 100
    refused = client.post("/sites", data={"url": "ftp://new.example"})
    assert "not a web address" in texts(refused, "[role=alert]")[0]
    assert 'value="ftp://new.example"' in refused.text


def test_a_candidate_is_watched_in_a_click_or_dismissed(store, client):
    client.post("/similar?id=twin.example", data={"kind": "site"})
    assert store.get(Site, "twin.example").kind == "site"
    assert data(client, "/similar")["candidates"]["rows"][0]["watched"]
    client.post("/similar?id=twin.example", data={"dismiss": ""})
    assert not data(client, "/similar")["candidates"]["rows"]


def test_a_topic_is_tried_without_saving_and_saved_without_losing_edits(store, client):
    source = TOPIC.replace("zorblat", "meeting").replace('"盗版" = 5\n', "")

    def submit(action, source=source, **form):
        form = {"action": action, "source": source.replace("\n", "\r\n"), "version": 1, **form}
        return client.post("/topics/wares", data=form)

    assert texts(submit("text", text="A meeting"), "#trial .term") == ["meeting"]
    broken = submit("save", "threshold = [")
    assert "cannot be read" in texts(broken, "[role=alert]")[0]
    assert texts(broken, ".source") == ["threshold = ["]
    assert load_topic(store, "wares").version == 1
    assert submit("save").status_code == 303
    assert submit("save", TOPIC).status_code == 409
    assert data(client, "/topics/wares")["source"] == source
    assert data(client, "/topics/wares", version=1)["source"] == TOPIC


def test_a_new_topic_never_replaces_another(store, console):
    client = console().test_client()
    form = {"terms": "假药\r\n\r\nfake pills"}
    assert client.post("/topics", data=form | {"name": "fraud"}).status_code == 400
    response = client.post("/topics", data=form | {"name": "药品"}, follow_redirects=True)
    client.post("/topics/药品", data={"action": "save", "source": texts(response, ".source")[0]})
    assert list(load_topic(store, "药品").terms) == ["假药", "fake pills"]


def test_verdicts_yield_suggestions_and_a_curve(store, client):
    posts = [world.post(20 + n, f"quenzy flimsork {filler(n)}") for n in range(6)]
    posts += [world.post(40 + n, f"ordinary talk {filler(-n - 1)}") for n in range(30)]
    for finding in Ingest(store, ["wares"]).save(posts):
        client.post(f"/review/{finding.key}", data={"action": "confirmed"})
    store.update(Finding, {"post": f"{SITE}|5"}, {"verdict": "rejected"})
    assert "flimsork" in texts(client.get("/topics/wares/suggestions"), "td bdi")
    client.post("/topics/wares/suggestions", data={"term": ["flimsork"]})
    assert "flimsork" in load_topic(store, "wares").terms
    assert data(client, "/topics/wares/curve")["in_use"]["precision"] == pytest.approx(6 / 7, 0.01)
    assert texts(client.get("/topics/wares/curve"), "circle.in-use")


def test_search_highlights_and_filters(client):
    assert texts(client.get("/search?q=光盘"), ".snippet mark") == ["光盘"]
    hits = data(client, "/search", q="zorblat", site="other.example")["hits"]["rows"]
    assert [hit["post"]["id"] for hit in hits] == ["other.example|3"]


def test_the_graph_groups_links_by_host_and_path(any_store, console):
    world.fill(any_store)
    client = console().test_client()

    def sides(focus):
        links = data(client, "/graph", of=focus)["links"]
        return [
            {row["host"]: row["links"] for row in links[side]["rows"]} for side in ("in", "out")
        ]

    expected = [{"other.example": 1}, {"shop.example": 2, "laden.example": 1}]
    assert sides(SITE) == sides("forum.example") == expected
    assert sides(f"http://{SITE}/t/1#p1") == [{"other.example": 1}, {"shop.example": 2}]
    assert sides("shop.example") == [{SITE: 2}, {}]
    assert texts(client.get(f"/graph?of={SITE}"), ".out .leaf text")[:2] == ["/discs", "/films"]


def test_copies_stand_side_by_side_and_leave_the_takedown_list_when_removed(store, client):
    def takedown():
        text = client.get("/copies/takedown.csv").data.decode("utf-8-sig")
        return [row["state"] for row in csv.DictReader(io.StringIO(text))]

    page = client.get("/copies")
    work, post = texts(page, ".sides td")
    assert work.replace("brass", "copper") == post != work
    assert texts(page, "#detail .live") == takedown() == ["live"]
    store.update(Post, {"id": f"{SITE}|6"}, {"deleted_at": NOW})
    assert texts(client.get("/copies"), "#detail .removed") == ["removed"]
    assert takedown() == []


def test_on_mongodb_no_page_scans_a_collection(mongo_uri, monkeypatch, console):
    from pymongo import MongoClient

    monkeypatch.setenv("SENTINEL_STORE", mongo_uri)
    with open_store(mongo_uri) as store:
        world.fill(store)
        # Bystanders, which a query that fits its index never reads.
        crowd = [make_post(number, site="crowd.example") for number in range(300)]
        flag(store, *crowd, alert=False, topic="crowd", score=0.1)
        store.update(Finding, {"topic": "crowd"}, {"verdict": "rejected"})
    client = console().test_client()
    pages = [f"/?site={SITE}", "/?topic=wares", f"/post?id={SITE}|1", f"/site?id={SITE}"]
    pages += [f"/graph?of={SITE}", f"/graph?of=http://{SITE}/t/1", "/contact?id=qq:12345678"]
    pages += ["/search?q=zorblat", "/topics/wares", "/?state=confirmed", *SECTIONS]
    with MongoClient(mongo_uri) as mongo:
        database = mongo.get_default_database()
        database.create_collection("system.profile", capped=True, size=20_000_000)
        database.command("profile", 2)
        assert {client.get(address).status_code for address in pages} == {200}
        database.command("profile", 0)
        queries = list(database["system.profile"].find({"planSummary": {"$exists": True}}))
    assert len(queries) > 100
    # These are listed whole, and are as small as the operator's own lists.
    listed = {"topics", "sites", "works"}
    scans = [
        f"{query['planSummary']} for {query['command']}"
        for query in queries
        if query["ns"].partition(".")[2] not in listed
        and ("COLLSCAN" in query["planSummary"] or query["docsExamined"] > 100)
    ]
    assert not scans, "\n".join(scans)


def test_templates_and_static_files_load_from_a_zipped_package(tmp_path):
    egg = tmp_path / "sentinel.egg"
    with ZipFile(egg, "w") as archive:
        for folder, parent in (("sentinel", ""), ("data", "sentinel")):
            for path in (ROOT / folder).rglob("*.*"):
                if path.suffix != ".pyc":
                    archive.write(path, Path(parent, path.relative_to(ROOT)))
    script = f"""
import sys; sys.path.insert(0, {str(egg)!r})
from sentinel.console import Guard, Stores, app
client = app.create_app(Stores("zipped.db"), Guard(), "secret").test_client()
client.get("/?token=secret")
print(app.__file__, client.get("/").text, client.get("/static/base.css").text)
"""
    output = run(sys.executable, "-c", script, cwd=tmp_path).stdout
    assert output.startswith(str(egg))
    assert "No findings yet" in output
    assert "color-scheme" in output


def test_odd_values_in_any_field_break_no_route(store, client):
    names = """id q skip order seen action name to version theirs restore threshold source like url
        as of draft since found_after label role password from text newest step term weight"""
    for rule in client.application.url_map.iter_rules():
        path = re.sub("<.*?>", "wares", rule.rule)
        for value in ("", "-1", "9" * 30, "nan", "\0'\"<"):
            fields = dict.fromkeys(names.split(), value)
            method = "POST" if "POST" in rule.methods else "GET"
            answer = client.open(path, method=method, query_string=fields, data=fields)
            assert answer.status_code < 500, (rule, value)
