"""`sentinel site`, as a real process. No monitor runs, so no address is requested."""

import pytest

from sentinel.errors import InputError
from sentinel.model.sites import Site
from sentinel.services.access import has_login
from sentinel.services.sites import add_site
from tests.support.processes import sentinel


def listed(*names):
    return [tuple(row[name] for name in names) for row in sentinel("site", "list").rows]


def test_add_pause_resume_and_remove(any_store):
    sentinel("site", "add", "https://a.example/forum/", "http://B.example", "-a", "budget=900")
    sentinel("site", "pause", "https://a.example/forum/", "b.example")
    sentinel("site", "add", "http://b.example/", "--kind", "site", "-a", "sweep=7d")
    assert listed("site", "kind", "watch", "budget") == [
        ("a.example/forum", "forum", "paused", 900),
        ("b.example", "site", "on", 900),
    ]
    sentinel("site", "remove", "a.example/forum")
    sentinel("site", "add", "http://b.example/", "-a", "budget=")
    assert listed("site", "kind", "budget") == [("b.example", "site", 5000)]
    assert any_store.get(Site, "b.example").options.sweep.days == 7


def test_removing_a_site_forgets_its_login(store, tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text("a.example\tFALSE\t/\tFALSE\t0\tmember\tsecret\n")
    sentinel("site", "add", "https://a.example/", "-a", f"cookies={cookies}")
    assert has_login(store, "a.example")
    assert "secret" not in sentinel("site", "list").stdout
    sentinel("site", "remove", "a.example")
    assert not has_login(store, "a.example")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# Forums\nhttps://a.example/?f=1,2\n\n  https://b.example/bbs/ \n", "utf-8"),
        ("Name;URL\r\n论坛;https://a.example/?f=1,2\r\nB;https://b.example/bbs/\r\n", "utf-16"),
    ],
)
def test_a_file_of_addresses(tmp_path, text, encoding):
    (path := tmp_path / "sites.txt").write_bytes(text.encode(encoding))
    sentinel("site", "add", "--file", path)
    assert listed("url") == [("https://a.example/?f=1,2",), ("https://b.example/bbs/",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "--file", "-"], "line 2: 'b.example' is not a web address"),
        (["add"], "Give an address"),
        (["add", "https://b.example/", "-a", "budget"], "-a NAME=VALUE"),
        (["pause", "known.example", "b.example"], "There is no site 'b.example'"),
    ],
)
def test_one_mistake_changes_nothing(store, arguments, message):
    known = add_site(store, "https://known.example/", "forum", {})
    result = sentinel("site", *arguments, stdin="https://a.example/\nb.example\n", check=False)
    assert result.status and message in result.stderr and "Traceback" not in result.stderr
    assert store.values(Site, ["id", "watch"]) == [(known.id, "on")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"post_selector": ".post"}, "needs body_selector"),
        ({"post_selector": "div >", "body_selector": "p"}, "not a CSS selector"),
        ({"timezone": "../Shanghai"}, "not a time zone"),
        ({"budget": "5"}, "budget.*>= 24"),
        ({"sweep": "monthly"}, "not a duration"),
        ({"topics": "knitting"}, "knitting"),
        ({"cookie": "cookies.txt"}, "Unknown argument 'cookie'.*cookies"),
    ],
)
def test_bad_options_are_refused(store, options, message):
    with pytest.raises(InputError, match=message):
        add_site(store, "https://a.example/", "forum", options)
    assert not store.count(Site)
