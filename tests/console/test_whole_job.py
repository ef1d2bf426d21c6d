"""From an empty store to evidence, in Chromium, with real tasks in the background."""

import csv
import io
import os
from random import Random
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from sentinel.model.findings import Finding
from sentinel.model.sites import Site
from sentinel.model.tasks import Task
from sentinel.services.ingest.steps import Ingest
from sentinel.services.tasks import board
from sentinel.services.tasks.kinds import perform
from sentinel.services.topics.catalog import load_topic, save_topic, topic_curve, topic_names
from tests.console import world
from tests.console.browsing import expect_count
from tests.console.world import SITE, TOPIC
from tests.support.findings import filler
from tests.support.forums import PRESETS, Forum
from tests.support.processes import wait_until
from tests.support.works import WORKS


def work(store):
    """Carry out the task that the page has just asked for."""
    wait_until(lambda: store.count(Task, {"state": "waiting"}))
    task = board.claim(store)
    perform(store, task.id, task.attempt)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def upload(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode(encoding)}


def test_a_newcomer_makes_tries_applies_and_renames_a_topic(team):
    store, page = team.store, team.owner()
    page.goto("/")
    follow(page, "Give a forum's address")
    page.get_by_text("Import posts from a file").click()
    rows = "text\nfake diploma for sale only $50\n出售假文凭，价格便宜\nI lost my diploma\n"
    page.set_input_files("[action='/import'] [name=file]", upload("dump.csv", rows))
    press(page, "Import")
    work(store)
    expect(page.locator("#task")).to_contain_text("Review the findings")
    page.goto("/topics")
    page.fill("[name=name]", "papers")
    page.fill("[name=terms]", "fake diploma, forged certificate")
    press(page, "Make a draft")
    page.fill("[name=more]", "假文凭，假证")
    page.uncheck("[name=meaning]")
    press(page, "Try on stored posts")
    work(store)
    expect(page.locator("#trial h2").first).to_have_text("2 posts newly flagged")
    assert "papers" not in topic_names(store)
    press(page, "Save")
    press(page, "Apply version 1")
    work(store)
    follow(page, "Review them")
    expect_count(page, "open", 2)
    page.wait_for_load_state()
    page.keyboard.type("cx")
    expect_count(page, "open", 0)
    page.goto("/topics/papers")
    page.get_by_label("The weight of fake diploma").fill("heavy")
    press(page, "Save")
    expect(page.locator("[role=alert]")).to_contain_text("'fake diploma' must be a number")
    page.get_by_label("The weight of fake diploma").fill("3")
    press(page, "Save")
    follow(page, "Versions and name")
    expect(page.locator(".changes .added")).to_contain_text('"fake diploma" = 3')
    press(page, "Restore version 1")
    page.fill("input[name=to]", "documents")
    press(page, "Rename")
    work(store)
    assert load_topic(store, "documents").terms["fake diploma"] == 1
    assert store.count(Finding, {"topic": "documents", "verdict": {"$ne": None}}) == 2
    follow(page, "documents")
    follow(page, "Versions and name")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete the topic")
    work(store)
    assert not {"papers", "documents"} & set(topic_names(store))


def test_a_topic_is_learnt_from_examples_and_keeps_its_curve(team):
    store, page, random = team.store, team.owner(), Random(1)
    prose = [Forum().language.paragraph(random) for _ in range(30)]
    page.goto("/topics")
    page.fill("[name=name]", "gadgets")
    page.check("[value=examples]")
    page.fill("[name=positives]", "\n".join(f"buy flimsork cheap {filler(n)}" for n in range(12)))
    table = "text,label\n" + "".join(f'"{text}",0\n' for text in prose)
    page.set_input_files("[name=examples]", upload("harmless.csv", table))
    press(page, "Make a draft")
    work(store)
    follow(page, "Try it and save it")
    page.fill("[name=text]", "Buy flimsork cheap")
    press(page, "Try on this text")
    expect(page.locator("#trial .badge")).to_have_text("flagged")
    press(page, "Save")
    follow(page, "Precision and recall")
    learnt, curve = load_topic(store, "gadgets"), topic_curve(store, "gadgets")
    press(page, "Use")
    expect(page.locator(".head")).to_contain_text("Version 2")
    assert load_topic(store, "gadgets").threshold != learnt.threshold
    assert topic_curve(store, "gadgets") == curve != []
    follow(page, "Learn")
    press(page, "Learn")
    work(store)
    expect(page.locator("#task")).to_contain_text("Learnt from 12 positive")


