from dataclasses import replace
from datetime import timedelta

from sentinel.model.alerts import Message
from sentinel.model.campaigns import Mention, Tie
from sentinel.model.evidence import Evidence
from sentinel.model.findings import Finding
from sentinel.services.alerts.channels import add_channel
from sentinel.services.findings.evidence import exhibits_of, response_body
from sentinel.services.findings.recording import record_findings
from sentinel.services.review.triage import View, give_verdict
from tests.support.findings import NOW, flag, make_finding, make_post, make_response


def rescore_to_nothing(store, *posts, topics=None):
    record_findings(store, posts, [], kind="topic", topics=topics)


def bodies(store, post):
    exhibits = exhibits_of(store, [post.id])
    return [response_body(store.get(Evidence, exhibit.evidence)) for exhibit in exhibits]


def test_a_verdict_survives_recrawl_and_rescoring(any_store):
    post = make_post(1)
    [finding] = flag(any_store, post)
    give_verdict(any_store, {"id": finding.id}, "confirmed", View(), "seen")
    flag(any_store, post, score=0.6, found_at=NOW + timedelta(days=1))
    rescore_to_nothing(any_store, post)
    [stored] = any_store.find(Finding)
    assert (stored.verdict, stored.note, stored.score) == ("confirmed", "seen", 0.6)
    assert (stored.found_at, stored.key, stored.campaign) == (NOW, finding.key, finding.campaign)


def test_rescoring_drops_only_the_named_kind_and_topics(store):
    post = make_post(1)
    flag(store, post, topic="fraud")
    flag(store, post, topic="piracy")
    record_findings(store, [post], [make_finding(post, kind="copy")], kind="copy", topics=None)
    rescore_to_nothing(store, post, topics=["piracy"])
    assert set(store.values(Finding, ["kind", "topic"])) == {("topic", "fraud"), ("copy", "piracy")}


def test_rescoring_keeps_the_response_for_a_finding_that_returns(any_store):
    post = make_post(1, "discs, QQ 12345678")
    [first] = flag(any_store, post, fetched=make_response(b"page"))
    assert all(any_store.count(kind) for kind in (Finding, Mention, Tie))
    rescore_to_nothing(any_store, post)
    assert not any(any_store.count(kind) for kind in (Finding, Tie))
    assert bodies(any_store, post) == [b"page"]
    assert flag(any_store, post, topic="other")[0].evidence == first.evidence


def test_new_posts_without_findings_need_no_store():
    plan = record_findings(None, [make_post(1)], [], kind="topic", topics=None, new_posts=True)
    assert plan.steps == []


def test_a_response_is_kept_once_and_without_secrets(store):
    secrets = [("Set-Cookie", "sid=hush"), ("X-Csrf-Token", "hush"), ("Location", "/?k=hush")]
    posts = make_post(1), make_post(2)
    flag(store, *posts, fetched=make_response(b"page" * 1000, headers=secrets))
    flag(store, *posts, fetched=make_response(b"the same posts, another view count"))
    [evidence] = store.find(Evidence)
    assert evidence.headers == [("Content-Type", "text/html")]
    assert len(evidence.compressed_body) < 100
    assert bodies(store, posts[1]) == [b"page" * 1000]


def test_edits_erase_neither_the_finding_nor_its_evidence(store):
    post = make_post(1)
    [first] = flag(store, post, fetched=make_response(b"first"))
    flag(store, replace(post, revision=2), fetched=make_response(b"second"))
    for _ in range(2):
        rescore_to_nothing(store, replace(post, revision=3, text="nothing here"))
    [stored] = store.find(Finding)
    assert (stored.state, stored.evidence, stored.revision) == ("open", first.evidence, 2)
    assert (stored.reason, stored.text) == ("An offer", post.text)
    assert bodies(store, post) == [b"first", b"second"]


def test_a_finding_alerts_once_and_only_when_flagged_and_new(store):
    add_channel(store, "json://127.0.0.1:9/")
    loud, quiet, filtered = make_post(1), make_post(2), make_post(3)
    flag(store, loud)
    flag(store, quiet, alert=False)
    flag(store, filtered, flagged=False)
    rescore_to_nothing(store, loud, quiet)
    flag(store, loud, quiet)
    [message] = store.find(Message)
    assert all(part in message.body for part in ("An offer", loud.text[:5], loud.url))
    flag(store, filtered)
    assert store.count(Message) == 2
