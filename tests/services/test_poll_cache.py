"""A poll is passed over only if reading it would have shown nothing new."""

from base64 import b64encode
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from sentinel.model.pages import Page
from sentinel.services.crawl.poll_cache import LIFETIME, PollCache, remember
from sentinel.services.parsing.reader import read_visit
from tests.support.forums import PRESETS, Forum
from tests.support.offline import Offline


class Poller:
    """Polls a listing that has a token, a clock and a count of visitors, and also reads each."""

    def __init__(self, store, forum, seed=0):
        self.crawl, self.cache, self.random = Offline(store, forum).run(), PollCache(), Random(seed)
        [self.page] = store.find(Page, {"kind": "listing", "depth": 1, "number": 1}, limit=1)
        self.shown = None

    def poll(self, pause=timedelta(seconds=7)):
        """Whether it was passed over, and whether its rows had changed."""
        self.crawl.now += pause
        fetched, now = self.crawl.fetch(self.page.url), self.crawl.now
        token = b64encode(self.random.randbytes(24)).decode()
        noise = f'<input value="{token}"><p>{now:%T}, {self.random.randrange(200)} online</p>'
        text = fetched.text.replace("</body>", f"{noise}</body>")
        fetched = replace(fetched, text=text, body=text.encode())
        visit = read_visit(self.crawl.site, self.page, fetched)
        is_skipped = self.cache.is_unchanged(self.page, fetched.url, fetched.body, now)
        if not is_skipped:
            self.cache.put(self.page.id, remember(visit, fetched, self.cache.get(self.page.id)))
            self.page.content_hash = visit.content_hash
        self.page.fetched_at = now
        before, self.shown = self.shown, [(row.url, row.title, row.mark) for row in visit.entries]
        return is_skipped, before != self.shown


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_passed_over_and_no_change_is(store, seed):
    forum = Forum(PRESETS["explicit"], threads=12, boards=1)
    poller, random, outcomes = Poller(store, forum, seed), Random(seed), []
    for _ in range(60):
        if random.random() < 0.1:
            forum.reply(random.choice(forum.readable(unlisted=False)), "One more word on this")
        outcomes.append(poller.poll())
    assert (True, True) not in outcomes and outcomes.count((False, True)) > 2
    assert outcomes.count((True, False)) > 30


def test_a_page_is_read_again_in_time_and_after_a_visit_that_was_not_stored(store):
    poller = Poller(store, Forum(PRESETS["explicit"], threads=12, boards=1))
    assert any(poller.poll()[0] for _ in range(6))
    assert not poller.poll(LIFETIME)[0]
    assert any(poller.poll()[0] for _ in range(6))
    poller.page.content_hash = None
    assert not poller.poll()[0]


def test_the_same_relative_date_is_news_after_a_longer_pause(store):
    poller = Poller(store, Forum(PRESETS["explicit"], threads=12, boards=1))
    page, fetched, cache = poller.page, poller.crawl.fetch(poller.page.url), PollCache()
    visit = read_visit(poller.crawl.site, page, fetched)
    visit.entries[0].relative, visit.entries[0].active_at = (
        True,
        fetched.date - timedelta(minutes=2),
    )
    cache.put(page.id, remember(visit, fetched, None))
    page.fetched_at = visit.at
    later = [visit.at + timedelta(minutes=minutes) for minutes in (1, 3)]
    assert [cache.is_unchanged(page, fetched.url, fetched.body, at) for at in later] == [
        True,
        False,
    ]
