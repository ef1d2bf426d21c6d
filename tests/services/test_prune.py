from datetime import timedelta

from sentinel.model.alerts import Message
from sentinel.model.evidence import Evidence
from sentinel.model.findings import Finding
from sentinel.model.posts import Link, Post, Revision
from sentinel.services import selection
from sentinel.services.channels import add_channel
from sentinel.services.prune import Pruned, prune
from sentinel.services.review import View, give_verdict
from tests.support.findings import NOW, flag, make_post, make_response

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
    monkeypatch.setattr(selection, "BATCH", 3)
    store.put([make_post(n, first_seen=NOW + timedelta(seconds=n // 5)) for n in range(23)])
    store.put([make_post(1, site="b.example")])
    for dry_run in (True, False):
        batches = prune(store, CUTOFF, site="forum.example", dry_run=dry_run)
        assert sum(batch.posts for batch in batches) == 23
    assert store.values(Post, ["site"]) == [("b.example",)]


def test_batches_double_up_to_a_limit(store, monkeypatch):
    monkeypatch.setattr(selection, "BATCH", 2)
    monkeypatch.setattr("sentinel.services.prune.LARGE_BATCH", 6)
    store.put([make_post(n, first_seen=NOW + timedelta(seconds=n)) for n in range(23)])
    assert [batch.posts for batch in prune(store, CUTOFF)] == [2, 2, 4, 6, 6, 3]


def test_a_pruned_post_that_is_crawled_again_does_not_alert_again(store):
    add_channel(store, "json://127.0.0.1:9/")
    flag(store, make_post(1))
    assert store.update(Message, {}, {"sent_at": NOW}) == 1
    list(prune(store, CUTOFF))
    flag(store, make_post(1))
    assert (store.count(Finding), store.count(Message)) == (1, 0)
