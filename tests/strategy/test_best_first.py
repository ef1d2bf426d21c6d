from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.strategy.best_first import BestFirst, fair_list, site_of


def follow(frontier, score=None):
    (link,) = frontier.next_links(1)
    if score is not None:
        frontier.add_page(link.url, score, {})
    frontier.finish(link)
    return link.url


def test_links_of_the_most_similar_page_come_first():
    frontier = BestFirst(100)
    frontier.add_page("http://dull.test/", 0.1, {"http://a.test/": 0})
    frontier.add_page("http://good.test/", 0.5, {"http://b.test/": 0, "http://c.test/": 0.5})
    assert [follow(frontier, 0.5) for _ in range(3)] == [f"http://{x}.test/" for x in "cba"]


def test_a_good_page_with_useless_links_is_given_up():
    frontier = BestFirst(1000)
    frontier.add_page("http://good.test/", 0.5, {f"http://ad{n}.test/": 0 for n in range(200)})
    frontier.add_page("http://fair.test/", 0.2, {"http://next.test/": 0})
    assert "http://next.test/" in [follow(frontier) for _ in range(6)]


def test_a_redirect_is_followed_once():
    frontier = BestFirst(100)
    frontier.add_page("http://start.test/", 1, {"http://a.test/old": 0})
    frontier.finish(*frontier.next_links(1), moved_to="http://a.test/new")
    (link,) = frontier.next_links(1)
    assert link.url == "http://a.test/new"
    frontier.finish(link, moved_to="http://a.test/old")
    assert frontier.next_links(1) == []


def test_an_endless_site_does_not_push_other_links_out():
    frontier = BestFirst(20_000)
    frontier.add_page("http://big.test/", 0.9, {f"http://big.test/{n}": 1 for n in range(3000)})
    frontier.add_page("http://small.test/", 0.1, {"http://other.test/": 0})
    urls = []
    while links := frontier.next_links(100):
        urls += [link.url for link in links]
    assert "http://other.test/" in urls


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://a.b.example.co.uk/x", "example.co.uk"),
        ("http://one.github.io/", "one.github.io"),
        ("http://127.0.0.2:81/", "127.0.0.2:81"),
    ],
)
def test_subdomains_are_one_site_unless_they_have_different_owners(url, site):
    assert site_of(url) == site


def test_one_site_does_not_fill_the_list():
    ranked = [f"http://w{n}.example.org/" for n in range(9)] + ["http://b.test/", "http://c.test/"]
    assert fair_list(ranked, 8) == [*ranked[:2], *ranked[9:]]


URLS = st.builds("http://h{}.test/{}".format, st.integers(0, 5), st.integers(0, 9))


@given(st.integers(1, 60), st.lists(st.dictionaries(URLS, st.floats(0, 1)), min_size=1))
def test_budgets_hold_and_nothing_is_fetched_twice(budget, pages):
    frontier, fetched = BestFirst(budget), []
    frontier.add_page("http://start.test/", 1, pages[0])
    while links := frontier.next_links(4):
        for link in links:
            fetched.append(link.url)
            frontier.add_page(link.url, 1 / len(fetched), pages[len(fetched) % len(pages)])
            frontier.finish(link)
    sites = Counter(map(site_of, fetched))
    assert len(set(fetched)) == len(fetched) <= budget - len(sites)
    assert all(count <= budget / 4 + 1 for count in sites.values())
