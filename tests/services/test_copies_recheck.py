"""A copy is removed when it is gone, and not when it has moved or stands behind a wall."""

import asyncio
from itertools import count

import pytest

from sentinel.errors import SiteError
from sentinel.model.alerts import Message
from sentinel.model.works import Copy
from sentinel.services.alerts.channels import add_channel
from sentinel.services.copies.check import check_visit
from sentinel.services.copies.recheck import recheck
from sentinel.services.copies.report import ranked_copies
from sentinel.services.copies.sightings import known_copies
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.ingest.steps import Ingest
from sentinel.services.web.copy_pages import pages_to_recheck, read_page, record_page
from tests.support import walls
from tests.support.forums import Forum
from tests.support.notebook import NOT_FOUND, Notebook
from tests.support.offline import ORIGIN, Offline
from tests.support.server import Reply, redirect
from tests.support.works import WORKS, register

WORK = WORKS["en"]


@pytest.fixture(autouse=True)
def copy_check(monkeypatch):
    """Gives the offline crawl the pipeline that it lacks."""
    commit = Crawl.commit

    def checked(crawl, visit):
        if visit.status == "present":
            visit.findings += check_visit(crawl.store, visit)
        commit(crawl, visit)

    monkeypatch.setattr(Crawl, "commit", checked)


class Watch(Offline):
    """A site with copies: `run` crawls it, and `recheck` is `crawl copies`."""

    def __init__(self, store, site, kind="forum"):
        super().__init__(store, site, kind=kind)
        register(store, en=WORK)
        self.doubts = []

    def find(self, *paths):
        """Store pages as a search of the web does."""
        for fetched in (self.fetch(ORIGIN + path) for path in paths):
            record_page(self.store, Ingest(self.store), fetched.url, fetched, read_page(fetched))

    def recheck(self):
        self.targets, self.doubts = [], []
        for url in pages_to_recheck(self.store, "en"):
            fetched = self.fetch(url)
            for known in known_copies(self.store, [url]):
                try:
                    asyncio.run(recheck(known, url, fetched, self._fetch, self))
                except SiteError as error:
                    self.doubts.append(str(error))
        return self.states

    @property
    def states(self):
        return sorted(row["state"] for row in ranked_copies(self.store))

    async def _fetch(self, url):
        return self.fetch(url)

    async def in_store(self, work, *args):
        return work(self.store, *args)

    async def analyse(self, work, *args):
        return work(*args)


def forum_with_copy(store, place, replies=25, **form):
    """The copy is the post at this place in a thread of three pages."""
    forum = Forum(threads=10, posts_per_page=10, **form)
    thread = forum.add_thread()
    for _ in range(replies):
        forum.advance(minutes=7)
        forum.reply(thread)
    thread.posts[place].text = WORK
    watch = Watch(store, forum).run()
    assert watch.states == ["live"]
    return watch, forum, thread


def site_with_copies(store, is_crawled, not_found="404", paths=("/note-1",)):
    site = Notebook(not_found=not_found)
    site.pages |= {path: [path, WORK] for path in paths}
    watch = Watch(store, site, "site")
    watch.run() if is_crawled else watch.find(*paths)
    assert watch.states == ["live"] * len(paths)
    return watch, site


@pytest.mark.parametrize("past_end", ["first", "empty", "missing"])
@pytest.mark.parametrize(("place", "deleted"), [(10, 1), (25, 6), (25, 12)])
def test_a_copy_that_moves_to_an_earlier_page_is_followed(store, place, deleted, past_end):
    watch, forum, thread = forum_with_copy(store, place, past_end=past_end)
    [before] = store.find(Copy)
    for post in thread.posts[1 : 1 + deleted]:
        forum.delete(post)
    assert (watch.recheck(), watch.doubts) == (["live"], [])
    assert store.find(Copy)[0].page_url != before.page_url
    assert (watch.recheck(), len(watch.targets)) == (["live"], 1)


def test_a_copy_that_moves_to_a_page_that_was_never_crawled_is_followed(any_store):
    watch, forum, thread = forum_with_copy(any_store, 9, replies=9)
    thread.posts.insert(1, thread.posts.pop(thread.posts.index(forum.reply(thread))))
    assert (watch.recheck(), watch.doubts) == (["live"], [])


@pytest.mark.parametrize("missing", [200, 403, 302])
def test_a_deleted_thread_is_gone_as_its_forum_says_it(store, missing):
    watch, forum, thread = forum_with_copy(store, 12, missing=missing)
    forum.delete(thread)
    assert watch.recheck() == ["removed"], watch.doubts


def test_a_deleted_copy_that_was_alone_on_the_last_page_is_gone(store):
    watch, forum, thread = forum_with_copy(store, 10, replies=10, past_end="empty")
    forum.delete(thread.posts[10])
    assert watch.recheck() == ["removed"], watch.doubts


