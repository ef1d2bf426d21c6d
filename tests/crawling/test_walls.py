"""A page that is not the content is never an edit or a deletion."""

from contextlib import suppress

import pytest

from sentinel.errors import SiteTrouble
from sentinel.model.posts import Revision
from tests.support.forums import PRESETS, Forum, compare
from tests.support.notebook import NOT_FOUND, Notebook
from tests.support.offline import Offline
from tests.support.walls import FORUM_WALLS, JOIN, SITE_WALLS, SLOW_DOWN, behind, not_found


def run_behind(crawl, wall, site, after):
    crawl.handler = behind(wall, site, lambda tick: tick >= after)
    with suppress(SiteTrouble):
        crawl.run(revisit=True)
    crawl.handler = site


def has_stored_a_wall(crawl):
    return any(JOIN in post.text or SLOW_DOWN in post.text for post in crawl.posts())


@pytest.mark.parametrize("wall", FORUM_WALLS)
def test_a_wall_in_a_forum_sets_the_health_and_is_recovered_from(store, wall):
    forum = Forum(PRESETS["explicit"], threads=15)
    crawl = Offline(store, forum, forum.form.base).run()
    run_behind(crawl, wall, forum, after=4)
    assert crawl.site.health != "ok"
    assert not (store.count(Revision) or has_stored_a_wall(crawl))
    score = compare(forum, crawl.run(revisit=True).rows())
    assert (score.missed, score.extra, crawl.site.health) == ([], [], "ok")
    assert not store.count(Revision)


@pytest.mark.parametrize("wall", SITE_WALLS)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_wall_in_a_site_sets_the_health_and_is_recovered_from(store, wall, is_first):
    site = Notebook()
    crawl = Offline(store, site, kind="site")
    run_behind(crawl if is_first else crawl.run(), wall, site, after=7)
    assert crawl.site.health != "ok"
    assert not (store.count(Revision) or has_stored_a_wall(crawl))
    assert (len(crawl.run().posts()), crawl.site.health) == (len(site.pages) + 1, "ok")
    assert not store.count(Revision)


def test_a_thread_that_is_still_listed_is_not_gone(store):
    forum = Forum(PRESETS["explicit"], threads=15)
    crawl = Offline(store, forum, forum.form.base).run()
    hidden = f"t={forum.readable(unlisted=False)[0].id}"
    crawl.handler = lambda hit: (
        not_found(forum, hit, 0) if hit.target.endswith(hidden) else forum(hit)
    )
    assert crawl.run(revisit=True).posts(deleted=True) == []
    assert crawl.counts["failed"] or crawl.counts["missing"]


@pytest.mark.parametrize("answer", NOT_FOUND)
def test_a_site_s_own_way_of_saying_gone_is_learnt(store, answer):
    site = Notebook(not_found=answer)
    crawl = Offline(store, site, kind="site").run()
    del site.pages["/note-3"]
    assert [post.url[-7:] for post in crawl.run(revisit=True).posts(deleted=True)] == ["/note-3"]
    assert [revision.change for revision in store.find(Revision)] == ["deleted"]


def test_the_last_page_of_a_crawl_can_be_found_deleted(store):
    site = Notebook()
    crawl = Offline(store, site, kind="site").run().run(revisit=True)
    del site.pages[crawl.targets[-1]]
    assert len(crawl.run(revisit=True).posts(deleted=True)) == 1
