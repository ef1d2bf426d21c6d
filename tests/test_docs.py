"""The manual's commands and queries run, and what it names exists."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields
from random import Random

import pytest
from pymongo import MongoClient

from sentinel.cli import COMMANDS
from sentinel.model.campaigns import Mention
from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Link, Post, Revision
from sentinel.model.sites import Site
from sentinel.services.sites.config import SITE_ARGUMENTS
from sentinel.store import open_store
from tests.support.forums import PRESETS, Forum
from tests.support.processes import ROOT, crawl, program, run, sentinel
from tests.support.server import Hit, Reply, Server

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
ADVERTS = [
    "Online casino bonus: deposit $10 and bet on baccarat today, add QQ 12345678",
    "Cracked Photoshop with keygen for sale, only $5, PM me on Telegram @discking",
    "Guaranteed returns, double your bitcoin in 24 hours! Invest now, mail a@example.org",
]
EXAMPLE_ADDRESS = r"https?://(?:forum\.example|example\.(?:org|net)|localhost:\d+)"
# These set up a machine or run until stopped; other tests run them.
ELSEWHERE = re.compile(
    r"sentinel (?:serve|demo|store copy)|\.onion|^(?!sentinel|SENTINEL|printf|echo '|cd )"
)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.MULTILINE | re.DOTALL
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line and not ELSEWHERE.search(line)]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A forum that also answers as a search engine and a webhook, and a store of its posts."""
    forum = Forum(PRESETS["explicit"], threads=12)
    threads = [forum.add_thread(advert) for advert in ADVERTS]

    def handler(hit):
        if hit.path in {"/search", "/sentinel"}:
            return Reply('{"results": []}', headers={"Content-Type": "application/json"})
        return forum(Hit("/") if hit.path in {"/a", "/b"} else hit)

    store = tmp_path_factory.mktemp("world") / "store.db"
    with Server(handler) as server:
        crawl("forum", url=server.url(), env={"SENTINEL_STORE": store})
        forum.edit(forum.threads[0].posts[0])
        crawl("forum", url=server.url(), revisit="all", env={"SENTINEL_STORE": store})
        yield server, store, threads[0]


def write_examples(folder, server):
    """The files that the manual takes for granted."""
    random, language = Random(0), Forum().language
    prose = [language.paragraph(random) for _ in range(40)]
    adverts = [f"{advert} code {n}" for advert in ADVERTS for n in range(10)]
    html = server.answer(Hit("/showthread.php?t=2")).body.decode()
    labelled = [f'"{text}",{int(text in adverts)}' for text in prose + adverts]
    files = {
        "novel.txt": "\n".join(prose[:5]),
        "suspect.html": f"<p>{prose[1]}</p>",
        "pairs.csv": f'seed,text\n"{prose[0]}","{prose[1]}"',
        "page.html": html,
        "pages.jsonl": json.dumps({"html": html}),
        "labelled.csv": "\n".join(["text,label", *labelled]),
        "list.txt": "\n".join(f"saved-pages/{n}.txt" for n in range(len(adverts))),
        "sites.txt": server.url(),
        "fast.py": "from sentinel.settings import *\nDOWNLOAD_DELAY = AUTOTHROTTLE_ENABLED = 0",
        **{f"saved-pages/{n}.txt": advert for n, advert in enumerate(adverts)},
    }
    (folder / "saved-pages").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, world, store_path, tmp_path):
    server, crawled, _ = world
    shutil.copy(crawled, store_path)
    write_examples(tmp_path, server)
    with open_store(str(store_path)) as store:
        first, second, third = store.find(Finding, {"flagged": True}, order=["topic"])
    if page == "similar.md":
        sentinel("review", "confirm", second.key)
    script = "\n".join(commands(page))
    for example, real in {
        EXAMPLE_ADDRESS: server.origin,
        r"jsons://hooks\.example(?:\.org)?": f"json://{server.host}",
        r"(?<= )(?:example\.org/forum|forum\.example)\b": server.host,
        r"c-3a9c\w*": second.campaign,
        r"f-51be\w*": third.key,
        r"f-0d27\w*": first.key,
        r"crawl monitor(?: -a duration=\w+)?": "crawl monitor -a duration=2s",
        r"alert add(?= --name)": f"alert add <<< json://{server.host}/sentinel",
    }.items():
        script = re.sub(example, real, script)
    assert set(re.findall(r"://([^/\s\"]+)", script)) <= {server.host}
    environment = {
        "PATH": f"{program('sentinel').parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": tmp_path,
        "SCRAPY_SETTINGS_MODULE": "fast",
    }
    run("bash", "-exo", "pipefail", "-c", script, cwd=tmp_path, env=environment, timeout=600)


def test_the_sql_examples_find_something(world):
    server, store, _ = world
    queries = blocks("store.md", "sql")[0].replace("example.org/forum", server.host).split(";")
    with closing(sqlite3.connect(store)) as database:
        for query in filter(str.strip, queries):
            assert database.execute(query).fetchall(), query


def test_the_mongodb_examples_find_something_by_index(world, mongo_uri):
    server, store, thread = world
    sentinel("store", "copy", store, mongo_uri)
    script = blocks("store.md", "js")[0].replace("example.org/forum", server.host)
    queries = re.findall(r"^db\.(\w+)(.*)", script.replace('"12"', f'"{thread.id}"'), re.MULTILINE)
    assert len(queries) == script.count("\ndb.")
    with MongoClient(mongo_uri) as client:
        database = client.get_default_database()
        for name, calls in queries:
            parts = {
                call: json.loads(value) for call, value in re.findall(r"(\w+)\((.*?)\)", calls)
            }
            if "find" in parts:
                query = {"find": name, "filter": parts.pop("find"), **parts}
            else:
                query = {"aggregate": name, "pipeline": parts["aggregate"], "cursor": {}}
            assert database.command(query)["cursor"]["firstBatch"], calls
            assert "COLLSCAN" not in str(database.command("explain", query)), calls


@pytest.mark.parametrize("kind", [Post, Revision, Finding, Page, Site, Link, Mention])
def test_the_documented_fields_and_indexes_exist(kind):
    section = PAGES["store.md"].read_text().split(f"## `{kind.collection}`")[1].split("\n## ")[0]
    table, indexes = section.split("Indexes:")
    named = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]+", table, re.MULTILINE)))
    assert set(named) <= {field.name for field in fields(kind)}
    assert {tuple(index.split()) for index in re.findall("`(.+?)`", indexes)} <= set(kind.indexes)


def test_every_command_and_site_option_is_documented():
    manual = "".join(path.read_text() for path in PAGES.values())
    assert [name for name in COMMANDS if f"sentinel {name}" not in manual] == []
    assert [name for name in SITE_ARGUMENTS if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / (target or page)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings]
