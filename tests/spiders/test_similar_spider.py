import json
from collections import Counter
from itertools import count
from random import Random

import pytest

from sentinel.model.sites import Site
from sentinel.services.web.similar import candidates, dismiss_candidate
from tests.support.findings import NOW, filler, flag, make_post
from tests.support.processes import crawl
from tests.support.server import Reply, redirect
from tests.support.small_web import LOOPBACK, SubjectWeb, page
from tests.support.works import SAME_SUBJECT, WORKS


def similar(tmp_path, **arguments):
    crawl("similar", settings=LOOPBACK, flags=["-O", tmp_path / "pages.json"], **arguments)
    return json.loads((tmp_path / "pages.json").read_text())


def texts(subject):
    """Pages with a few words of their subject, among many that all subjects use."""
    random = Random(subject)
    own, common = ([filler(f"{name}{n}")[:8] for n in range(60)] for name in (subject, "all"))
    return (" ".join(random.choices(own, k=20) + random.choices(common, k=40)) for _ in count())


def test_it_finds_twice_what_breadth_first_does(serve, tmp_path):
    web = SubjectWeb(serve, {name: texts(name) for name in "abcdefgh"}, hosts=16, pages=40)
    starts = [url for url, subject in web.subject.items() if subject == "a"][::30][:2]
    rows = similar(tmp_path, url=",".join(starts), count=100, budget=100)
    assert web.requests == 100
    found = [web.subject[row["url"]] for row in rows].count("a")
    assert found >= 2 * [web.subject[url] for url in web.breadth_first(starts, 100)].count("a")
    best = sorted(rows, key=lambda row: -row["score"])[:20]
    assert {web.subject[row["url"]] for row in best} == {"a"}
    for row in rows:
        assert row["score"] == pytest.approx((row["link_score"] + row["term_score"]) / 2, abs=1e-4)


def test_one_site_takes_neither_the_budget_nor_the_list(serve, store, tmp_path):
    def endless(hit):
        links = [(f"{hit.path}{digit}", "lighthouse keeper") for digit in range(9)]
        return page(WORKS["en"], filler(hit.path), links=links)

    big = serve(endless, host="127.0.0.2")
    small = serve({"/old": redirect("/"), "/": page(SAME_SUBJECT["en"])}, host="127.0.0.3")
    odd = ["/photo.jpg", "/huge", "/failing", "http://[", "mailto:a@example.org"]
    links = [(url, "more") for url in (big.url(), small.url("/old"), *odd)]
    start = serve(
        {"/": page(WORKS["en"], links=links), "/huge": "<br>" * 200_000, "/failing": Reply("", 500)}
    )
    rows = similar(tmp_path, url=start.url(), count=8, budget=40)
    assert len(big.hits) == 10
    assert Counter(row["site"] for row in rows) == {big.host: 2, small.host: 1}
    assert "/photo.jpg" not in start.targets
    store.put([Site(id=small.host, url=small.url(), kind="site", watch="on", added_at=NOW)])
    listed = [(site.url, len(site.pages), watched) for site, watched in candidates(store)]
    assert listed == [(big.url(), 2, False), (small.url(), 1, True)]
    dismiss_candidate(store, big.host)
    assert len(candidates(store)) == 1


def test_it_starts_from_confirmed_findings(serve, any_store, tmp_path):
    other = serve({"/": page(SAME_SUBJECT["en"])}, host="127.0.0.2")
    known = serve({"/t": page(WORKS["en"], links=[(other.url(), "more")])})
    flag(any_store, make_post(1, WORKS["en"], url=known.url("/t#p1")), verdict="confirmed")
    flag(any_store, make_post(2, WORKS["en"], url=known.url("/unreviewed")))
    assert [row["url"] for row in similar(tmp_path, topic="piracy")] == [other.url()]
    assert "/unreviewed" not in known.targets
    assert candidates(any_store)[0][0].like == ["piracy"]


def test_a_start_page_that_fails_is_named(serve):
    url = serve({}).url("/lost")
    result = crawl("similar", url=url, check=False)
    assert result.status != 0
    assert f"Cannot start from {url}: It answers HTTP 404" in result.stderr
