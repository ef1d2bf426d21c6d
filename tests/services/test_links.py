"""Which links a post has, and the ways to ask for them."""

import pytest

from sentinel.model.sites import Site
from sentinel.services.posts.link_graph import MOST_POST_LINKS, branches, post_links
from tests.support.findings import NOW, make_post


def targets(text, **fields):
    return [link.target for link in post_links(make_post(1, text, **fields))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sign up at https://Lucky.example/Join.", ["https://lucky.example/Join"]),
        (
            "详情请访问www.loan.example，或 bit.ly/QrS456z",
            ["http://www.loan.example/", "http://bit.ly/QrS456z"],
        ),
        ("(hxxps://shop.example:8443/a?b=1#top)", ["https://shop.example:8443/a?b=1"]),
        ("Write to discs@shop.com or ann.co@b.org about setup.py, version 1.2", []),
    ],
)
def test_addresses_in_plain_text_are_links(text, expected):
    assert targets(text) == expected


def test_a_link_that_shows_its_address_counts_once():
    link = "https://shop.example/a/long/path"
    assert targets(f"{link} or https://shop.example/a/lo ... path", links=[link]) == [link]


def test_a_post_has_a_greatest_number_of_links():
    assert len(targets(" ".join(f"www.shop{n}.example" for n in range(2000)))) == MOST_POST_LINKS


def test_any_spelling_finds_a_site_a_host_or_a_page(any_store):
    site = "forum.example/bbs"
    any_store.put([Site(id=site, url=f"http://{site}/", kind="forum", added_at=NOW)])
    links = ["https://www.shop.example/Discs/", "http://shop.example/", "http://xn--fsq.example/"]
    any_store.put(post_links(make_post(1, site=site, url=f"http://{site}/t/1#p1", links=links)))
    any_store.put(post_links(make_post(2, "www.other.example", site="My dump", url=None)))

    def count(focus, side):
        return sum(branch.links for branch in branches(any_store, focus, side, limit=10))

    for focus in (site, f"http://{site}/", "HTTPS://Forum.Example:443/", "www.forum.example"):
        assert count(focus, "out") == 3, focus
    for focus in ("shop.example", "www.shop.example/", "http://Shop.example"):
        assert count(focus, "in") == 2, focus
    for focus in ("shop.example/Discs", "http://SHOP.example/Discs/#top", "例.example"):
        assert count(focus, "in") == 1, focus
    assert count(f"https://{site}/t/1", "out") == 3
    assert count("My dump", "out") == 1
    assert count("shop.example/discs", "in") == count("", "in") == count("http://[", "out") == 0
