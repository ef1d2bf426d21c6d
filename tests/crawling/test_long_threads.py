"""A thread past `max_pages` loses its middle, and never its new replies."""

import pytest

from tests.support.forums import PRESETS, Forum
from tests.support.offline import Offline


@pytest.mark.parametrize("preset", ["explicit", "implicit", "board-and-offset"])
def test_the_end_of_a_long_thread_is_watched(store, preset):
    forum = Forum(PRESETS[preset], threads=12, boards=1)
    thread, size = forum.readable(unlisted=False)[0], forum.form.posts_per_page
    for number in range(12 * size):
        forum.reply(thread, f"Old reply number {number} to the longest thread of all")
    crawl = Offline(store, forum, forum.form.base).run(max_pages="3")
    texts = [post.text for post in crawl.posts()]
    assert thread.posts[-1].text in texts and thread.posts[6 * size].text not in texts

    news = [f"New reply number {number}, written after the crawl" for number in range(2 * size)]
    forum.advance(days=1)
    for text in news:
        forum.reply(thread, text)
    assert set(news) <= {post.text for post in crawl.run().posts()}
    assert thread.posts[6 * size].text not in [
        post.text for post in crawl.run(revisit=True).posts()
    ]
