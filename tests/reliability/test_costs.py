"""What a crawl costs a MongoDB server, by the server's own profiler."""

from pymongo import MongoClient

from sentinel.model.pages import Page
from sentinel.model.posts import Link, Post
from sentinel.model.record import utc_now
from sentinel.services.actors.upkeep import catch_up
from sentinel.store import open_store
from tests.reliability.trials import forum_with_offers
from tests.support.processes import crawl

HISTORY = 400


def add_history(uri, site):
    """Earlier pages of the site itself, since only those could slow its queries."""
    with open_store(uri) as store:
        keys = [f"{site}|old|{number}" for number in range(HISTORY)]
        old = {"site": site, "kind": "thread", "status": "skipped", "url": ""}
        store.add([Page(id=key, series=key, **old) for key in keys])
        store.add([Post(id=k, site=site, page=k, text="", first_seen=utc_now()) for k in keys])
        link = {"site": site, "source": "", "target": "", "target_host": ""}
        store.add([Link(id=key, post=key, **link) for key in keys])
        # Or the crawl would index their contacts, as it does once for an older store.
        catch_up(store)


def test_no_query_for_a_page_reads_the_sites_history(mongo_uri, serve):
    server = serve(forum_with_offers(12))
    add_history(mongo_uri, server.host)
    large = {"$or": [{name: {"$gte": HISTORY}} for name in ("keysExamined", "docsExamined")]}
    with MongoClient(mongo_uri) as client:
        database = client.get_default_database()
        database.command("profile", 1, filter=large)
        crawl("forum", url=server.url(), strategy="links", env={"SENTINEL_STORE": mongo_uri})
        database.command("profile", 0, filter="unset")
        costly = list(database["system.profile"].find({}, ["command", "docsExamined"]))
    # Once in a crawl, a site's pages and posts are counted in an index.
    assert 1 <= len(costly) <= 3, costly
    assert not any(entry["docsExamined"] for entry in costly), costly
