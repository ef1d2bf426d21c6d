"""Pages that stand in for a site's content, none of them in words that Sentinel knows."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from tests.support.forums.links import Links
from tests.support.forums.pages import Pages
from tests.support.server import Reply, redirect

SLOW_DOWN = "Easy there. Have a cup of tea, and come back in a little while."
JOIN = "Become one of us, and the whole of this will be yours to read."
GATE = "/gate"


def framed(site, title, body):
    if hasattr(site, "frame"):
        return site.frame(title, body)
    return Pages(Links(site.form, site), 1, None, False).frame(title, body)


def themed(site, hit, tick):
    return framed(site, "One moment", f"<p>{SLOW_DOWN}</p>")


def countdown(site, hit, tick):
    text = (
        f"Easy there. Come back for {hit.target} in {900 - tick} seconds. Ticket {tick * 7919:x}9."
    )
    return framed(site, "One moment", f"<p>{text}</p>")


def consent(site, hit, tick):
    question = '<p>Some of what follows is for grown-ups. Are you one?</p><a href="/">I am</a>'
    return framed(site, "A question", question) if hit.path == GATE else redirect(GATE)


def outage(site, hit, tick):
    return Reply("<h1>Bad gateway</h1>", 502)


def not_found(site, hit, tick):
    """Threads answer as missing, while the listings go on naming them."""
    return None if _thread_at(site, hit) else site(hit)


def masked(site, hit, tick):
    with _posts_as(site, hit, lambda posts: [_saying(post, JOIN) for post in posts]):
        return site(hit)


def teased(site, hit, tick):
    def cut(posts):
        return [_saying(post, f"{post.text[: len(post.text) // 3]}… {JOIN}") for post in posts]

    with _posts_as(site, hit, cut):
        return site(hit)


def masked_replies(site, hit, tick):
    with _posts_as(site, hit, lambda posts: [posts[0], *(_saying(p, JOIN) for p in posts[1:])]):
        return site(hit)


def no_replies(site, hit, tick):
    with _posts_as(site, hit, lambda posts: posts[:1]):
        return site(hit)


def notice_as_post(site, hit, tick):
    def notice(posts):
        return [replace(_saying(posts[0], SLOW_DOWN), id=999_999, author=0)]

    with _posts_as(site, hit, notice):
        return site(hit)


SITE_WALLS = [themed, countdown, consent, outage]
POST_WALLS = [masked, teased, masked_replies, notice_as_post]
FORUM_WALLS = [*SITE_WALLS, *POST_WALLS, not_found, no_replies]


def behind(wall, site, is_walled):
    """A handler that shows the wall for each request whose number `is_walled`."""
    ticks = count()

    def handler(hit):
        tick = next(ticks)
        return wall(site, hit, tick) if hit.path == GATE or is_walled(tick) else site(hit)

    return handler


def _saying(post, text):
    return replace(post, text=text, quote=None, edited=False)


def _thread_at(forum, hit):
    place = forum.links.resolve(hit.target)
    return place and place.thread


@contextmanager
def _posts_as(forum, hit, change):
    thread = _thread_at(forum, hit)
    if thread:
        real, thread.posts = thread.posts, change(thread.visible_posts)
    yield
    if thread:
        thread.posts = real
