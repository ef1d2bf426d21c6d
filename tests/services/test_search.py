from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.model.filters import Filters, parse_filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.search import candidates, index_posts, unindex_posts
from sentinel.services.search.labels import filter_condition, post_labels
from sentinel.services.search.searcher import Searcher, country
from sentinel.store import open_store
from tests.support.findings import NOW, filler, make_finding, make_post


def save(store, *posts):
    store.put(posts)
    index_posts(store, posts)


def save_texts(store, *texts):
    save(store, *(make_post(number, text) for number, text in enumerate(texts)))


def numbers(store, query, **filters):
    hits = Searcher(store).search(query, parse_filters(**filters)).hits
    return [int(hit.post.id.rpartition("|")[2]) for hit in hits]


def marked(hit):
    return [text for text, matched in hit.snippet.parts() if matched]


def test_posts_with_more_of_the_query_come_first(any_store):
    save_texts(any_store, "A licence to fish", "Selling cheap licences", "The weather is fine")
    assert numbers(any_store, "sell the cheap LICENCE") == [1, 0]


def test_words_that_stand_together_count_for_more(store):
    rest = f"{filler(1)} {filler(2)} {filler(3)}", f"{filler(4)} {filler(5)} {filler(6)}"
    save_texts(store, f"cheap licence {rest[0]}", f"cheap {rest[1]} licence")
    assert numbers(store, "cheap licence") == [0, 1]


@pytest.mark.parametrize(
    "part", [{"title": "kayak"}, {"headings": ["kayak"]}, {"anchors": ["kayak"]}]
)
def test_headlines_weigh_more(store, part):
    save(store, make_post(0, **part), make_post(1, f"kayak {filler(1)}"))
    assert numbers(store, "kayak") == [0, 1]


def test_a_title_finds_the_first_post_of_its_thread(store):
    save(store, make_post(0, title="kayak"), make_post(1, title="kayak", reply=True))
    assert numbers(store, "kayak") == [0]


def test_signatures_and_hidden_text_are_searched_but_quotes_are_not(store):
    parts = [{"signature": "kayak"}, {"hidden_text": "kayak"}, {"quotes": ["kayak"]}]
    save(store, *(make_post(number, **part) for number, part in enumerate(parts)))
    assert sorted(numbers(store, "kayak")) == [0, 1]


def test_chinese_and_japanese(any_store):
    save_texts(
        any_store, "代開發票，價格優惠", "头发很长，买了车票", "激安コピーを販売", "代 开 证 件"
    )
    assert numbers(any_store, "发票") == [0]
    assert sorted(numbers(any_store, "發")) == [0, 1]
    assert numbers(any_store, "ｺﾋﾟｰ") == [2]
    assert numbers(any_store, "證件") == [3]


def test_phrases(any_store):
    save_texts(
        any_store, "the full version is here", "this version is full", "盗版软件", "软件有盗版"
    )
    save(any_store, make_post(4, "version nine", title="full"))
    assert numbers(any_store, '"full version"') == [0]
    assert numbers(any_store, "this “full version”") == [0]
    assert numbers(any_store, '"盗版软件"') == [2]
    assert numbers(any_store, '"version full"') == []


def test_filters(any_store):
    posts = [
        make_post(0, f"kayak {filler(0)}", site="other.example", language="fr"),
        make_post(1, f"kayak {filler(1)}", author="Zoë", posted_at=NOW - timedelta(days=400)),
        make_post(2, f"kayak {filler(2)}", posted_at=NOW + timedelta(hours=3)),
    ]
    any_store.put([make_finding(posts[2], "boats")])
    save(any_store, *posts)
    assert numbers(any_store, "kayak", site="other.example") == [0]
    assert numbers(any_store, "kayak", language="FR") == [0]
    assert numbers(any_store, "kayak", author="ZOË") == [1]
    assert numbers(any_store, "kayak", until="2026-02-28") == [1]
    assert numbers(any_store, "kayak", since="2026-03-01T13:00", until="2026-03-01") == [2]
    assert numbers(any_store, "kayak", topic="boats") == [2]
    assert numbers(any_store, "kayak", topic="boats", site="other.example") == []
    any_store.delete(Finding, {"topic": "boats"})
    assert numbers(any_store, "kayak", topic="boats") == []


