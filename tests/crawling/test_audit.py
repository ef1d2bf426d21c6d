"""What was learnt is tested by the crawl: a gap is mended, or else it sets the health."""

import re

import pytest

from sentinel.model.audit import Lead
from sentinel.model.pages import Page
from sentinel.model.posts import Revision
from sentinel.services.crawl.frontier import Frontier
from sentinel.services.sites.status import site_status
from tests.support.offline import Offline
from tests.support.tiny_forum import TinyForum, table


def crawl_whole(store, forum, start="/"):
    crawl = Offline(store, forum, start).run()
    assert {post.text for post in crawl.posts()} == forum.texts
    assert (len(crawl.posts()), crawl.site.health) == (len(forum.texts), "ok")
    return crawl


def paged(forum, label, suffix, *, repeats=False):
    """Every fourth thread has three pages, and `label` is the only way on."""

    def write(address, title, index):
        if index % 4 != 3:
            return forum.plain_thread(address, title, index)
        addresses = [address, *(address + suffix(number) for number in (2, 3))]
        for own, following in zip(addresses, [*addresses[1:], None], strict=True):
            if repeats and own != address:
                forum[own] = forum[address]
                continue
            link = f'<a href="{following}">{label}</a>' if following else ""
            forum.page(own, title, "".join(forum.posts(6)) + link)
        return 18

    return write


def folded(forum):
    def write(address, title, index):
        posts = forum.posts(9 if index % 6 == 5 else 2 + index % 4)
        link = f'<a href="{address}?open=replies">Vis 5 tidligere</a>'
        forum.page(address, title, "".join([posts[0], link, *posts[6:]] if posts[6:] else posts))
        forum.page(f"{address}?open=replies", title, "".join(posts))
        return len(posts)

    return write


@pytest.mark.parametrize("suffix", ["/s{}".format, lambda number: f"?after={'xyzw'[number]}"])
def test_any_link_that_yields_more_of_a_thread_is_its_pager(store, suffix):
    forum = TinyForum()
    crawl = crawl_whole(store, forum.with_boards(paged(forum, "Nyere", suffix)))
    assert site_status(store, crawl.site, crawl.now).coverage == 1


def test_folded_posts_are_fetched_and_stay_unchanged(any_store):
    forum = TinyForum()
    crawl = crawl_whole(any_store, forum.with_boards(folded(forum)))
    assert not any_store.count(Revision)
    assert len(crawl.site.layout.folds) == 1


def test_folds_are_found_where_the_boards_pattern_fits_threads_too(store):
    forum = TinyForum()
    boards = (forum.threads(12, "/{}/ask", folded(forum)) for _ in range(3))
    rows = map(forum.board, ("/beans", "/leeks", "/peas"), boards, strict=True)
    forum.page("/", "Boards", table(list(rows)))
    crawl_whole(store, forum)


def test_a_post_that_slides_into_a_fold_is_not_deleted(store):
    forum = TinyForum()
    crawl = crawl_whole(store, forum.with_boards(folded(forum)))
    address = next(url for url, html in forum.items() if "Vis 5" in html)
    last = re.findall(r'<div class="post".*?</div></div>', forum[address])[-1]
    forum[address] = forum[address].replace(last, "")
    crawl.run(revisit=True)
    assert not store.count(Revision)


def test_a_page_in_flight_that_is_to_be_compared_again_forgets_its_hash(store):
    crawl = crawl_whole(store, TinyForum().with_boards())
    frontier = Frontier(store, crawl.site, crawl.now)
    [page] = store.find(Page, {"kind": "thread", "status": "present"}, limit=1)
    frontier.take([page])
    frontier.requeue([page], 7, recheck=True)
    frontier.finish(page, None)
    assert store.values(Page, ["content_hash", "priority"], {"id": page.id}) == [(None, 7)]


def test_a_listing_is_paged_by_a_link_in_unknown_words(store):
    forum = TinyForum().with_boards()
    more = '<a href="/boards/2?cursor=b">Flere emner</a></main>'
    forum["/boards/2"] = forum["/boards/2"].replace("</main>", more)
    forum.page("/boards/2?cursor=b", "Plot 2", table(forum.rows(forum.threads(8))))
    assert crawl_whole(store, forum).site.layout.listing_pager.labels == ["flere emner"]


