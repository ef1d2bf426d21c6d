"""A first crawl runs at the polite rate and says how long it needs."""

from datetime import timedelta

from sentinel.model.pages import Page
from sentinel.services.sites.first_crawl import time_left
from tests.support.simulation import DAY, HOUR, TraceForum, Watch


def old_forum(threads):
    start = 1000 * DAY
    rows = [{"thread": n, "board": 0, "created": n, "posts": []} for n in range(1, threads)]
    rows.append({"thread": threads, "board": 0, "created": start, "posts": [start]})
    return TraceForum(rows)


def test_a_first_crawl_is_not_held_back_by_the_default_budget(store):
    forum = old_forum(3000)
    watch = Watch(store, forum).run(forum.start + HOUR)
    assert watch.site.crawled_at


def test_the_time_left_is_about_right(store):
    forum = old_forum(1200)
    watch = Watch(store, forum).run(forum.start + 300)
    fetched = store.count(Page, {"fetched_at": {"$ne": None}})
    queued = store.count(Page, {"priority": {"$ne": None}})
    end = watch.now + time_left(store, watch.site, fetched, queued, watch.now)
    watch.run(forum.start + HOUR)
    assert queued < 100 and abs(end - watch.site.crawled_at) < timedelta(minutes=2)