@pytest.mark.parametrize(
    "dates", [{"since": "1/2/26"}, {"since": "2026-02-02", "until": "2026-02-01"}]
)
def test_bad_dates_are_refused(dates):
    with pytest.raises(InputError, match=dates["since"]):
        parse_filters(**dates)


@given(st.lists(st.datetimes(timezones=st.just(UTC)), min_size=3, max_size=3))
def test_the_labels_of_a_period_cover_every_date_in_it(moments):
    since, posted_at, until = sorted(moments)
    [wanted] = filter_condition(Filters(since=since, until=until))
    labels = post_labels(make_post(0, posted_at=posted_at), [], "")
    assert {f" {label} " for label in labels} & set(wanted)
    assert len(wanted) < 120


def test_edits_and_removals(store):
    post = make_post(0, "kayak")
    save(store, post, make_post(1, "a canoe for sale"), make_post(2, "I lost my canoe"))
    save(store, replace(post, text="canoe"))
    unindex_posts(store, ["forum.example|1"])
    store.delete(Post, {"id": "forum.example|2"})
    assert (numbers(store, "kayak"), numbers(store, "canoe")) == ([], [0])


def test_near_duplicates_are_folded(store):
    advert = "Cheap kayaks in every colour, delivered to your door within the week. Ask for offer"
    save_texts(store, *(f"{advert} {n}" for n in range(40)), f"{filler(1)} {filler(2)} a kayak")
    hits = Searcher(store).search("kayak", limit=2).hits
    assert [len(hit.duplicates) for hit in hits] == [39, 0]


def test_old_posts_are_found_among_many_with_common_words(store, monkeypatch):
    monkeypatch.setattr(candidates, "SAMPLE", 5)
    old = [make_post(0, "red kayak"), make_post(1, title="kayak"), make_post(2, "red", author="a")]
    later = [make_post(n, f"{('red', 'kayak')[n % 2]} {filler(n)}") for n in range(3, 40)]
    save(store, *old, *later)
    assert numbers(store, "kayak red")[0] == 0
    assert numbers(store, "kayak")[0] == 1
    assert numbers(store, "red", author="a") == [2]


def test_the_snippet_is_the_best_passage_with_offsets(store):
    padding = "Nothing to see in this part. " * 30
    save_texts(store, f"A price. {padding}<b>Low PRICES</b> on 盜版軟體! {padding}")
    [hit] = Searcher(store).search("low price 盗版软").hits
    assert marked(hit) == ["Low", "PRICES", "盜版軟"]
    assert "<b>Low" in hit.snippet.text
    assert hit.snippet.text[0] == hit.snippet.text[-1] == "…"


def test_english_and_chinese_find_each_other(any_store):
    url = "http://forum.example.com.tw/1"
    save(
        any_store,
        make_post(0, "出售軟件，價格很低", language="zh", title="便宜的軟件", url=url, hub=0.7),
        make_post(1, "The price of this software is low", language="en"),
        make_post(2, "今天天气很好", language="zh"),
    )
    results = Searcher(any_store).search("software prices")
    chinese = next(hit for hit in results.hits if hit.post.language == "zh")
    assert len(results.hits) == 2
    assert {t.word: t.senses for t in results.translations} == {
        "software": ["软件"],
        "prices": ["价格", "价"],
    }
    assert marked(chinese) == ["軟件", "價格"]
    assert (chinese.gloss, chinese.country, chinese.kind) == ("cheap software", "TW", "hub")
    assert numbers(any_store, "软件的价格", language="en") == [1]


