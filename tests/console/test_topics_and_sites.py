from collections import Counter

from sentinel.model.findings import Finding
from sentinel.model.sites import Site
from sentinel.services.ingest.steps import Ingest
from sentinel.services.topics.catalog import load_topic, save_topic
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
    trial = client.post("/topics/wares?format=json", data=form).json["trial"]
    assert "1 confirmed finding would stay" in client.post("/topics/wares", data=form).text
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
    client.post("/topics", data=form | {"replace": ""})
    assert list(load_topic(store, "fraud").terms) == ["fake diploma", "假文凭", "假证"]


def test_a_watched_site_is_changed_only_by_its_own_button(store, client):
    before, form = store.find(Site), {"url": f"{SITE}/indx.php", "kind": "site"}
    page = client.post("/sites", data=form).text
    assert "Already watched" in page and 'name="force"' in page
    assert store.find(Site) == before
    client.post("/sites", data=form | {"force": ""})
    assert store.get(Site, SITE).kind == "site"
