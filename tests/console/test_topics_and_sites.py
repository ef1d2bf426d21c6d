from collections import Counter
from datetime import timedelta
from io import BytesIO

from selectolax.lexbor import LexborHTMLParser
from werkzeug.datastructures import MultiDict

from sentinel.model.findings import Finding
from sentinel.model.record import utc_now
from sentinel.model.similar import SimilarPage, SimilarSite
from sentinel.model.sites import Site
from sentinel.services.ingest.steps import Ingest
from sentinel.services.tasks import board
from sentinel.services.tasks.kinds import perform
from sentinel.services.topics.catalog import load_topic, save_topic
from sentinel.services.web.similar import save_candidates
from sentinel.strategy.best_first import site_of
from tests.console.world import SITE, TOPIC, post
from tests.support.commands import rows
from tests.support.findings import filler


def test_a_trial_gives_what_a_dry_run_gives(store, console):
    save_topic(store, "wares", TOPIC)
    texts = ["zorblat", "flimsork", *["hello"] * 700] * 4
    Ingest(store, ["wares"]).save([post(n, f"{text} {n}") for n, text in enumerate(texts)])
    store.update(Finding, {"post": f"{SITE}|0"}, {"verdict": "confirmed"})
    source = TOPIC.replace("zorblat", "flimsork")
    client, form = console().test_client(), {"action": "posts", "source": source}
    task = client.post("/topics/wares?format=json", data=form).json["task"]["id"]
    perform(store, task, board.claim(store).attempt)
    trial = client.get(f"/tasks/{task}?format=json").json["task"]["result"]
    assert "1 confirmed finding would stay" in client.get(f"/tasks/{task}").text
    assert (store.count(Finding), trial["posts"]) == (4, len(texts))
    save_topic(store, "wares", source)
    dry_run = Counter(row["change"] for row in rows("rescore", "wares", "--dry-run"))
    assert {kind: trial[kind]["count"] for kind in dry_run} == dry_run == {"gained": 4, "lost": 3}


def test_the_curve_counts_every_finding_of_a_campaign(store, console):
    save_topic(store, "wares", TOPIC)
    texts = [f"zorblat {filler(n)}" for n in range(6)] + [f"zorblat {filler(-1)}"] * 20
    for found in Ingest(store, ["wares"]).save([post(n, text) for n, text in enumerate(texts)]):
        verdict = "confirmed" if int(found.post.partition("|")[2]) < 6 else "rejected"
        store.update(Finding, {"id": found.id}, {"verdict": verdict})
    page = console().test_client().get("/topics/wares/curve").text
    assert "23%" in page and "On 6 confirmed and 20 rejected findings" in page


def test_a_word_list_replaces_a_shipped_topic_only_by_its_own_button(store, console):
    client, form = console().test_client(), {"name": "fraud", "terms": "fake diploma, 假文凭，假证"}
    assert 'name="replace"' in client.post("/topics", data=form).text
    assert load_topic(store, "fraud").rules
    draft = client.post("/topics?format=json", data=form | {"replace": ""}).json
    assert load_topic(store, "fraud").rules
    client.post("/topics/fraud", data={"action": "save", "source": draft["source"]})
    assert list(load_topic(store, "fraud").terms) == ["fake diploma", "假文凭", "假证"]


def test_a_watched_site_is_changed_only_by_its_own_button(store, client):
    before, form = store.find(Site), {"url": f"{SITE}/indx.php", "kind": "site"}
    page = client.post("/sites", data=form).text
    assert "Already watched" in page and 'name="force"' in page
    assert store.find(Site) == before
    client.post("/sites", data=form | {"force": ""})
    assert store.get(Site, SITE).kind == "site"


def test_two_people_change_a_sites_options_without_overwriting(store, client):
    address = f"/site?id={SITE}"
    client.post(address, data={"budget": "100", "sweep": ""})
    assert client.post(address, data={"budget": "", "sweep": "1w"}).status_code == 303
    refused = client.post(address, data={"budget": "200"})
    assert refused.status_code == 409 and 'value="200"' in refused.text
    options = store.get(Site, SITE).options
    assert (options.budget, options.sweep) == (100, timedelta(weeks=1))