def test_an_edit_that_comes_back_from_the_history_meets_the_conflict(team):
    store = team.store
    save_topic(store, "wares", TOPIC)
    page = team.member("a", "/topics/wares?view=file")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click(".source")
    page.fill(".source", TOPIC + '"mine" = 2\n')
    follow(page, "Sites")
    page.wait_for_url("**/sites")
    save_topic(store, "wares", TOPIC + '"theirs" = 3\n')
    page.go_back()
    expect(page.locator(".source")).to_have_value(TOPIC + '"mine" = 2\n')
    press(page, "Save")
    expect(page.locator(".changes .added")).to_contain_text('"theirs" = 3')
    page.click(".source")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="Sites").click(no_wait_after=True)
    press(page, "Merge it with my draft")
    press(page, "Save")
    expect(page.locator(".head")).to_contain_text("Version 3")
    assert {"mine", "theirs"} <= load_topic(store, "wares").terms.keys()


@pytest.fixture
def quick_crawls(tmp_path, monkeypatch):
    settings = "from sentinel.settings import *\nDOWNLOAD_DELAY = AUTOTHROTTLE_ENABLED = 0"
    (tmp_path / "fast.py").write_text(settings)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "fast")


@pytest.mark.usefixtures("quick_crawls")
def test_sites_are_inspected_listed_corrected_and_removed(team, serve):
    store, forum = team.store, Forum(PRESETS["explicit"], threads=12)
    server, page = serve(forum), team.member("a", "/sites")
    page.fill("[name=url]", server.url())
    press(page, "Look at it first")
    work(store)
    expect(page.locator("#examples .text").first).not_to_be_empty()
    assert not store.count(Site)
    press(page, "Watch it")
    page.fill("[name=sweep]", "soon")
    press(page, "Save")
    expect(page.locator("[role=alert]")).to_contain_text("not a duration")
    page.fill("[name=sweep]", "2w")
    page.fill("[name=timezone]", "Asia/Tokyo")
    press(page, "Save")
    expect(page.locator(".thread .text").first).to_have_text("sweep = 14d timezone = Asia/Tokyo")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove")
    expect(page.locator(".thread .badge").first).to_have_text("removed")
    page.goto("/sites")
    page.get_by_text("Add a list of sites").click()
    page.fill("[name=addresses]", "one.example\nhxxp://two[.]example/bbs/")
    page.set_input_files(
        "[action$=list] [name=file]", upload("网址.csv", "网址,kind\n3.example,网站")
    )
    press(page, "Watch them all")
    expect(page.locator("[role=status] li")).to_have_count(3)
    assert store.count_by(Site, "kind", {"watch": "on"}) == {"forum": 2, "site": 1}


def test_works_are_registered_and_findings_and_evidence_downloaded(team):
    store = team.store
    world.fill(store)
    Ingest(store, ["wares"]).save([world.post(9, WORKS["zh"], "4")])
    page = team.member("a", "/works")
    page.set_input_files("[name=file]", upload("小说.txt", WORKS["zh"], "gb18030"))
    press(page, "Register")
    work(store)
    follow(page, "小说: 1 copy")
    expect(page.locator(".sides")).to_be_visible()
    files = {}
    for kind in ("CSV", "Evidence"):
        page.goto(f"/?topic=wares&site={SITE}")
        press(page, kind)
        work(store)
        with page.expect_download() as download:
            follow(page, "Download")
        files[kind] = download.value.path().read_bytes()
    rows = list(csv.DictReader(io.StringIO(files["CSV"].decode("utf-8-sig"))))
    assert sorted(row["post"][-1] for row in rows) == list("1245")
    names = {name.rpartition("/")[2] for name in ZipFile(io.BytesIO(files["Evidence"])).namelist()}
    assert {"evidence.warc.gz", "report.html", "SHA256SUMS"} <= names
