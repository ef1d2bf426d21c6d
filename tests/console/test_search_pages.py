"""Search in the console: its count, its pages and its filters."""

from datetime import timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from sentinel.services.ingest.steps import Ingest
from sentinel.services.search import index_posts
from tests.console.test_pages import data, texts
from tests.support.findings import NOW, filler, make_post


def add(store, posts):
    store.put(posts)
    index_posts(store, posts)


@pytest.mark.parametrize("query", ["q=kayak", "q=kayak&order=latest", "site=forum.example"])
def test_paging_reaches_every_match_once(any_store, console, monkeypatch, query):
    monkeypatch.setattr("sentinel.services.search.browsing.MOST_RANKED", 15)
    texts_ = [f"kayak {filler(n % 43) * (n % 43 % 4 + 1)}" for n in range(45)]
    add(any_store, [make_post(n, text) for n, text in enumerate(texts_)])
    client, address, seen = console().test_client(), f"/search?{query}", []
    while address:
        page = LexborHTMLParser(client.get(address).text)
        assert page.css_first("#count").text().strip() == "45 posts match"
        seen += [link.attrs["href"] for link in page.css(".hits .title, .hits details a")]
        address = (following := page.css_first("a[rel=next]")) and following.attrs["href"]
        add(any_store, [make_post(100 + len(seen), "kayak")])
    assert len(seen) == len(set(seen)) == 45


def test_filters_work_alone_and_as_people_type_them(any_store, console):
    posts = [
        make_post(n, author=author, site="dump", posted_at=NOW + timedelta(days=n))
        for n, author in enumerate(["Bob", "bob", "Eve"])
    ]
    add(any_store, [*posts, make_post(9, site="undated")])
    client = console().test_client()
    assert data(client, "/search", author="Bob ")["count"] == 2
    assert data(client, "/search", site="dump", until="2026-03-02")["count"] == 2
    assert "undated" in texts(client.get("/search?site=undated"), ".hits .meta > span")[1]
    assert data(client, "/sites")["imported"] == ["dump", "undated"]


def test_a_japanese_hit_is_found_and_glossed_from_english(any_store, console):
    text = "偽物の時計を販売しています。価格は三千円です。カード 4111 1111 1111 1111"
    Ingest(any_store, ["fraud"]).save([make_post(1, text)])
    client = console().test_client()
    assert texts(client.get("/search?q=時計"), ".snippet mark") == ["時計"]
    for address in ("/search?q=price", "/post?id=forum.example|1"):
        page = client.get(address)
        assert "price" in texts(page, ".gloss")[0]
        assert "1111 1111" not in page.text + client.get(f"{address}&format=json").text
    assert not texts(client.get(address, headers={"Accept-Language": "ja-JP"}), ".gloss")
