"""Learning the time zone of a forum whose thread pages do not show it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from math import ceil

from sentinel.errors import InputError
from sentinel.extract.feeds import read_announcements
from sentinel.extract.induction.zone import HALF_HOUR, MAX_TIMES, MINUTE, refine_zone
from sentinel.extract.listing import feed_links
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.discovery.sample import Step
from sentinel.services.discovery.threads import ThreadFinder
from sentinel.store import Store
from sentinel.strategy.urls import clean_url, host_of
from sentinel.text.dates import MAX_OFFSET, find_date

MAX_POSTS = 500
# How far a forum's clock may run ahead, and how soon a post must be seen to count as fresh.
CLOCK_AHEAD = timedelta(minutes=3)
FRESH = timedelta(minutes=15)
# One burst of posts, or one daily notice, could be any number of hours old.
FEWEST_AUTHORS = 4
SHORTEST_SPAN = timedelta(hours=3)


def zone_from_feed(threads: ThreadFinder) -> Step[None]:
    """A feed dates the latest posts with a zone, and the sample's pages show them without."""
    sample, template = threads.sample, threads.template
    start = sample.document(sample.site.url)
    if start is None or template is None:
        return
    feeds = [url for url in map(clean_url, feed_links(start)) if host_of(url) in sample.site.hosts]
    posts = (post for doc in threads.pages.values() for post in threads.posts(doc))
    if feeds and any(post.time_basis == "assumed_utc" for post in posts):
        docs = list(filter(None, map(sample.document, sample.responses)))
        yield from sample.fetch(feeds[:1])
        if feed := sample.responses.get(feeds[0]):
            with suppress(InputError):  # The crawl reports a feed that cannot be read.
                refine_zone(template, docs, _instants(feed), sample.now)


def zone_from_new_posts(store: Store, site: Site) -> None:
    """A post that was fetched within minutes shows the forum's clock.

    No post is seen before it is written, so the freshest are those furthest ahead of our time.
    """
    template = site.layout.template if site.layout else None
    if template is None or template.zone or site.options.zone or not site.crawled_at:
        return
    where = {"site": site.id, "first_seen": {"$gt": site.crawled_at}, "time_basis": "assumed_utc"}
    leads = [
        (post.posted_at - post.first_seen, post)
        for post in store.find(Post, where, order=["-first_seen"], limit=MAX_POSTS)
        if post.posted_at and post.time_precision in (1, 60)
    ]
    if not leads:
        return
    offset = ceil((max(lead for lead, _ in leads) - CLOCK_AHEAD) / HALF_HOUR) * HALF_HOUR
    fresh = [post for lead, post in leads if lead >= offset - FRESH]
    if abs(offset) > MAX_OFFSET or len({post.author for post in fresh}) < FEWEST_AUTHORS:
        return
    if fresh[0].first_seen - fresh[-1].first_seen >= SHORTEST_SPAN:
        template.utc_offset = offset // MINUTE


def _instants(feed: Fetched) -> Iterator[datetime]:
    for item in islice(read_announcements(feed.url, feed.body), MAX_TIMES):
        written = find_date(item.stamp or "")
        if written and written.has_zone and (moment := written.moment(feed.date)):
            yield moment
