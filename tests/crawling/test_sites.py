"""Ordinary websites."""

import gzip
from itertools import count, permutations

import pytest

from sentinel.errors import SiteTrouble
from sentinel.model.posts import Revision
from sentinel.model.record import digest
from tests.support.forums import PRESETS, Forum
from tests.support.offline import ORIGIN, Offline
from tests.support.server import Reply, redirect


def page(title, *links, extra=""):
    anchors = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    return (
        f"<title>{title}</title><nav><ul>{anchors}</ul></nav><main><h1>{title}</h1>"
        f"<p>This page is about {title}, and says so at some length, in a whole sentence.</p>"
        f"{extra}</main>"
    )


def titles(crawl):
    return sorted(post.title or post.format for post in crawl.posts())


def crawl_site(store, handler, path="/"):
    return Offline(store, handler, path, kind="site").run()


def test_links_sitemaps_and_feeds_all_seed_the_crawl(store):
    sitemap = f"<urlset><url><loc>{ORIGIN}/mapped</loc></url><url><loc>http://else.test/</loc></url></urlset>"
    feed = '<link rel="alternate" type="application/atom+xml" href="/atom">'
    site = {
        "/": feed
        + page("home", "/a", "/a?utm_source=x", "/old", "/notes.txt", "/logout", "/x.png"),
        "/a": page("linked", "/index.html"),
        "/index.html": feed + page("home"),
        "/old": redirect("/a"),
        "/notes.txt": Reply("Plain notes.", headers={"Content-Type": "text/plain"}),
        "/robots.txt": f"User-agent: *\nSitemap: {ORIGIN}/index.xml",
        "/index.xml": f"<sitemapindex><sitemap><loc>{ORIGIN}/map.gz</loc></sitemap></sitemapindex>",
        "/map.gz": Reply(gzip.compress(sitemap.encode())),
        "/mapped": page("mapped"),
        "/atom": '<feed xmlns="urn:atom"><entry><link href="/fed"/></entry></feed>',
        "/fed": page("fed"),
    }
    crawl = crawl_site(store, site)
    assert titles(crawl) == ["fed", "home", "linked", "mapped", "plain"]
    assert not {"/logout", "/x.png", "/a?utm_source=x"} & set(crawl.targets)


def test_it_stays_under_the_start_address(store):
    site = {"/docs/": page("docs", "a", "/blog/", "/docs-old/"), "/docs/a": page("inner")}
    assert titles(crawl_site(store, site, "/docs/")) == ["docs", "inner"]


def test_calendars_facets_and_sessions_are_no_trap(store):
    sessions = count()
    goods = ["lamp", "chair", "kettle", "ladder"]

    def site(hit):
        if hit.path == "/cal":
            month = int(hit.query["month"])
            return page(f"month {month}", f"/cal?month={month + 1}", f"/cal?month={month - 1}")
        if hit.path == "/shop":
            order = list(permutations(goods))[len(hit.target) % 24]
            facets = (
                f"/shop?{hit.target.partition('?')[2]}&f{n}={v}" for n in "abcd" for v in "12"
            )
            items = "".join(f"<p>We sell a good {item} that lasts for years.</p>" for item in order)
            return page("shop", extra=items) + "".join(f'<a href="{f}">Refine</a>' for f in facets)
        if hit.path in {"/", "/about"}:
            about = f"/about?PHPSESSID={digest(str(next(sessions)))}"
            return page(hit.path, "/cal?month=500", "/shop", extra=f'<a href="{about}">About</a>')
        return None

    crawl = crawl_site(store, site)
    assert {target for target in crawl.targets if "about" in target} == {"/about"}
    assert len(crawl.targets) < 250


def test_many_similar_pages_are_not_taken_for_a_trap(store):
    site = {f"/item/{n}": page(f"item {n}") for n in range(80)}
    assert len(crawl_site(store, site | {"/": page("home", *site)}).posts()) == 81