def test_boards_of_another_kind_are_found_at_any_depth(store):
    forum = TinyForum().with_boards()
    rows = [forum.board(f"/{name}", forum.threads(5)) for name in ("beans", "leeks")]
    forum.page("/wing/east/all", "East", table(rows))
    forum["/"] = forum["/"].replace("</main>", '<p><a href="/wing/east/all">East wing</a></main>')
    crawl_whole(store, forum)


def test_threads_at_a_second_pattern_are_adopted(store):
    forum = TinyForum().with_boards()
    forum.board("/boards/3", forum.threads(4, "/sale/item.php?no={}"))
    rows = forum.rows(forum.threads(3))
    forum["/boards/3"] = forum["/boards/3"].replace("</table>", "".join(rows) + "</table>")
    listed = "".join(html for url, html in forum.items() if url.startswith("/boards"))
    for url in [url for url in forum if url.startswith("/talk") and f'"{url}"' not in listed]:
        forum.texts -= {text for text in forum.texts if text in forum[url]}
        del forum[url]
    assert crawl_whole(store, forum).site.layout.other_patterns == ["/sale/item.php?no={id}"]


def test_started_at_a_board_a_crawl_finds_the_rest(store):
    crawl_whole(store, TinyForum().with_boards(), "/boards/2")


def test_a_board_that_previews_posts_is_a_listing(store):
    forum = TinyForum()
    for board in ("veg", "fruit", "tools"):
        previews = []
        for index in range(5):
            address = f"/{board}/res/{index * 20 + len(board)}.html"
            posts = forum.posts(3 + index, f'<a href="{address}#p{{}}">No.</a>')
            forum.page(address, board, "".join(posts))
            previews += [posts[0], posts[-1]]
        forum.page(f"/{board}/", board, "".join(previews))
    forum.page(
        "/", "Boards", " ".join(f'<a href="/{b}/">{b}</a>' for b in ("veg", "fruit", "tools"))
    )
    assert len({post.thread_id for post in crawl_whole(store, forum).posts()}) == 15


def test_one_page_for_each_post_still_makes_one_thread(store):
    forum, rows = TinyForum(), []
    for _ in range(12):
        title, posts, key = forum.title(), forum.posts(4), 37 * next(forum.numbers)
        forum.page(f"/show?whole={key}", title, "".join(posts))
        rows.append(f'<li><a href="/show?whole={key}"></a>')
        for place, post in enumerate(posts):
            whole = f'<a href="/show?whole={key}#p{place}">Hele</a>'
            forum.page(f"/show?one={key + place}", title, post + whole)
            rows.append(f'<li><a href="/show?one={key + place}">{title}</a>')
    forum.page("/", "Tree", f"<ul>{''.join(rows)}</ul>")
    assert len({post.thread_id for post in crawl_whole(store, forum).posts()}) == 12


def test_later_pages_that_repeat_the_first_make_a_site_incomplete(store):
    forum = TinyForum()
    forum.with_boards(paged(forum, "Next", "?page={}".format, repeats=True))
    crawl = Offline(store, forum).run()
    status = site_status(store, crawl.site, crawl.now)
    assert (status.health, status.is_wrong) == ("incomplete", True)
    assert "9 threads lack 108 of" in status.detail and "it repeats" in status.detail
    assert status.coverage == pytest.approx(len(forum.texts) / (len(forum.texts) + 108))


def test_a_board_with_fewer_threads_than_the_front_page_counts_is_incomplete(store):
    forum = TinyForum()
    rows = [forum.board(f"/boards/{size}", forum.threads(size)) for size in (6, 9, 12, 13)]
    forum.page("/", "Boards", table(rows).replace("<td>13", "<td>130"))
    rows_with_dates = forum["/"].replace("</a><td>", "</a><td>1 Feb 2024<td>")
    site = Offline(store, forum | {"/": rows_with_dates}).run().site
    assert site.health == "incomplete"
    assert "/boards/13 has 13 of 130" in site.health_detail


def test_posts_without_dates_are_reported_after_one_more_try_at_learning(store):
    forum = TinyForum().with_boards()
    pages = {url: re.sub("<time.*?</time>", "", html) for url, html in forum.items()}
    crawl = Offline(store, pages).run()
    assert "have no date" in crawl.site.health_detail
    assert len(crawl.run().targets) < 10


