"""`sentinel site`, as a real process. No monitor runs, so no address is requested."""

import pytest

from sentinel.errors import InputError
from sentinel.model.layout import ForumStructure
from sentinel.model.sites import Site
from sentinel.services.sites.access import has_login
from sentinel.services.sites.config import add_site, configure_site, set_watch
from tests.support.commands import invoke
from tests.support.processes import sentinel


def listed(*names):
    return [tuple(row[name] for name in names) for row in sentinel("site", "list").rows]


def test_add_pause_resume_and_remove(any_store):
    sentinel("site", "add", "https://a.example/forum/", "http://B.example", "-a", "budget=900")
    sentinel("site", "pause", "https://a.example/forum/", "b.example")
    sentinel("site", "add", "http://b.example/", "--kind", "site", "-a", "sweep=7d", "--force")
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
        (["add", "--file", "-"], "line 2: 'b example' is not a web address"),
        (["add", "sites.txt"], "'sites.txt' is not a web address"),
        (["add"], "Give an address"),
        (["add", "https://b.example/", "-a", "budget"], "-a NAME=VALUE"),
        (["pause", "known.example", "b.example"], "There is no site 'b.example'"),
    ],
)
def test_one_mistake_changes_nothing(store, arguments, message):
    known = add_site(store, "https://known.example/", "forum", {})
    result = sentinel("site", *arguments, stdin="https://a.example/\nb example\n", check=False)
    assert result.status and message in result.stderr and "Traceback" not in result.stderr
    assert store.values(Site, ["id", "watch"]) == [(known.id, "on")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"post_selector": ".post"}, "needs body_selector"),
        ({"post_selector": "div >", "body_selector": "p"}, "not a CSS selector"),
        ({"timezone": "../Shanghai"}, "not a time zone"),
        ({"budget": "5"}, "budget.*>= 24"),
        ({"max_pages": "2.000"}, "a whole number"),
        ({"sweep": "monthly"}, "not a duration"),
        ({"topics": "knitting"}, "knitting"),
        ({"cookie": "cookies.txt"}, "Unknown argument 'cookie'.*cookies"),
    ],
)
def test_bad_options_are_refused(store, options, message):
    with pytest.raises(InputError, match=message):
        add_site(store, "https://a.example/", "forum", options)
    assert not store.count(Site)


@pytest.mark.parametrize("watch", ["on", "paused"])
@pytest.mark.parametrize(
    "again",
    [
        "https://a.example/forum/",
        "https://a.example/forum/ --kind site",
        "https://a.example/forum/viewtopic.php?t=12",
        "https://a.example/forum/indx.php",
        "https://a.example/forum/threads/kayak-for-sale.12/",
        "https://a.example/t/12-kayak --kind site",
        "http://www.A.example/forum",
        "a.example/forum",
    ],
)
def test_adding_a_watched_forum_again_changes_nothing(store, watch, again):
    site = add_site(store, "https://a.example/forum/", "forum", {})
    store.update(
        Site, {"id": site.id}, {"layout": ForumStructure(strategy="ids", pattern="/t/{id}-{slug}")}
    )
    set_watch(store, site, watch)
    before = store.find(Site)
    assert "Already watched" in invoke("site", "add", *again.split()).stdout
    assert store.find(Site) == before


def test_sites_of_their_own_are_told_from_pages_of_a_watched_one(any_store):
    add_site(any_store, "https://a.example/", "site", {})
    for url in ("a.example/forum/", "a.example/forum2/", "a.example:8443", "a.example/forum/t/1"):
        add_site(any_store, url, None, {})
    ids = {key for (key,) in any_store.values(Site, ["id"])}
    assert ids == {"a.example", "a.example/forum", "a.example/forum2", "a.example:8443"}
    layout = ForumStructure(strategy="ids", pattern="/t/{id}")
    any_store.update(Site, {"id": "a.example/forum"}, {"layout": layout})
    assert add_site(any_store, "a.example/t/5", None, {}).id == "a.example/forum"


def test_options_reach_a_watched_site_by_any_of_its_addresses(store):
    add_site(store, "https://a.example/", "forum", {"topics": "drugs"})
    invoke("site", "add", "https://a.example/t/1/", "-a", "budget=99", "-a", "topics=all")
    [site] = store.find(Site)
    assert (site.url, site.options.budget, site.options.topics) == ("https://a.example/", 99, [])
    invoke("site", "add", "https://a.example/blogs/", "--force")
    assert store.count(Site) == 2


def test_one_crawl_does_not_redirect_the_monitor(store):
    site = add_site(store, "https://a.example/", "forum", {})
    assert configure_site(store, "https://a.example/indx.php", "forum", {}).url == site.url
    with pytest.raises(InputError, match="is watched as a forum"):
        configure_site(store, site.url, "site", {})


def test_a_lists_own_options_come_before_those_of_the_command(store):
    table = "url,kind,topics,budget\na.example,site,drugs,\nb.example,,,70\n"
    invoke("site", "add", "--file", "-", "-a", "budget=50", stdin=table)
    assert [
        (s.kind, s.options.topics, s.options.budget) for s in store.find(Site, order=["id"])
    ] == [
        ("site", ["drugs"], 50),
        ("forum", [], 70),
    ]


@pytest.mark.parametrize("column", ["topics", "budget", "cookies"])
def test_a_bad_option_in_a_list_adds_no_site(any_store, column):
    table = f"url,{column}\na.example,\nb.example,knitting\n"
    assert "line 3: " in invoke("site", "add", "--file", "-", stdin=table, status=1).stderr
    assert not any_store.count(Site)
