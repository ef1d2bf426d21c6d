import base64
from dataclasses import replace
from datetime import timedelta

import pytest

from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.posts import Revision
from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.actors.upkeep import catch_up
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import deliver
from sentinel.services.handover.overview import overview
from sentinel.services.handover.report import queue_due_reports, report_html
from tests.support.alerts import payloads
from tests.support.findings import NOW, filler, flag, make_post

WEEK = timedelta(days=7)


@pytest.fixture
def week(any_store):
    def advert(number, contact, days_ago, **fields):
        at = NOW - timedelta(days=days_ago)
        post = make_post(number, f"<b>4111 1111 1111 1111</b> {filler(number)} QQ {contact}")
        post = replace(post, first_seen=at, text=post.text if number == 2 else post.text[27:])
        flag(any_store, post, found_at=at, **fields)

    for number, days_ago in enumerate([10, 9, 1.5]):
        advert(number, 1000001, days_ago)
    for number in (3, 4, 5):
        advert(number, 2000002, 0.5, topic="fraud")
    any_store.update(Finding, {"post": "forum.example|5"}, {"verdict": "rejected"})
    gone = {"site": "forum.example", "revision": 1, "text": "", "content_hash": ""}
    any_store.put([Revision(id="r", post="forum.example|2", change="deleted", at=NOW, **gone)])
    site = {"url": "http://dark.example/", "kind": "forum", "added_at": NOW, "health": "blocked"}
    any_store.put([Site(id="dark.example", **site)])
    catch_up(any_store)
    return any_store


def test_a_week_at_a_glance(week):
    data = overview(week, NOW, WEEK)
    assert (data.findings, data.findings_before, data.backlog) == ([0, 0, 0, 0, 0, 1, 2], 2, 5)
    assert [(one.name, sum(one.counts)) for one in data.by_topic] == [("fraud", 2), ("piracy", 1)]
    assert [(one.findings, one.campaign.posts) for one in data.new_campaigns] == [(2, 3)]
    assert [(one.findings, one.campaign.posts) for one in data.growing_campaigns] == [(1, 3)]
    assert {one.name for one in data.new_contacts} == {"qq:2000002", "card:411111******1111"}
    assert ([one.topic for one in data.taken_down], data.came_back) == (["piracy"], [])
    assert [(one.site, one.problem) for one in data.blind] == [("dark.example", "refuses Sentinel")]

    html = report_html(data)
    assert "&lt;b&gt;4111 11** **** 1111" in html and "dark.example" in html
    assert not any(sign in html for sign in ("<script", "href=", "src=", "url("))
    assert "qq:2000002" not in report_html(overview(week, NOW, WEEK, topic="piracy"))
    assert sum(overview(week, NOW, 52 * WEEK).findings) == 5


def test_the_report_goes_out_once_a_period(any_store, serve):
    hook = serve(lambda hit: "ok")
    add_channel(any_store, f"json://{hook.host}/", report_period=WEEK, kinds=["report"])
    flag(any_store, make_post(1), found_at=utc_now() + timedelta(days=1))
    for days in (6, 8, 9):
        queue_due_reports(any_store, utc_now() + timedelta(days=days))
    list(deliver(any_store))
    [sent] = payloads(hook)
    assert "Findings: 1," in sent["message"]
    assert b"<h1>Sentinel report" in base64.b64decode(sent["attachments"][0]["base64"])
    queue_due_reports(any_store, utc_now() + 5 * WEEK)
    assert any_store.count(Message) == 2
