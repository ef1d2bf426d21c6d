from urllib.parse import urlencode

from sentinel.model.findings import Finding
from sentinel.model.record import utc_now
from sentinel.services.actors.upkeep import catch_up
from sentinel.services.watchlists.catalog import add_entries, load_watchlists
from tests.support.findings import filler, flag, make_post

NAME = "<img src=x onerror=alert(1)>"


def plant(store):
    posts = [
        make_post(n, f"{filler(100 + n)} QQ 55667788", "b.example", author=NAME if n < 2 else "bob")
        for n in range(4)
    ]
    campaign = flag(store, *posts, found_at=utc_now())[0].campaign
    add_entries(store, "client", [NAME])
    catch_up(store)
    return campaign


def test_the_pages_show_crawled_names_as_text(client, store):
    campaign = plant(store)
    actors = {"campaign": campaign, "account": f"b.example|{NAME}", "contact": "qq:55667788"}
    addresses = [f"/actor?{urlencode({'kind': kind, 'id': key})}" for kind, key in actors.items()]
    for address in [*addresses, "/actors?kind=account", "/watchlists"]:
        page = client.get(address).text
        assert "&lt;img" in page and NAME not in page, address
    assert campaign in client.get("/overview").text
    assert "attachment" in client.get("/report").headers["Content-Disposition"]
    assert "55667788" in client.get("/actors?q=55667788").location
    assert client.get("/actor?kind=campaign&id=c-0").status_code == 404


def test_a_watchlist_is_edited_and_applied_in_the_background(client, store):
    entries = {"name": "client", "entries": "Northwind\r\n\r\nnorthwind.example"}
    assert "/tasks/" in client.post("/watchlists", data=entries).location
    client.post("/watchlists/remove", data={"name": "client", "entry": "Northwind"})
    assert [one.entries for one in load_watchlists(store)] == [["northwind.example"]]
    client.post("/watchlists/remove", data={"name": "client"})
    assert load_watchlists(store) == []
    assert "at least one" in client.post("/watchlists", data={"name": "client"}).text


def test_an_analyst_splits_and_merges_in_a_browser(page, store):
    campaign = plant(store)
    page.get_by_role("link", name="Actors").click()
    page.get_by_role("link", name=campaign).click()
    page.get_by_label("Split this account off").first.check()
    page.get_by_role("button", name="Split off").click()
    page.get_by_text("Put together by an analyst").wait_for()
    assert len(store.count_by(Finding, "campaign", {"site": "b.example"})) == 2
    page.get_by_label("Another campaign").fill(campaign)
    page.get_by_role("button", name="Merge into").click()
    page.get_by_text("4 posts, 4 flagged").wait_for()
    assert len(store.count_by(Finding, "campaign", {"site": "b.example"})) == 1
