"""Sitemaps and feeds in each form that sites serve them."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.extract.feeds import MAX_BYTES, MAX_TAGS, read_announcements
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from tests.support.offline import ORIGIN, Offline
from tests.support.processes import crawl
from tests.support.server import Reply

PAGE = "http://a.test/p?a=1&copy=2"
ESCAPED = PAGE.replace("&", "&amp;")
ARTICLE = "<main><p>This page is about {}, and says so at length, in a whole sentence.</p></main>"


def urlset(*addresses):
    return f"<urlset>{''.join(f'<url><loc>{one}</loc></url>' for one in addresses)}</urlset>"


def rss(item):
    return f"<rss><channel><link>/</link><item>{item}</item></channel></rss>"


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'


FORMS = {
    "sitemap": urlset(f"\n {ESCAPED} "),
    "bare ampersand": urlset(PAGE),
    "CDATA": urlset(f"<![CDATA[{PAGE}]]>"),
    "bad neighbour": urlset("http://[shop].example/", "", ESCAPED),
    "after a warning": f'<b>Notice</b>: line 3<br>\n<?xml version="1.0"?>{urlset(ESCAPED)}',
    "translations": f'<urlset><url><x:link xmlns:x="x" href="/de"/><loc>{ESCAPED}</loc></url>',
    "undeclared prefix": f"<urlset><url><image:image/><loc>{ESCAPED}</loc></url></urlset>",
    "text": f"\r\n{PAGE}\r\nhttp://[bad/\r\n",
    "robots.txt": f"User-agent: *\r  SITEMAP : {PAGE} # ours",
    "RSS": rss(f"<title>A&nbsp;B</title><link>{ESCAPED}</link><guid>http://a.test/1</guid>"),
    "guid": rss(f"<link/><guid>{ESCAPED}</guid>"),
    "no permalink": rss(
        f'<guid isPermaLink="false">http://a.test/1</guid></item><item><link>{ESCAPED}</link>'
    ),
    "robots.txt quoted": rss(f"<description>\nSitemap: /x</description><link>{ESCAPED}</link>"),
    "RSS 1.0": f'<rdf:RDF xmlns:rdf="r"><item><link>{ESCAPED}</link></item></rdf:RDF>',
    "Atom": atom(f'<link rel="edit" href="/edit"/><link href="{ESCAPED}"/>'),
    "Atom's base": atom('<link xml:base="http://a.test/" href="p?a=1&amp;copy=2"/>'),
    "JSON Feed": f'{{"version": "1.1", "items": [{{"id": "1"}}, {{"url": "{PAGE}"}}]}}',
}


def announced(body):
    return [item.url for item in read_announcements("http://a.test/maps/1", body)]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_its_one_address(form):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        body = FORMS[form].encode(encoding)
        assert announced(body) == announced(gzip.compress(body)) == [PAGE]


def test_a_feed_is_read_in_the_encoding_that_it_declares():
    feed = '<?xml version="1.0" encoding="gb2312"?>' + rss("<title>镕</title><link>/页</link>")
    assert announced(feed.encode("gbk")) == ["http://a.test/页"]


def test_an_error_page_announces_nothing():
    assert announced(f"<html><body>Not found. Try\n{PAGE}\n</body></html>".encode()) == []


def test_what_is_past_a_limit_is_refused():
    for body in (gzip.compress(bytes(MAX_BYTES + 1), 1), b"<urlset>" + b"<a/>" * MAX_TAGS):
        with pytest.raises(InputError, match="the sitemap"):
            announced(body)


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 200), st.binary(max_size=6))
def test_damage_raises_nothing(form, place, noise):
    body = form.encode()
    assert all(announced(b" " + body[:place] + noise + body[place:]))


def test_bad_addresses_lose_no_other_and_a_cut_is_noted(store, monkeypatch):
    monkeypatch.setattr("sentinel.services.parsing.feeds.MAX_ENTRIES", 4)
    bad = ["http://a.test:port/", f"{ORIGIN}/{'x' * 3000}", "mailto:a@a.test"]
    site = {name: ARTICLE.format(name) for name in ("/", "/good")}
    site["/sitemap.xml"] = urlset(*bad, f"{ORIGIN}/good", f"{ORIGIN}/fifth")
    assert len(Offline(store, site, "/", kind="site").run().posts()) == 2
    [sitemap] = store.find(Page, {"kind": "feed", "status": "present"})
    assert sitemap.detail == "only its first 4 addresses were read"


def test_a_sitemap_may_be_larger_than_a_page_and_of_any_type(store, serve):
    server = serve({name: ARTICLE.format(name) for name in ("/", "/unlinked")})
    padded = urlset(server.url("/unlinked")) + "\n" * 9_000_000
    server.handler["/robots.txt"] = f"Sitemap: {server.url('/map')}"
    server.handler["/map"] = Reply(padded, headers={"Content-Type": "application/force-download"})
    crawl("site", url=server.url())
    assert store.count(Post) == 2