def test_a_phrase_is_translated_whole_or_not_at_all(any_store):
    texts = [
        "便宜的软件",
        "软件便宜",
        "软件很好，但是运费不便宜",
        "只有软件",
        "请打电话",
        "代开发票",
    ]
    save(any_store, *(make_post(n, text, language="zh") for n, text in enumerate(texts)))
    english = ["Call me now", "Pirated software here", "This software is not pirated"]
    save(any_store, *(make_post(n, text, language="en") for n, text in enumerate(english, 6)))
    assert sorted(numbers(any_store, '"cheap software"')) == [0, 1]
    assert sorted(numbers(any_store, 'invoice "cheap software"')) == [0, 1]
    assert numbers(any_store, '"purple elephant invoice"') == []
    assert numbers(any_store, '"zzyzx" software') == []
    assert numbers(any_store, '"call me"') == [6]
    assert numbers(any_store, '"盗版软件"') == [7]
    results = Searcher(any_store).search('Who will write an invoice for "Zzyzx"?')
    assert [hit.post.text for hit in results.hits] == ["代开发票"]
    assert results.notes[0].startswith("No post has the quoted phrase")


def test_pages_are_parts_of_one_list_while_posts_arrive(any_store):
    random = Random(0)

    def post(number):
        words = random.choices(["red", "kayak", "and"], k=random.randint(1, 3))
        return make_post(number, f"{' '.join(words)} {filler(number) * random.randint(1, 4)}")

    save(any_store, *(posts := list(map(post, range(200)))))
    searcher = Searcher(any_store)
    whole = searcher.search("red kayak", limit=500).hits
    assert sorted(key for hit in whole for key in [hit.post.id, *hit.duplicates]) == sorted(
        one.id for one in posts if {"red", "kayak"} & set(one.text.split())
    )
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)
    save(any_store, *map(post, range(200, 230)))
    for skip, limit in [(0, 1), (0, 10), (10, 10), (0, 50), (95, 10), (150, 100)]:
        page = Searcher(any_store, searcher.newest).search("red kayak", skip=skip, limit=limit)
        assert page.hits == whole[skip : skip + limit] != []


def test_a_list_that_is_cut_short_says_so(store, monkeypatch):
    monkeypatch.setattr("sentinel.services.search.searcher.MOST_HITS", 3)
    save_texts(store, *(f"kayak {filler(number)}" for number in range(5)))
    assert not Searcher(store).search("kayak", limit=2).notes
    assert "ends at" in Searcher(store).search("kayak", skip=2).notes[0]


@pytest.mark.parametrize(
    ("url", "code"),
    [("http://a.co.uk/", "GB"), ("http://a.io/", None), ("http://127.0.0.11", None), ("//[", None)],
)
def test_countries(url, code):
    assert country(url) == code


def test_a_query_has_a_greatest_length(store):
    with pytest.raises(InputError, match="500 characters"):
        Searcher(store).search("x" * 501)


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    with open_store(str(tmp_path_factory.mktemp("search") / "store.db")) as store:
        moment = datetime(1960, 1, 1, tzinfo=UTC)
        save(
            store,
            make_post(0, "a NEAR or not, and 价格 ½", language="en", posted_at=moment),
            make_post(1, "价格 a", language="zh", title="a 价"),
            make_post(2, "", language="zh", title="near"),
        )
        yield Searcher(store)


SYNTAX = [
    '"',
    "*",
    "(",
    ")",
    " NEAR",
    " OR ",
    " NOT ",
    "a",
    "^",
    ":",
    "-",
    "价",
    "§",
    "†",
    "\0",
    "½",
]


@given(st.lists(st.sampled_from(SYNTAX)).map("".join) | st.text())
def test_any_query_is_text(searcher, query):
    for hit in searcher.search(query).hits:
        assert 0 < hit.score <= 1
        assert "".join(text for text, _ in hit.snippet.parts()) == hit.snippet.text
