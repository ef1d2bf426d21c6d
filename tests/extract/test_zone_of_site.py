"""Zones that are learnt from outside a forum's thread pages."""

from dataclasses import replace
from datetime import timedelta

import pytest

from sentinel.model.layout import ForumStructure
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.discovery.learner import StructureLearner
from sentinel.services.discovery.time_zone import zone_from_feed, zone_from_new_posts
from tests.extract.test_posts import NOW, TEMPLATE
from tests.support.forums import PRESETS, Forum, languages
from tests.support.offline import Offline


class LocalDates(languages.Dates):
    def write(self, at, now):
        return self.absolute.format(t=at + timedelta(hours=8))


def test_a_feed_shows_the_zone(store):
    forum = Forum(PRESETS["slug-then-id"], dates=LocalDates("{t:%Y-%m-%d %H:%M}"))

    def without_stated_zone(hit):
        reply = forum(hit)
        return replace(reply, body=reply.body.replace(b" UTC", b""))

    crawl = Offline(store, without_stated_zone)
    site = Site(id="forum.test", url=crawl.url, kind="forum", hosts=["forum.test"], added_at=NOW)
    learner = StructureLearner(site)
    for steps in (iter(learner.wanted, []), zone_from_feed(learner.threads)):
        for urls in steps:
            learner.sample.responses |= {url: crawl.fetch(url) for url in urls}
    assert learner.threads.template.utc_offset == 480


def offset_learnt(store, hours, delays, apart=timedelta(hours=2)):
    site = Site(id="forum.test", url="http://forum.test/", kind="forum", added_at=NOW)
    site.crawled_at, site.layout = NOW, ForumStructure(strategy="links", template=replace(TEMPLATE))
    posts = [
        Post(
            id=str(number),
            site=site.id,
            author=f"member{number}",
            text="Yes.",
            first_seen=NOW + number * apart,
            posted_at=NOW + number * apart + timedelta(hours=hours, minutes=-delay),
            time_basis="assumed_utc",
            time_precision=60,
        )
        for number, delay in enumerate(delays, 1)
    ]
    store.put(posts)
    zone_from_new_posts(store, site)
    return site.layout.template.utc_offset


@pytest.mark.parametrize("hours", [8, 5.5, 0, -5])
def test_posts_that_were_seen_fresh_show_the_zone(store, hours):
    assert offset_learnt(store, hours, [4, 95, 11, 700, -1, 8]) == 60 * hours


def test_late_visits_and_one_burst_of_posts_show_nothing(store):
    assert offset_learnt(store, 8, [40, 95, 130, 700, 61, 180]) is None
    assert offset_learnt(store, 8, [301, 302, 303, 304, 305, 306], timedelta(seconds=1)) is None
