"""Hostile sites, end to end, under a cap on memory and time."""

import re
from contextlib import suppress

import psutil

from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.sites.config import add_site
from tests.reliability.hostile import ODD_BYTES, ODD_MARKUP, PAGES, endless_fresh_pages, site_with
from tests.support.findings import filler
from tests.support.forums import Forum, compare
from tests.support.processes import sentinel, start_crawl, wait_until
from tests.support.server import Hit, Reply

MEMORY_CAP = 600 * 2**20
IMPATIENT = {"DOWNLOAD_TIMEOUT": 6}


def wait_capped(process, condition):
    """Scrapy's own cap reads a peak that the process inherits from the one that starts it."""
    watched = psutil.Process(process.popen.pid)

    def is_done():
        with suppress(psutil.NoSuchProcess):
            assert watched.memory_info().rss < MEMORY_CAP
        return condition()

    wait_until(is_done, timeout=180)


def capped_crawl(spider, server, **arguments):
    with start_crawl(spider, url=server.url(), settings=IMPATIENT, **arguments) as process:
        wait_capped(process, lambda: process.popen.poll() is not None)
        log = process.wait().stderr
    assert "Finished: " in log and "ERROR" not in log, log


def statuses():
    return {row["site"]: row for row in sentinel("status", check=False).rows}


def test_a_site_of_hostile_pages(any_store, serve):
    odd = {name: f"<main>{markup}</main>" for name, markup in ODD_MARKUP.items()} | ODD_BYTES
    server = serve(site_with({name: answer for name, (answer, _) in PAGES.items()} | odd))
    capped_crawl("site", server)
    pages = {page.url.rpartition("/")[2]: page for page in any_store.find(Page)}
    for name, (_, words) in PAGES.items():
        assert words in pages[name].detail
    assert {pages[name].status for name in [*ODD_MARKUP, "sound"]} == {"present"}
    assert any("After a surrogate" in row["text"] for row in sentinel("export", "posts").rows)


def test_a_forum_with_hostile_threads(store, serve):
    forum = Forum(threads=60)
    short = [t for t in forum.readable(unlisted=False) if len(t.posts) < 10][::-2]
    answers = [answer for answer, _ in PAGES.values()]
    answers += [lambda _, reply=reply: reply for reply in ODD_BYTES.values()]
    broken = {forum.links.thread(t, 1): a for t, a in zip(short, answers, strict=False)}
    marked = short[len(answers) :][: len(ODD_MARKUP)]
    for thread, name in zip(marked, ODD_MARKUP, strict=True):
        thread.posts[0].text = f"MARKUP-{name}"

    def handler(hit):
        if hit.target in broken:
            return broken[hit.target](hit)
        reply = forum(hit)
        if isinstance(reply.body, bytes):
            reply.body = re.sub(r"MARKUP-(\w+)", lambda m: ODD_MARKUP[m[1]], reply.body.decode())
        return reply

    server = serve(handler)
    capped_crawl("forum", server)
    details = dict(store.values(Page, ["url", "detail"]))
    for target, (_, words) in zip(broken, PAGES.values(), strict=False):
        assert words in details[server.url(target)]
    spoilt = {post.text for t in short[: len(answers) + len(marked)] for post in t.posts}
    assert set(compare(forum, sentinel("export", "posts").rows, unlisted=False).missed) <= spoilt


def test_each_trouble_shows_in_the_status_and_starves_no_other_site(store, serve):
    cases = {serve(site_with({"bad": answer})): words for answer, words in PAGES.values()}
    for status in (429, 503):
        storm = serve(lambda hit, s=status: None if "robots" in hit.path else Reply("", s))
        cases[storm] = str(status)
    cases[serve(lambda _: Reply("", 500))] = "robots.txt answers 500"
    sound = serve(site_with({}))
    for server in [*cases, sound]:
        add_site(store, server.url(), "site", {"budget": "1000000000"})
    unvisited = {"kind": "page", "depth": 1, "status": "new"}
    with start_crawl("monitor", settings=IMPATIENT) as monitor:
        wait_capped(monitor, lambda: store.count(Post, {"site": sound.host}) == 2)
        wait_capped(monitor, lambda: not store.count(Site, {"health": "new"}))
        wait_capped(monitor, lambda: not store.count(Page, unvisited))
        assert "ERROR" not in monitor.stop().stderr
    shown = statuses()
    for server, words in cases.items():
        assert words in shown[server.host]["detail"]
    assert shown[sound.host]["health"] == "ok"


def test_endless_pages_with_fresh_text_end_at_max_size(serve):
    server = serve(endless_fresh_pages)
    capped_crawl("site", server, max_size=150)
    assert len(server.hits) < 160
    assert "max_size" in statuses()[server.host]["detail"]


def fresh_thread(forum):
    """One thread's first page, with a next page, under any address and with other words."""
    thread = next(t for t in forum.readable(unlisted=False) if len(t.posts) > 20)
    first = forum.links.thread(thread, 1)
    html = forum(Hit(first)).body.decode()
    word = max(thread.posts[0].text.split(), key=len)

    def answer(hit):
        number, page = hit.query["id"], int(hit.query.get("p", 1))
        fresh = html.replace(word, filler(hit.target)).replace(f"id={thread.id}", f"id={number}")
        return re.sub(r"(?<=&amp;p=)\d+", str(page + 1), fresh) if page > 1 else fresh

    return thread, answer


def test_endless_paging_ends_at_max_pages(serve):
    forum = Forum(threads=20)
    thread, answer = fresh_thread(forum)
    endless = f"{forum.links.thread(thread, 1)}&p="
    server = serve(lambda hit: answer(hit) if hit.target.startswith(endless) else forum(hit))
    capped_crawl("forum", server, max_pages=30)
    assert len({target for target in server.targets if target.startswith(endless)}) == 29
    assert "max_pages" in statuses()[server.host]["detail"]


def test_absurd_ids_and_an_answer_for_every_id(store, serve):
    forum = Forum(threads=40)
    server = serve(forum)
    capped_crawl("forum", server, strategy="ids", max_pages=3, max_size=400)

    server.hits.clear()
    listed = [forum.add_thread() for _ in range(2)]
    listed[0].id, listed[1].id = 10**15, 10**30
    capped_crawl("forum", server)
    assert len(server.hits) < 200

    def handler(hit):
        reply = forum(hit)
        return answer(hit) if reply.status == 404 and "id" in hit.query else reply

    _, answer = fresh_thread(forum)
    server.handler, server.hits = handler, []
    capped_crawl("forum", server, max_pages=1)
    assert store.count(Page) <= 400
    assert "max_" in statuses()[server.host]["detail"]