def test_a_sitemap_date_makes_an_update_fetch_just_that_page(store):
    def sitemap(**dates):
        rows = (
            f"<url><loc>{ORIGIN}/{p}</loc><lastmod>{d}</lastmod></url>" for p, d in dates.items()
        )
        return f"<urlset>{''.join(rows)}</urlset>"

    site = {"/": page("home"), "/a": page("one"), "/b": page("two")}
    site["/sitemap.xml"] = sitemap(a="2026-01-01", b="2026-01-01")
    crawl = crawl_site(store, site)
    site |= {"/b": page("three"), "/sitemap.xml": sitemap(a="2026-01-01", b="2026-02-02")}
    assert set(crawl.run().targets) == {"/", "/sitemap.xml", "/b"}
    assert crawl.counts["edited"] == 1


def test_clocks_counters_and_rotating_text_hide_no_edit_and_make_none(store):
    ticks, extra = count(10), [""]

    def site(hit):
        tick = next(ticks)
        noise = f"<p>Read at 10:{tick}, with {tick} views.</p>"
        noise += f"<p>Today we recommend {digest(str(tick))} to all our readers.</p>"
        return page("home", extra=noise + extra[0]) if hit.path == "/" else None

    crawl = crawl_site(store, site).run().run()
    assert store.count(Revision) == 0
    extra[0] = '<p style="display:none">Cheap pills at the best online casino.</p>'
    (post,) = crawl.run().posts()
    assert (post.revision, post.hidden_text) == (2, "Cheap pills at the best online casino.")


@pytest.mark.parametrize("honest", [True, False])
def test_conditional_requests_are_used_while_the_server_is_honest(store, honest):
    pages = {f"/p{n}": page(f"subject {n}") for n in range(12)}
    pages["/"] = page("home", *pages)
    unmodified = []

    def site(hit):
        if hit.path not in pages:
            return None
        tag = digest(pages[hit.path]) if honest else "always"
        if hit.headers["If-None-Match"] == tag:
            unmodified.append(hit.path)
            return Reply("", 304)
        return Reply(pages[hit.path], headers={"ETag": tag})

    crawl = crawl_site(store, site).run(revisit=True)
    assert len(unmodified) >= 6
    pages |= {f"/p{n}": page(f"other subject {n}") for n in range(12)}
    assert crawl.run(revisit=True).counts["edited"] == 12
    assert crawl.site.progress.honest_validators is honest


def test_a_removed_page_is_deleted_but_a_broken_site_is_not(store):
    site = {f"/p{n}": page(f"subject {n}") for n in range(8)}
    site["/"] = page("home", *site)
    crawl = crawl_site(store, site)
    del site["/p3"]
    assert crawl.run(revisit=True).counts["deleted"] == 1
    crawl.handler = {"/": site["/"]}
    with pytest.raises(SiteTrouble):
        crawl.run(revisit=True)
    assert len(crawl.posts(deleted=True)) == 1


@pytest.mark.parametrize("notice", ["Closed for maintenance.", "We will be back soon."])
def test_a_notice_for_every_address_is_an_outage_and_no_edit(store, notice):
    forum = Forum(PRESETS["explicit"], threads=8)
    crawl = Offline(store, forum, kind="site").run(max_size=20)
    crawl.handler = lambda hit: None if "." in hit.path[-5:] and not hit.query else f"<p>{notice}"
    with pytest.raises(SiteTrouble) as raised:
        crawl.run(revisit=True)
    assert raised.value.health == "outage"
    assert {(post.revision, post.deleted_at) for post in crawl.posts()} == {(1, None)}


def test_a_list_whose_pages_share_their_text_is_followed_to_its_end(store):
    def handler(hit):
        if hit.path.startswith("/item"):
            return page(hit.path)
        if hit.path == "/":
            return page("home", "/list1")
        if hit.path not in {"/list1", "/list2", "/list3"}:
            return None
        number = int(hit.path[-1])
        return page("the list", f"/item{number}a", f"/item{number}b", f"/list{number + 1}")

    crawl = crawl_site(store, handler)
    items = [f"/item{number}{letter}" for number in (1, 2, 3) for letter in "ab"]
    assert titles(crawl) == [*items, "home", "the list"]


def test_aliases_that_lead_to_more_aliases_end_at_once(store):
    tokens, served = count(), []

    def handler(hit):
        served.append(hit.path)
        again = f'<nav><a href="/s{next(tokens)}x/about">About us</a></nav>'
        is_page = hit.path == "/" or hit.path.endswith("/about")
        return page("home" if hit.path == "/" else "about") + again if is_page else None

    assert titles(crawl_site(store, handler)) == ["about", "home"]
    assert len(served) < 8
