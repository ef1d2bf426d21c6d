"""Every change is recorded once, and nothing else is recorded as one."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.errors import SiteTrouble
from sentinel.model.posts import Post, Revision
from sentinel.store import open_store
from tests.support.forums import PRESETS, Forum, compare, layouts, schemes
from tests.support.offline import Offline


def crawled(store, name="explicit", **changes):
    forum = Forum(PRESETS[name], **changes)
    return forum, Offline(store, forum, forum.form.base).run()


def changes(store):
    return sorted(revision.change for revision in store.find(Revision))


def longest(forum):
    return max(forum.readable(unlisted=False), key=lambda thread: len(thread.posts))


@pytest.mark.parametrize("name", ["explicit", "slug-then-id", "slug-only", "board-and-offset"])
def test_an_update_costs_what_changed(store, name):
    forum, crawl = crawled(store, name, threads=200)
    forum.advance(days=1)
    forum.reply(forum.readable(unlisted=False)[0], "A late answer to the oldest thread")
    forum.reply(longest(forum))
    forum.add_thread()
    forum.served.clear()
    crawl.run()
    assert crawl.counts["posts"] == 3
    assert forum.served["thread"] <= 8
    assert forum.served["board"] <= 5


def test_an_update_counts_on_to_an_unlisted_thread(store):
    forum, crawl = crawled(store)
    forum.add_thread(listed=False)
    assert crawl.run().counts["posts"] == 1


@pytest.mark.parametrize("name", ["explicit", "slug-only", "millions", "no-pattern"])
def test_counters_clocks_and_adverts_are_no_change(store, name):
    forum, crawl = crawled(store, name, adverts=True, related=True)
    before = store.find(Post, order=["id"])
    forum.advance(days=3)
    crawl.run(revisit=True)
    assert store.find(Post, order=["id"]) == before


def test_an_edit_a_deletion_and_a_return_are_each_recorded_once(any_store):
    forum, crawl = crawled(any_store, "slug-only", threads=12)
    thread = longest(forum)
    edited, removed = thread.posts[0], thread.posts[1]
    old_text = edited.text
    forum.edit(edited, "Now this post says something else entirely.")
    forum.delete(removed)
    crawl.run(revisit=True).run(revisit=True)
    assert changes(any_store) == ["deleted", "edited"]
    (revision,) = any_store.find(Revision, {"change": "edited"})
    assert revision.text.split() == old_text.split()
    assert any_store.get(Post, revision.post).revision == 2
    forum.restore(removed)
    crawl.run(revisit=True).run(revisit=True)
    assert changes(any_store) == ["deleted", "edited", "restored"]
    assert crawl.posts(deleted=True) == []


@pytest.mark.parametrize("past_end", ["last", "first", "empty", "missing"])
def test_posts_that_shift_between_pages_are_not_deleted(store, past_end):
    forum, crawl = crawled(store, past_end=past_end)
    thread = longest(forum)
    for post in thread.posts[1:14]:
        forum.delete(post)
    crawl.run()
    crawl.run(revisit=True)
    assert changes(store) == ["deleted"] * 13
    score = compare(forum, crawl.rows())
    assert (score.missed, score.extra) == ([], [])


def test_a_page_that_flips_between_two_versions_is_no_change(store):
    forum, crawl = crawled(store)
    thread = forum.readable()[0]
    post, texts = thread.posts[0], [thread.posts[0].text, "The other cache has this version."]

    def flipping(hit):
        if hit.target == forum.links.thread(thread):
            texts.reverse()
            post.text = texts[0]
        return forum(hit)

    crawl.handler = flipping
    for _ in range(3):
        crawl.run(revisit=True)
    assert changes(store) == []


def test_a_return_to_an_earlier_text_counts_once_it_has_lasted(store):
    forum, crawl = crawled(store)
    post = forum.readable()[0].posts[0]
    first = post.text
    forum.edit(post)
    crawl.run(revisit=True)
    forum.edit(post, first)
    crawl.run(revisit=True)
    assert changes(store) == ["edited"]
    crawl.now += timedelta(days=1)
    crawl.run(revisit=True)
    assert changes(store) == ["edited", "edited"]


@pytest.mark.parametrize(
    ("trouble", "health"),
    [("outage", "outage"), ("maintenance", "outage"), ("ban", "blocked"), ("challenge", "blocked")],
)
@pytest.mark.parametrize("after", [0, 12])
def test_trouble_deletes_nothing_and_is_made_up_for(store, trouble, health, after):
    forum, crawl = crawled(store)
    forum.edit(forum.readable()[0].posts[0])

    def failing(hit):
        forum.trouble = trouble if len(crawl.targets) > after else None
        return forum(hit)

    crawl.handler = failing
    with pytest.raises(SiteTrouble) as raised:
        crawl.run(revisit=True)
    assert raised.value.health == health
    crawl.handler, forum.trouble = forum, None
    crawl.run()
    assert changes(store) == ["edited"]


def test_threads_that_all_answer_404_are_not_deleted(store):
    forum, crawl = crawled(store)
    crawl.handler = lambda hit: None if "showthread" in hit.path else forum(hit)
    for _ in range(3):
        with pytest.raises(SiteTrouble):
            crawl.run(revisit=True)
    assert changes(store) == []


@pytest.mark.parametrize(
    "redesign",
    [
        {"layout": layouts.LISTS},
        {"scheme": schemes.SHORT},
        {"scheme": schemes.SHORT, "layout": layouts.LISTS, "redirects": True},
    ],
    ids=["theme", "addresses", "both"],
)
def test_a_redesign_is_learnt_and_posts_keep_their_identities(store, redesign):
    forum, crawl = crawled(store)
    before = {post.id for post in crawl.posts()}
    forum.redesign(**redesign)
    forum.reply(longest(forum))
    crawl.run()
    assert crawl.counts["posts"] == 1
    crawl.run(revisit=True)
    assert before < {post.id for post in crawl.posts()}
    assert (len(crawl.posts()), changes(store)) == (len(before) + 1, [])


@settings(max_examples=12)
@given(st.randoms(use_true_random=False), st.sampled_from(["explicit", "slug-only", "millions"]))
def test_after_any_history_the_store_matches_the_forum(tmp_path_factory, random, name):
    with open_store(str(tmp_path_factory.mktemp("history") / "store.db")) as store:
        forum, crawl = crawled(store, name, threads=15)
        for _ in range(3):
            for _ in range(4):
                thread = random.choice(forum.readable(unlisted=False))
                post = random.choice(thread.visible_posts)
                random.choice(
                    [
                        forum.add_thread,
                        lambda: forum.reply(thread),  # noqa: B023
                        lambda: forum.edit(post),  # noqa: B023
                        lambda: forum.delete(thread if post is thread.posts[0] else post),  # noqa: B023
                    ]
                )()
            forum.advance(days=1)
            crawl.run()
        crawl.run(revisit=True)
        score = compare(forum, crawl.rows(), unlisted=crawl.site.layout.strategy == "ids")
        assert (score.missed, score.extra) == ([], [])
