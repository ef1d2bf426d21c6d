"""What looks like a change and is none, and what looks like none and is one."""

import re
from datetime import timedelta
from random import Random

import pytest

from sentinel.model.posts import Revision
from tests.support.forums import PRESETS, Forum, compare
from tests.support.notebook import Notebook
from tests.support.offline import Offline
from tests.support.tiny_forum import TinyForum


def changes(store):
    return [revision.change for revision in store.find(Revision)]


def rewritten(pages, change):
    return lambda hit: (html := pages.get(hit.target)) and change(html)


@pytest.mark.parametrize(
    "noise",
    [
        '<span style="display:none">{}</span>',
        '<font style="font-size:0">{}</font>',
        '<i class="jam">{}</i>',
    ],
)
def test_invisible_noise_is_no_edit(store, noise):
    forum, random = TinyForum().with_boards(), Random(1)

    def jam(_):
        return noise.format("".join(random.choices("bcdfg123#%", k=9))) + " That\u200b makes"

    crawl = Offline(store, rewritten(forum, lambda html: re.sub("That makes", jam, html)))
    crawl.run().run(revisit=True)
    assert changes(store) == []
    assert {post.text.replace("\u200b", "") for post in crawl.posts()} == forum.texts


def test_reordered_entries_are_no_edit(store):
    site = Notebook()
    crawl = Offline(store, site, kind="site").run()
    site.shuffles = True
    crawl.run(revisit=True)
    assert changes(store) == []


def test_a_relative_date_in_a_quote_is_no_edit(store):
    forum, age = TinyForum().with_boards(), ["3 hours ago"]
    quote = '<div class="body"><blockquote>Pebble wrote {}:<br>Water them at dusk.</blockquote>'
    handler = rewritten(
        forum, lambda html: html.replace('<div class="body">', quote.format(*age), 1)
    )
    crawl = Offline(store, handler).run()
    age[0] = "2 days ago"
    assert any(post.quotes for post in crawl.run(revisit=True).posts())
    assert changes(store) == []


def test_a_newest_first_thread_loses_nothing_and_keeps_its_opener(store):
    forum = Forum(PRESETS["explicit"], threads=15, newest_first=True)
    crawl = Offline(store, forum, forum.form.base).run()
    thread = max(forum.readable(unlisted=False), key=lambda thread: len(thread.posts))
    forum.advance(days=1)
    for _ in range(13):
        forum.reply(thread)
    score = compare(forum, crawl.run().rows())
    assert (score.missed, score.extra, changes(store)) == ([], [], [])
    openers = [p.text for p in crawl.posts() if p.thread_id == str(thread.id) and not p.reply]
    assert openers == [thread.posts[0].text]


def test_a_reused_id_is_a_new_post(store):
    forum = Forum(PRESETS["explicit"], threads=15)
    crawl = Offline(store, forum, forum.form.base).run()
    old = max(forum.readable(unlisted=False), key=lambda thread: len(thread.posts)).posts[-1]
    forum.edit(old, "Something else entirely, by somebody else.", notice=False)
    old.author, old.at = old.author + 1, old.at + timedelta(days=3)
    (new,) = (post for post in crawl.run(revisit=True).posts() if post.text == old.text)
    assert (new.revision, changes(store)) == (1, ["deleted"])


def test_a_title_s_edit_is_an_edit_of_the_opening_post(store):
    forum = TinyForum().with_boards()
    crawl = Offline(store, forum).run()
    opener = next(post for post in crawl.posts() if not post.reply)
    for url, html in forum.items():
        forum[url] = html.replace(opener.title, "Cheap seeds for sale, write to me")
    crawl.run(revisit=True)
    assert [(old.post, old.title) for old in store.find(Revision)] == [(opener.id, opener.title)]


@pytest.mark.parametrize(
    "wrong",
    [
        {"author_selector": "i"},
        {"timezone": "Asia/Tokyo"},
        {"body_selector": "div.post > *"},
    ],
)
def test_a_mended_option_corrects_stored_posts_without_a_revision(store, wrong):
    forum = TinyForum().with_boards()
    forum |= {url: html.replace("<time", "<i>Member</i> <time") for url, html in forum.items()}
    pages = rewritten(
        forum, lambda html: re.sub(r'datetime="(.*?)\+00:00"', r'datetime="\1"', html)
    )

    def read(crawl):
        return {(post.text, post.author, post.posted_at) for post in crawl.posts()}

    crawl = Offline(store, pages).run(**wrong)
    misread = read(crawl)
    mended = read(crawl.run(**dict.fromkeys(wrong, "")))
    assert mended.isdisjoint(misread) and changes(store) == []
    assert {text for text, _, _ in mended} == forum.texts


def test_a_post_that_is_cut_at_a_limit_says_so(store):
    forum = TinyForum().with_boards()
    address = next(url for url in forum if url.startswith("/talk"))
    links = "".join(f'<a href="https://shop{n}.example/">shop</a> ' for n in range(1200))
    forum[address] = forum[address].replace("That makes", f"{links}That makes", 1)
    assert [post.truncated for post in Offline(store, forum).run().posts() if post.truncated] == [
        ["links"]
    ]
