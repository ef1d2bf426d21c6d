from contextlib import nullcontext
from datetime import timedelta
from itertools import count

import pytest

from sentinel.model.alerts import Message
from sentinel.model.campaigns import Mention
from sentinel.model.evidence import Evidence, Exhibit
from sentinel.model.findings import Finding
from sentinel.model.posts import Link, Post, Revision
from sentinel.services.admin.prune import Pruned, prune
from sentinel.services.alerts.channels import add_channel
from sentinel.services.findings.recording import remove_findings
from sentinel.services.ingest.rescore import rescore
from sentinel.services.posts import batches
from sentinel.services.review.triage import View, give_verdict, set_note
from sentinel.services.topics.catalog import load_topics
from sentinel.store import open_store
from sentinel.store.search import text_index
from tests.support.findings import NOW, OFFER, flag, make_post, make_response

CUTOFF = NOW + timedelta(days=1)


def add_history(store, post):
    common = {"id": post.id, "site": post.site, "post": post.id}
    store.put([Link(**common, source="", target="", target_host="")])
    store.put([Revision(**common, change="edited", at=NOW, revision=1, text="", content_hash="")])


def test_old_posts_go_with_all_that_is_theirs_but_confirmed_ones_stay(any_store):
    confirmed, neighbour, alone = (make_post(number) for number in range(3))
    young, edited = make_post(3, first_seen=CUTOFF), make_post(4, changed_at=CUTOFF)
    [finding, _] = flag(any_store, confirmed, neighbour, fetched=make_response(b"shared"))
    flag(any_store, alone, fetched=make_response(b"own"))
    any_store.put([young, edited])
    add_history(any_store, confirmed)
    add_history(any_store, alone)
    give_verdict(any_store, {"id": finding.id}, "confirmed", View())

    counts = [Pruned(posts=2, findings=2, spared=1)]
    assert list(prune(any_store, CUTOFF, dry_run=True)) == counts
    assert any_store.count(Post) == 5
    assert list(prune(any_store, CUTOFF)) == counts
    assert {post.id for post in any_store.find(Post)} == {confirmed.id, young.id, edited.id}
    for kind in (Finding, Link, Revision):
        assert any_store.values(kind, ["post"]) == [(confirmed.id,)]
    assert any_store.values(Evidence, ["id"]) == [(finding.evidence,)]


def test_batches_miss_no_post_of_the_site_when_times_repeat(store, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 3)
    store.put([make_post(n, first_seen=NOW + timedelta(seconds=n // 5)) for n in range(23)])
    store.put([make_post(1, site="b.example")])
    for dry_run in (True, False):
        pruned = prune(store, CUTOFF, site="forum.example", dry_run=dry_run)
        assert sum(batch.posts for batch in pruned) == 23
    assert store.values(Post, ["site"]) == [("b.example",)]


def test_batches_double_up_to_a_limit(store, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)
    monkeypatch.setattr("sentinel.services.admin.prune.LARGE_BATCH", 6)
    store.put([make_post(n, first_seen=NOW + timedelta(seconds=n)) for n in range(23)])
    assert [batch.posts for batch in prune(store, CUTOFF)] == [2, 2, 4, 6, 6, 3]


def test_a_pruned_post_that_is_crawled_again_does_not_alert_again(store):
    add_channel(store, "json://127.0.0.1:9/")
    flag(store, make_post(1))
    assert store.update(Message, {}, {"sent_at": NOW}) == 1
    list(prune(store, CUTOFF))
    flag(store, make_post(1))
    assert (store.count(Finding), store.count(Message)) == (1, 0)


def test_a_note_spares_a_post_and_a_response_without_a_finding_goes(any_store):
    [noted] = flag(any_store, make_post(1), fetched=make_response(b"noted"))
    set_note(any_store, {"id": noted.id}, "Ask the host")
    remove_findings(any_store, flag(any_store, make_post(2), fetched=make_response(b"lapsed")))
    assert list(prune(any_store, CUTOFF)) == [Pruned(posts=1, findings=0, spared=1)]
    assert any_store.values(Evidence, ["id"]) == [(noted.evidence,)]


def test_findings_without_a_post_go_unless_they_are_new(any_store):
    flag(any_store, make_post(1, OFFER), fetched=make_response(b"page"))
    [young] = flag(any_store, make_post(2), found_at=CUTOFF)
    any_store.delete(Post, {})
    assert list(prune(any_store, CUTOFF)) == [Pruned(posts=0, findings=1, spared=0)]
    assert any_store.values(Finding, ["id"]) == [(young.id,)]
    assert not any(any_store.count(kind) for kind in (Mention, Exhibit, Evidence))


def interrupt(store, calls, other):
    """Run `other` after so many operations of a store that, like MongoDB, has no transactions."""
    done = count()

    def counted(operation):
        def run(*args, **kwargs):
            if next(done) == calls:
                other()
            return operation(*args, **kwargs)

        return run

    store.batch = nullcontext
    for name in ("put", "add", "update", "delete", "find", "values"):
        setattr(store, name, counted(getattr(store, name)))
    return done


@pytest.mark.parametrize("interrupted", ["rescore", "prune"])
def test_rescoring_beside_pruning_leaves_no_orphan(store, store_path, interrupted):
    post, topics = make_post(1, OFFER), load_topics(store, ["piracy"])
    jobs = {
        "rescore": lambda on: list(rescore(on, [post], topics, dry_run=False)),
        "prune": lambda on: list(prune(on, CUTOFF)),
    }
    first, second = jobs.pop(interrupted), *jobs.values()
    for calls in count():
        store.put([post])
        with open_store(str(store_path)) as other:
            done = interrupt(other, calls, lambda: second(store))
            first(other)
        if next(done) <= calls:
            break
        assert [store.count(kind) for kind in (Post, Finding, Mention)] == [0, 0, 0], calls
        assert not text_index(store).numbers(), calls
    assert calls > 10
