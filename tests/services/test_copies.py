from dataclasses import replace

import pytest

from sentinel.errors import InputError
from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.works import Copy
from sentinel.services.alerts.channels import add_channel
from sentinel.services.copies.check import check_copies
from sentinel.services.copies.report import (
    aligned_passages,
    ranked_copies,
    state_of,
    takedown_list,
)
from sentinel.services.copies.works import add_work, publish_works, remove_works, scan_stored_posts
from sentinel.services.ingest.steps import Ingest
from sentinel.services.posts.changes import revise
from sentinel.store import open_store
from tests.support.findings import NOW, make_post
from tests.support.forums import Forum
from tests.support.offline import Offline
from tests.support.works import FILLER, SAME_SUBJECT, WORKS, register

WORK = WORKS["en"]
SENTENCES = WORK.split(". ")


def copied_posts(store):
    return sorted(found.post[-1] for found in store.find(Finding, {"kind": "copy"}))


def states(store):
    return [row["state"] for row in ranked_copies(store)]


def test_posts_are_checked_against_all_works(any_store):
    assert check_copies(any_store, [make_post(1, WORK)]) == []
    register(any_store, **WORKS)
    posts = [make_post(1, WORK + WORKS["ja"]), make_post(2, SAME_SUBJECT["en"]), make_post(3, "")]
    found = Ingest(any_store, ["piracy"]).save(posts)
    assert [(one.post[-1], one.kind, one.topic) for one in found] == [
        ("1", "copy", "en"),
        ("1", "copy", "ja"),
    ]
    assert aligned_passages(any_store, found[0], posts[0]) == [(WORK[:-1], WORK[:-1])]
    assert state_of(any_store, found[0]) == "live"


def test_a_running_crawl_sees_works_that_another_process_adds_and_removes(store, store_path):
    register(store, zh=WORKS["zh"])
    assert not check_copies(store, [make_post(1, WORK)])
    with open_store(str(store_path)) as other:
        register(other, en=WORK)
        assert check_copies(store, [make_post(1, WORK)])
        remove_works(other, ["en"])
    assert not check_copies(store, [make_post(1, WORK)])


def test_a_copy_split_over_a_thread_is_found_in_all_its_posts(any_store):
    register(any_store, en=WORK)
    ingest = Ingest(any_store, ["piracy"])
    ingest.save([make_post(1, SENTENCES[0], thread_id="t"), make_post(2, FILLER[0], thread_id="t")])
    ingest.save([make_post(3, SENTENCES[1], thread_id="other"), make_post(4, SENTENCES[2])])
    assert copied_posts(any_store) == []
    ingest.save([make_post(5, SENTENCES[1], thread_id="t")])
    assert copied_posts(any_store) == ["1", "5"]


def test_a_new_work_is_found_in_stored_posts_and_a_replaced_one_anew(any_store):
    Ingest(any_store, ["piracy"]).save([make_post(1, WORK), make_post(2, WORKS["zh"])])
    for text, expected in ((WORK, ["1"]), (WORKS["zh"], ["2"])):
        add_work(any_store, "tale", text, replace=True)
        assert list(scan_stored_posts(any_store, {"tale"}, publish_works(any_store))) == [2]
        assert copied_posts(any_store) == expected
        assert any_store.count(Copy) == 1


def test_an_edit_removes_a_copy_and_another_brings_it_back(store):
    register(store, en=WORK)
    ingest = Ingest(store, ["piracy"])
    (finding,) = ingest.save([make_post(1, WORK)])
    ingest.save([make_post(1, "Taken down")])
    assert states(store) == ["removed"]
    assert aligned_passages(store, finding, store.get(Post, finding.post))[0][1] == WORK[:-1]
    ingest.save([make_post(1, WORK)])
    assert states(store) == ["back"]


def test_a_deleted_post_is_removed_until_it_is_restored(store):
    register(store, en=WORK)
    Ingest(store, ["piracy"]).save([post := make_post(1, WORK)])
    store.put([revise(post, "deleted", NOW)[0]])
    assert states(store) == ["removed"]
    Ingest(store, ["piracy"]).save([replace(post)])
    assert states(store) == ["back"]


def test_an_undone_edit_leaves_a_copy_live_and_alerts_nobody(store):
    register(store, en=WORK)
    add_channel(store, "json://hook.test/")
    Ingest(store, ["piracy"]).save([make_post(1, WORK)])
    [before] = store.find(Post)
    Ingest(store, ["piracy"]).save([make_post(1, "Come back later")])
    check_copies(store, [before])
    store.put([before])
    assert (states(store), store.count(Message)) == (["live"], 1)


def test_a_rejected_excerpt_that_grows_into_the_work_is_listed_again(store):
    register(store, en=WORK)
    Ingest(store, ["piracy"]).save([make_post(1, WORK[:300])])
    store.update(Finding, {}, {"verdict": "rejected"})
    Ingest(store, ["piracy"]).save([make_post(1, WORK)])
    assert [row["verdict"] for row in takedown_list(store)] == [None]
    remove_works(store, ["en"])
    assert store.values(Finding, ["verdict"]) == [("rejected",)]


def test_the_pages_of_copies_found_in_stored_posts_are_watched(any_store):
    forum = Forum(threads=8)
    thread = forum.add_thread(WORK)
    Offline(any_store, forum).run()
    [before] = any_store.find(Page, {"series": str(thread.id)})
    list(scan_stored_posts(any_store, {"en"}, register(any_store, en=WORK)))
    after = any_store.get(Page, before.id)
    assert (before.queue, after.queue) == ("sweep", "urgent")
    assert after.sensitivity > 0.9 and after.next_visit < before.next_visit


def test_the_takedown_list_is_ranked_and_leaves_out_rejected_and_removed_copies(store):
    register(store, en=WORK)
    posts = [make_post(1, WORK[:400]), *(make_post(number, WORK) for number in (2, 3, 4))]
    Ingest(store, ["piracy"]).save(posts)
    Ingest(store, ["piracy"]).save([make_post(3, "Gone")])
    store.update(Finding, {"post": posts[3].id}, {"verdict": "rejected"})
    assert [row["url"] for row in takedown_list(store)] == [posts[1].url, posts[0].url]


def test_removing_a_work_keeps_only_reviewed_findings(any_store):
    register(any_store, en=WORK)
    first, _ = Ingest(any_store, ["piracy"]).save([make_post(1, WORK), make_post(2, WORK)])
    any_store.update(Finding, {"id": first.id}, {"verdict": "confirmed"})
    with pytest.raises(InputError, match="No work is called 'other'"):
        remove_works(any_store, ["en", "other"])
    assert copied_posts(any_store) == ["1", "2"]
    remove_works(any_store, ["en"])
    assert copied_posts(any_store) == ["1"]
    assert any_store.count(Copy) == 0