@pytest.mark.parametrize("walled_request", range(2))
def test_one_throttled_request_does_not_lose_a_moved_copy(store, walled_request):
    watch, forum, thread = forum_with_copy(store, 10)
    forum.delete(thread.posts[1])
    watch.handler = walls.behind(walls.themed, forum, lambda tick: tick == walled_request)
    assert watch.recheck() == ["live"]


@pytest.mark.parametrize("how", ["edited", "deleted", "thread"])
@pytest.mark.parametrize("remover", ["recheck", "crawl"])
@pytest.mark.parametrize("finder", ["recheck", "crawl"])
def test_a_removed_copy_is_back_at_the_next_fetch(store, how, remover, finder):
    watch, forum, thread = forum_with_copy(store, 12)
    add_channel(store, "json://hook.test/")
    post = thread.posts[12]
    look = {"recheck": watch.recheck, "crawl": lambda: watch.run(revisit=True).states}
    if how == "edited":
        forum.edit(post)
    else:
        forum.delete(thread if how == "thread" else post)
    assert look[remover]() == ["removed"], watch.doubts
    forum.edit(post, WORK)
    forum.restore(post)
    forum.restore(thread)
    for name in (finder, "crawl", "recheck"):
        assert look[name]() == ["back"]
    assert sum("is back" in message.title for message in store.find(Message)) == 1


def test_a_neighbouring_copy_says_nothing_of_a_removed_one(store):
    watch, forum, thread = forum_with_copy(store, 12)
    forum.edit(thread.posts[13], WORK)
    watch.run(revisit=True)
    forum.edit(thread.posts[12])
    for _ in range(2):
        assert watch.recheck() == ["live", "removed"]


@pytest.mark.parametrize("wall", walls.FORUM_WALLS)
@pytest.mark.parametrize(("place", "replies"), [(1, 1), (12, 25)])
def test_no_wall_removes_a_forums_copy(store, wall, place, replies):
    watch, forum, _ = forum_with_copy(store, place, replies)
    watch.handler = walls.behind(wall, forum, lambda tick: True)
    assert watch.recheck() == ["live"]


@pytest.mark.parametrize("is_crawled", [True, False])
@pytest.mark.parametrize("wall", walls.SITE_WALLS)
@pytest.mark.parametrize(
    "is_walled", [lambda tick: True, lambda tick: tick < 1, lambda tick: tick % 2 == 0]
)
def test_no_wall_removes_a_pages_copy(store, is_crawled, wall, is_walled):
    watch, site = site_with_copies(store, is_crawled)
    watch.handler = walls.behind(wall, site, is_walled)
    assert watch.recheck() == ["live"]


@pytest.mark.parametrize("is_crawled", [True, False])
def test_a_wall_that_spares_the_start_page_removes_nothing(any_store, is_crawled):
    watch, site = site_with_copies(any_store, is_crawled, paths=["/note-1", "/note-2"])
    ticks = count()
    watch.handler = lambda hit: (
        walls.countdown(site, hit, next(ticks)) if hit.path in site.pages else site(hit)
    )
    assert (watch.recheck(), len(watch.doubts)) == (["live", "live"], 2)


@pytest.mark.parametrize("is_crawled", [True, False])
def test_a_host_that_refuses_everything_removes_nothing(store, is_crawled):
    watch, site = site_with_copies(store, is_crawled, "403")
    watch.handler = lambda hit: NOT_FOUND["403"](site)
    assert watch.recheck() == ["live"]
    assert "HTTP 403, as do other pages" in watch.doubts[0]


def test_a_page_that_alone_is_forbidden_is_not_gone(store):
    watch, site = site_with_copies(store, is_crawled=True)
    watch.handler = lambda hit: Reply("Not for you", 403) if hit.path == "/note-1" else site(hit)
    assert watch.recheck() == ["live"]


@pytest.mark.parametrize("is_crawled", [True, False])
@pytest.mark.parametrize("not_found", NOT_FOUND)
def test_a_copy_is_gone_as_its_host_says_it(store, is_crawled, not_found):
    paths = ["/note-1", "/note-2"]
    watch, site = site_with_copies(store, is_crawled, not_found, paths)
    pages = {path: site.pages.pop(path) for path in paths}
    assert watch.recheck() == ["removed", "removed"], watch.doubts
    assert (watch.recheck(), len(watch.targets)) == (["removed", "removed"], 2)
    site.pages |= pages
    assert (watch.run(revisit=True).states if is_crawled else watch.recheck()) == ["back", "back"]


@pytest.mark.parametrize("is_crawled", [True, False])
@pytest.mark.parametrize("answer", ["another text", "the start page"])
def test_a_page_that_alone_has_changed_has_lost_its_copy(store, is_crawled, answer):
    watch, site = site_with_copies(store, is_crawled)
    site.pages["/note-1"] = site.paragraphs()
    if answer == "the start page":
        watch.handler = lambda hit: redirect("/") if hit.path == "/note-1" else site(hit)
    assert watch.recheck() == ["removed"], watch.doubts
