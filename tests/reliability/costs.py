"""What a crawl costs a MongoDB server, by the server's own profiler."""

from collections import Counter

from pymongo import MongoClient

from sentinel.model.pages import Page
from sentinel.model.posts import Link, Post
from sentinel.model.record import utc_now
from sentinel.store import open_store
from tests.support.processes import crawl


def add_history(uri, site, records):
    """Earlier pages of the site itself, since only those could slow its queries."""
    with open_store(uri) as store:
        keys = [f"{site}|old|{number}" for number in range(records)]
        old = {"site": site, "kind": "thread", "status": "skipped", "url": ""}
        store.add([Page(id=key, series=key, **old) for key in keys])
        store.add([Post(id=k, site=site, page=k, text="", first_seen=utc_now()) for k in keys])
        link = {"site": site, "source": "", "target": "", "target_host": ""}
        store.add([Link(id=key, post=key, **link) for key in keys])


def profile_crawl(uri, server):
    """The operations of a crawl, and the documents and index keys that each kind examined."""
    with MongoClient(uri) as client:
        database = client.get_default_database()
        database.create_collection("system.profile", capped=True, size=200 * 2**20)
        database.command("profile", 2)
        commands = client.admin.command("serverStatus")["network"]["numRequests"]
        crawl("forum", url=server.url(), env={"SENTINEL_STORE": uri}, timeout=1800)
        trips = client.admin.command("serverStatus")["network"]["numRequests"] - commands
        database.command("profile", 0)
        costs = {name: Counter() for name in ("operations", "docsExamined", "keysExamined")}
        for entry in database["system.profile"].find({"appName": "sentinel"}):
            command = entry.get("command", {})
            kind = f"{entry['op']} {entry['ns'].partition('.')[2]} {entry.get('planSummary', '')}"
            kind += f" {sorted(command.get('filter') or command.get('q') or ())}"
            for name, counter in costs.items():
                counter[kind] += entry.get(name, name == "operations")
        return trips, costs