def test_a_list_of_sites_cannot_name_the_servers_files(store, console):
    table = b"url,cookies\nhttp://one.example/,\nhttp://two.example/,jar.txt\n"
    answer = (
        console().test_client().post("/sites/list", data={"file": (BytesIO(table), "../a.csv")})
    )
    assert ">.._a.csv, line 3: only `sentinel site add` sets cookies" in answer.text
    assert not store.count(Site)


def test_candidates_are_watched_at_their_folder_and_stay_dismissed(any_store, console):
    def candidate(*urls):
        scores = dict.fromkeys(["score", "link_score", "term_score"], 0.5)
        return SimilarSite(
            id=site_of(urls[0]),
            url="/".join(urls[0].split("/")[:3]) + "/",
            score=0.5,
            pages=[SimilarPage(url=url, title=None, **scores) for url in urls],
            like=["http://www.example.com/a"],
            found_at=utc_now(),
        )

    found = [
        candidate("http://bbs.example.org/forum/view.php?t=1", "http://www.example.org/about"),
        candidate("http://example.net/t/1", "http://example.net/t/2"),
        candidate("http://blog.example.com/b"),
    ]
    save_candidates(any_store, found)
    client = console().test_client()

    def starts():
        return {r["start"] for r in client.get("/similar?format=json").json["candidates"]["rows"]}

    assert starts() == {"http://bbs.example.org/forum/", "http://example.net/"}
    client.post("/similar?id=example.net", data={"dismiss": ""})
    client.post("/similar?id=example.org", data={"kind": "forum"})
    save_candidates(any_store, found)
    assert starts() == {"http://bbs.example.org/forum/"}
    assert any_store.get(Site, "bbs.example.org/forum").watch == "on"


def test_old_posts_fit_the_chart(store, client):
    store.put([post(9, "Long ago", posted_at=utc_now() - timedelta(days=15 * 365))])
    site = client.get(f"/site?id={SITE}&format=json").json
    assert (site["step"], sum(period["posts"] for period in site["activity"])) == ("year", 7)


def test_a_shipped_topic_survives_its_form_and_is_restored(store, console):
    client, shipped = console().test_client(), load_topic(store, "gambling")
    fields = LexborHTMLParser(client.get("/topics/gambling").text).css("#editor [name]")
    form = MultiDict(
        (field.attrs["name"], field.text() if field.tag == "textarea" else field.attrs.get("value"))
        for field in fields
        if field.tag != "button"
    )
    form["action"], form["meaning"], form["more"] = "save", "on", "zorblat"
    assert client.post("/topics/gambling", data=form).status_code == 303
    saved = load_topic(store, "gambling")
    assert saved.terms == shipped.terms | {"zorblat": shipped.threshold / 2}
    assert (saved.synonyms, saved.rules) == (shipped.synonyms, shipped.rules)
    assert "As shipped" in client.get("/topics/gambling/versions").text
    stale = {"restore": 0, "version": shipped.version}
    assert client.post("/topics/gambling/versions", data=stale).status_code == 409
    client.post("/topics/gambling/versions", data=stale | {"version": saved.version})
    assert load_topic(store, "gambling").terms == shipped.terms


def test_a_topic_is_drafted_from_a_description_and_tried_with_its_translations(store, console):
    client = console().test_client()
    form = {"name": "papers", "from": "description", "description": "Sales of forged passports."}
    task = client.post("/topics", data=form).location.rpartition("/")[2]
    perform(store, task, board.claim(store).attempt)
    assert "passport" in client.get(f"/topics/papers?draft={task}&format=json").json["source"]
    form = {"action": "text", "source": "[terms]\npassport = 1", "text": "出售护照，价格便宜"}
    tried = client.post("/topics/papers?format=json", data=form).json["assessed"]["assessment"]
    assert [hit["term"] for hit in tried["terms"]] == ["passport"]
