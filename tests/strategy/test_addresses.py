from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.model.layout import Paging
from sentinel.model.visit import Anchor
from sentinel.strategy.candidates import rank_candidates
from sentinel.strategy.induction import induce
from sentinel.strategy.paging import next_page
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.urls import clean_url, is_action, page_key

HOST = "http://forum.test"
SLUGS = ["old-bicycle", "top-10-of-2026", "tomato-bed-again", "is-it-worth-it", "spare-radio"]
PATTERNS = [
    "/viewtopic.php?t={id}",
    "/index.php?topic={id}.0",
    "/thread-{id}-1-1.html",
    "/threads/{slug}.{id}/",
    "/topic/{id}-{slug}/",
    "/topic/{id}/{slug}",
    "/{slug}-t{id}.html",
    "/read.php?tid-{id}.html",
    "/index.php?/topic/{id}-{slug}/",
]
URL_PIECES = st.lists(
    st.sampled_from([*"/?&;=.-_{}%#[]aZ", "12", "0", "{id}", "{slug}", "page", "帖", "\0", "٣"]),
    max_size=12,
).map("".join)


@given(
    st.sampled_from(PATTERNS), st.lists(st.integers(1, 10**12), min_size=5, max_size=5, unique=True)
)
def test_a_pattern_is_recovered_from_its_addresses(text, ids):
    urls = [HOST + text.format(id=n, slug=slug) for n, slug in zip(ids, SLUGS, strict=True)]
    pattern = induce(urls)
    assert pattern.text == text
    assert [pattern.id_in(url) for url in urls] == list(map(str, ids))
    assert [HOST + pattern.fill(pattern.match(url)) for url in urls] == urls


@given(st.lists(URL_PIECES, max_size=6), URL_PIECES)
def test_no_address_or_pattern_crashes(tails, text):
    anchors = [Anchor(clean_url(f"{HOST}/{tail}"), f"A title with {tail}") for tail in tails]
    for candidate in rank_candidates(anchors):
        assert candidate.addresses(candidate.pattern)
    for anchor in anchors:
        page_key(anchor.url)
        next_page(anchor.url, 1, anchors)
        with suppress(InputError):
            pattern = url_pattern("/" + text)
            if values := pattern.match(anchor.url):
                assert values["id"] in pattern.fill(values)


@pytest.mark.parametrize(
    ("text", "alias", "first_page"),
    [
        ("/index.php?topic={id}.0", "/index.php?topic=12.msg345", "/index.php?topic=12.0"),
        ("/thread-{id}-1-1.html", "/thread-12-3-2.html", "/thread-12-1-1.html"),
        ("/viewtopic.php?t={id}", "/viewtopic.php?f=2&t=12&view=print", "/viewtopic.php?t=12"),
        ("/threads/{slug}.{id}/", "/threads/a-title.12/post-99", "/threads/a-title.12/"),
    ],
)
def test_an_alias_gives_the_first_page(text, alias, first_page):
    pattern = url_pattern(text)
    assert pattern.fill(pattern.match(HOST + alias)) == first_page


@pytest.mark.parametrize("text", ["t/{id}", "/t/", "/{id}/{id}", "/{name}/{id}", "/{slug}{id}"])
def test_a_bad_pattern_is_refused(text):
    with pytest.raises(InputError, match="The pattern"):
        url_pattern(text)


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("/v.php?t=1&sid=0123456789abcdef0123#p2", "/v.php?t=1"),
        ("/index.php?PHPSESSID=x1&topic=1.0;all", "/index.php?topic=1.0;all"),
        ("/a;jsessionid=A1?utm_source=x", "/a"),
        ("/story?sid=1234&s=bicycle", "/story?sid=1234&s=bicycle"),
    ],
)
def test_sessions_and_tracking_are_removed(dirty, clean):
    assert clean_url(HOST + dirty) == HOST + clean


def test_actions_are_told_from_pages_with_the_same_words():
    actions = ["/ucp.php?mode=logout", "/threads/a.1/reply", "/t/12/watch", "/?do=reportComment"]
    pages = ["/threads/how-to-log-out-and-reply.12/", "/watch?v=abc", "/report/", "/download/"]
    assert [is_action(HOST + url) for url in actions + pages] == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    ("url", "number", "links", "expected"),
    [
        (
            "/s.php?t=7",
            1,
            {"/rate.php?t=7&rating=2": "2", "/s.php?t=7&page=2": "2"},
            Paging("page", 1),
        ),
        (
            "/i.php?topic=7.15",
            2,
            {"/i.php?topic=7.0": "1", "/i.php?topic=7.30": "3"},
            Paging(".", 15, from_zero=True),
        ),
        ("/t/7", 1, {"/t/7?page=2": "Вперёд"}, Paging("page", 1)),
        ("/i.php?topic=7.0", 1, {"/i.php?topic=7.0;prev_next=next": "Next"}, None),
        ("/s.php?t=7", 1, {"/s.php?t=7&page=2&author=3": "Only theirs", "/s.php?t=8": "2"}, None),
    ],
)
def test_the_next_page(url, number, links, expected):
    anchors = [Anchor(HOST + link, text) for link, text in links.items()]
    found = next_page(HOST + url, number, anchors, thread_id="7")
    assert (found.paging if found else None) == expected
    assert bool(found) == bool(expected)
