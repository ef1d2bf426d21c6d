"""Kinds, routes, sums of a campaign's alerts, and what a webhook gets."""

import json

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from sentinel.model.alerts import Message
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import deliver, queue_alert
from sentinel.services.findings.recording import record_findings
from tests.support.alerts import deliver_after, payloads, titles
from tests.support.commands import invoke
from tests.support.findings import OFFER, flag, make_finding, make_post


@pytest.fixture
def hook(serve):
    return serve(lambda hit: "ok")


def copies(numbers, site="forum.example"):
    return [make_post(number, f"{OFFER} Ref {number}", site=site) for number in numbers]


def test_a_campaign_alerts_once_and_then_sums_up_its_growth(any_store, hook):
    add_channel(any_store, f"json://{hook.host}/")
    flag(any_store, *copies(range(20)))
    flag(any_store, *copies(range(30)))
    flag(any_store, *copies(range(5), site="b.example"))
    assert any_store.count(Message) == 2
    deliver_after(any_store, minutes=1)
    assert titles(hook) == ["Sentinel: piracy on forum.example"]
    deliver_after(any_store, minutes=61)
    [growth] = payloads(hook)[1]["alerts"]
    assert (growth["kind"], growth["count"], len(growth["findings"])) == ("growth", 34, 34)
    assert "forum.example (29), b.example (5)" in payloads(hook)[1]["message"]

    flag(any_store, *copies([99]))
    list(deliver(any_store, flush=True))
    assert titles(hook)[2].endswith("has grown by 1")


def test_a_post_that_fits_two_topics_alerts_once(store, hook):
    add_channel(store, f"json://{hook.host}/")
    post = make_post(1)
    findings = [make_finding(post, "fraud", score=0.6), make_finding(post, "spam", score=0.9)]
    record_findings(store, [post], findings, kind="topic", topics=None)
    list(deliver(store, flush=True))
    assert titles(hook) == ["Sentinel: spam on forum.example"]


def test_health_goes_before_all_that_waits(any_store, hook):
    add_channel(any_store, f"json://{hook.host}/")
    flag(any_store, *map(make_post, range(3)))
    queue_alert(any_store, "down", "It is down", "", kind="health", site="forum.example")
    list(deliver(any_store))
    assert titles(hook)[0] == "It is down" and len(hook.hits) == 4


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        ({}, "down piracy fraud acme"),
        ({"kinds": ["health"]}, "down"),
        ({"topics": ["fraud", "acme"]}, "fraud"),
        ({"topics": ["fraud"], "watchlists": ["acme"]}, "fraud acme"),
        ({"topics": ["fraud"], "kinds": ["health", "finding"]}, "down fraud"),
        ({"sites": ["a"]}, "down piracy"),
    ],
)
def test_routes(store, hook, routes, expected):
    add_channel(store, f"json://{hook.host}/", **routes)
    queue_alert(store, "1", "down", "", kind="health", site="a")
    queue_alert(store, "2", "piracy", "", kind="finding", site="a", subject="piracy")
    queue_alert(store, "3", "fraud", "", kind="finding", site="b", subject="fraud")
    queue_alert(store, "4", "acme", "", kind="watchlist", site="b", subject="acme")
    list(deliver(store))
    assert sorted(titles(hook)) == sorted(expected.split())


def test_a_webhook_gets_signed_data_and_no_card_number(store, hook):
    add = "alert", "add", f"json://ann:pw@{hook.host}/", "--name", "hook"
    secret = invoke(*add).stdout.split()[-1]
    assert "whsec" not in invoke(*add).stdout
    flag(store, make_post(1, "QQ 10203040 付款 4111 1111 1111 1111"), score=0.75)
    deliver_after(store, seconds=1)
    [hit] = hook.hits
    [alert] = Webhook(secret).verify(hit.body, dict(hit.headers))["alerts"]
    assert (alert["kind"], alert["score"], alert["topic"]) == ("finding", 0.75, "piracy")
    assert sorted(alert["contacts"]) == ["card:411111******1111", "qq:10203040"]
    assert "1111 1111" not in json.dumps(payloads(hook))
    assert hit.headers["Authorization"].startswith("Basic ")
    renewed = invoke("alert", "secret", "hook").stdout.split()[-1]
    with pytest.raises(WebhookVerificationError):
        Webhook(renewed).verify(hit.body, dict(hit.headers))