def test_coverage_is_unknown_where_nothing_counts_the_posts(store):
    forum = TinyForum().with_boards()
    pages = {url: re.sub(r"<td>\d+(?=<)", "", html) for url, html in forum.items()}
    crawl = Offline(store, pages).run()
    assert site_status(store, crawl.site, crawl.now).coverage is None


def test_an_update_finds_posts_that_no_listing_shows(store):
    forum = TinyForum().with_boards()
    for url in ("/boards/1", "/boards/2", "/boards/3"):
        forum[url] = re.sub(r"\d\d Feb 2024", "20 Jan 2024", forum[url])
    crawl = crawl_whole(store, forum)
    address = next(url for url in forum if url.startswith("/talk"))
    forum[address] = forum[address].replace("</main>", forum.posts(1)[0] + "</main>")
    assert {post.text for post in crawl.run().posts()} == forum.texts


def test_a_thread_that_counting_missed_is_read_once_it_is_listed(store):
    forum = TinyForum()
    threads = [(f"/talk/{n}", forum.title(), 1) for n in range(1, 13)]
    rows = [f'<p><a href="{url}">{title}</a>' for url, title, _ in threads]
    for index, (url, title, _) in enumerate(threads[:4] + threads[5:]):
        forum.plain_thread(url, title, index)
    forum.page("/", "All", "".join(rows[:4] + rows[5:]))
    crawl = crawl_whole(store, forum)
    forum.plain_thread(*threads[4])
    forum.page("/", "All", "".join(rows))
    assert {post.text for post in crawl.run().posts()} == forum.texts


def test_a_lead_is_tried_once_in_a_sweep_and_never_if_it_may_act(store):
    forum = TinyForum().with_boards()
    links = ["/rules", "/mark?key=a81f3c9d20e74b55", "/user-login.htm", "/thread-create-1.htm"]
    menu = "".join(
        f'<p class="{"abcd"[n]}"><a class="{"abcd"[n]}" href="{url}">Link</a>'
        for n, url in enumerate(links)
    )
    crawl = crawl_whole(store, forum)
    forum["/"] += menu
    assert set(links) & set(crawl.run().targets) == {"/rules"}
    assert "/rules" not in crawl.run().targets
    crawl.now += crawl.site.options.sweep
    assert "/rules" in crawl.run().targets
    assert store.count(Lead, {"gain": {"$ne": None}}) == 0


def test_a_broken_page_of_a_listing_is_reported_and_hides_no_later_one(store):
    forum = TinyForum().with_boards()
    pager = '<a href="/boards/2?page=2">2</a> <a href="/boards/2?page=3">3</a></main>'
    forum["/boards/2"] = forum["/boards/2"].replace("</main>", pager)
    forum["/boards/2?page=2"] = "<p>"
    forum.page("/boards/2?page=3", "Plot 2", table(forum.rows(forum.threads(8))))
    crawl = Offline(store, forum).run()
    assert {post.text for post in crawl.posts()} == forum.texts
    assert "/boards/2?page=2 could not be read" in crawl.site.health_detail


def test_links_to_latest_posts_do_not_pass_for_the_threads_addresses(store):
    forum = TinyForum().with_boards(address="/talk/topic.{}/")
    for number, url in enumerate([url for url in forum if url.startswith("/talk")][:12]):
        forum[f"{url}post-{number + 7}"] = forum[url]
        forum["/"] += f'<p><a href="{url}post-{number + 7}">{forum.title()}</a>'
    assert crawl_whole(store, forum).site.layout.pattern == "/talk/topic.{id}/"


@pytest.mark.parametrize("strategy", ["auto", "bfs"])
def test_rows_that_look_like_posts_are_not_stored(store, strategy):
    forum = TinyForum().with_boards()
    for board in ("/boards/1", "/boards/2", "/boards/3"):
        titles = re.findall(r'<a href="/talk.*?</a>', forum[board])
        forum.page(board, "Plot", "".join(forum.posts(1, title)[0] for title in titles))
    crawl = Offline(store, forum).run(strategy=strategy)
    assert {post.url.split("/")[3] for post in crawl.posts()} == {"talk"}
