"""Whatever stands in the way for a while, the recorded history is the true one."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from sentinel.errors import SiteTrouble
from sentinel.model.posts import Revision
from tests.support.forums import PRESETS, Forum, compare
from tests.support.notebook import NOT_FOUND, Notebook
from tests.support.offline import Offline
from tests.support.walls import FORUM_WALLS, SITE_WALLS, behind, no_replies

# The emulated MongoDB is slow.
CASES = [*(("sqlite", seed) for seed in range(12)), ("mongo", 12)]


def crawl_behind(crawl, site, wall, random):
    """The wall rises at some request, and stays, falls again, or comes and goes."""
    start, length, period = random.randrange(20), random.randrange(4, 20), random.choice([2, 3])
    spans = [
        lambda tick: tick >= start,
        lambda tick: start <= tick < start + length,
        lambda tick: tick // 3 % period == 0 and tick > 1,
    ]
    # Replies that are hidden from two fetches, and then shown, were deleted for all one can know.
    crawl.handler = behind(wall, site, random.choice(spans[: 1 if wall is no_replies else 3]))
    with suppress(SiteTrouble):
        crawl.run(revisit=True)
    crawl.handler = site


def history(store):
    return Counter((old.change, "".join(old.text.split())) for old in store.find(Revision))


def change_forum(forum, random, truth):
    # Each post changes once in a round, as a crawl sees only the outcome.
    for thread in random.sample(forum.readable(unlisted=False), 4):
        post = random.choice(thread.visible_posts)
        match random.choice(["reply", "edit", "delete", "open"]):
            case "reply":
                for _ in range(random.choice([1, 2, 13])):
                    forum.reply(thread)
            case "edit":
                truth["edited", "".join(post.text.split())] += 1
                forum.edit(post, f"{forum.language.paragraph(random)} {random.random()}")
            case "delete":
                gone = thread.visible_posts if post is thread.posts[0] else [post]
                truth.update(("deleted", "".join(old.text.split())) for old in gone)
                forum.delete(thread if post is thread.posts[0] else post)
            case "open":
                forum.add_thread()


@pytest.mark.parametrize(("any_store", "seed"), CASES, indirect=["any_store"])
def test_a_forum(any_store, seed):
    random, truth = Random(seed), Counter()
    preset = PRESETS[random.choice(["explicit", "slug-only", "board-and-offset", "millions"])]
    forum = Forum(preset, threads=18, seed=seed, newest_first=random.random() < 0.3)
    crawl = Offline(any_store, forum, forum.form.base).run()
    for _ in range(2):
        forum.advance(days=1)
        change_forum(forum, random, truth)
        crawl_behind(crawl, forum, random.choice(FORUM_WALLS), random)
        crawl.run(revisit=True)
        assert history(any_store) == truth
        score = compare(forum, crawl.rows(), unlisted=crawl.site.layout.strategy == "ids")
        assert (score.missed, score.extra, crawl.site.health) == ([], [], "ok")


@pytest.mark.parametrize(("any_store", "seed"), CASES, indirect=["any_store"])
def test_an_ordinary_site(any_store, seed):
    random, truth = Random(seed), Counter()
    site = Notebook(not_found=random.choice(list(NOT_FOUND)), seed=seed)
    crawl = Offline(any_store, site, kind="site").run()
    site.shuffles = True
    for _ in range(2):
        stored = {post.url: post for post in crawl.posts()}
        edited, removed = random.sample(list(site.pages), 2)
        site.pages[edited] = site.paragraphs()
        del site.pages[removed]
        for change, path in (("edited", edited), ("deleted", removed)):
            truth[change, "".join(stored[crawl.url + path[1:]].text.split())] += 1
        crawl_behind(crawl, site, random.choice(SITE_WALLS), random)
        crawl.run(revisit=True)
        assert history(any_store) == truth
        assert (len(crawl.posts()), crawl.site.health) == (len(site.pages) + 1, "ok")
