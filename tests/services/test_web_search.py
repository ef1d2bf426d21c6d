import pytest

from sentinel.errors import InputError
from sentinel.services.web.copy_search import WorkSearch, finish_search
from sentinel.services.web.engines import Brave, EngineResults, SearchError, Searxng, choose_engine
from tests.support.findings import make_response
from tests.support.server import Hit
from tests.support.works import WORKS, register

SEARXNG, BRAVE = Searxng("http://engine.test/search"), Brave("http://engine.test/", "key")


@pytest.mark.parametrize(
    "address", ["http://s.test/x", "http://s.test/x/", "http://s.test/x/search"]
)
def test_an_instance_is_named_by_any_of_its_addresses(address):
    engine = choose_engine({"SENTINEL_SEARXNG_URL": address}.get, None)
    assert engine.endpoint == "http://s.test/x/search"


@pytest.mark.parametrize(
    ("settings", "wanted", "message"),
    [
        ({}, None, "No search engine is configured"),
        ({"SENTINEL_SEARXNG_URL": "http://s.test/"}, "brave", "The brave engine is not"),
        ({"SENTINEL_SEARXNG_URL": "s.test"}, None, "SENTINEL_SEARXNG_URL: 's.test' is not"),
        ({"SENTINEL_BRAVE_KEY": "a\nb"}, None, "SENTINEL_BRAVE_KEY holds spaces"),
    ],
)
def test_no_engine_is_used_that_is_not_configured(settings, wanted, message):
    with pytest.raises(InputError, match=message):
        choose_engine(settings.get, wanted)


@pytest.mark.parametrize("engine", [SEARXNG, BRAVE])
@pytest.mark.parametrize(
    "body", [b"", b"<html>Log in", b"{}", b"[]", b'{"error": "down"}', b"\xff"]
)
def test_an_answer_of_another_shape_is_not_an_empty_one(engine, body):
    with pytest.raises(SearchError):
        engine.read(make_response(body))


def test_only_web_pages_are_results():
    body = b'{"results": [{"url": "magnet:?xt=1"}, {}, {"url": "http://a.test/#top"}]}'
    assert SEARXNG.read(make_response(body)).urls == ["http://a.test/"]


@pytest.mark.parametrize(("remaining", "seconds"), [("0, 900", 1), ("5, 900", 0), ("1, 0", 0)])
def test_brave_is_given_the_second_that_it_asks_for(remaining, seconds):
    headers = [("X-RateLimit-Remaining", remaining), ("X-RateLimit-Reset", "1, 1419704")]
    assert BRAVE.pause(make_response(b"", headers=headers)) == seconds


def test_paging_goes_on_only_while_results_are_new_copies(store):
    register(store, en=WORKS["en"])
    search = WorkSearch(store, "en", 8)
    urls = [f"http://a.test/{number}" for number in range(10)]
    pages = []
    for copies in (urls, urls[:1], urls, [], [], [], [], []):
        query = search.next_query()
        pages.append(query.page)
        search.note(query, EngineResults(urls, more=True), copies)
    assert pages == [0, 1, 0, 0, 0, 0, 0, 1]
    assert search.next_query() is None


def test_failed_engines_behind_an_empty_answer_are_an_outage(store):
    register(store, en=WORKS["en"])
    search = WorkSearch(store, "en", None)
    body = b'{"results": [], "unresponsive_engines": [["mojeek", "timeout"]]}'
    search.note(search.next_query(), SEARXNG.read(make_response(body)), [])
    with pytest.raises(SearchError, match="mojeek: timeout"):
        finish_search(store, search)


@pytest.mark.parametrize(
    ("phrase", "language", "code"),
    [
        ("旧码头边的 Café", "zh", "zh-hans"),
        ("舊碼頭邊的 Café", "zh", "zh-hant"),
        ("古い港の店", "ja", "jp"),
        ("przy starej przystani", "pl", "pl"),
        ("ved den gamle brygga", "no", "nb"),
        ("di dermaga tua", "id", None),
    ],
)
def test_brave_is_asked_in_the_language_of_the_phrase_and_for_all_countries(phrase, language, code):
    query = Hit(BRAVE.url(phrase, language, 0)).query
    assert (query.get("search_lang"), query["country"]) == (code, "ALL")
