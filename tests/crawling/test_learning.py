"""What is learnt from forums of many forms, and what a first crawl then costs and collects."""

import re
from dataclasses import replace

import pytest

from sentinel.errors import InputError, SiteTrouble
from sentinel.services.discovery.adoption import adopt_layout
from tests.support.forums import PRESETS, Forum, compare
from tests.support.forums.held_back import HELD_BACK
from tests.support.forums.mixing import mixed_form
from tests.support.forums.schemes import Scheme
from tests.support.offline import Offline

FORMS = {
    name: form
    for name, form in (PRESETS | HELD_BACK).items()
    if not (form.javascript or form.login)
}


def first_crawl(store, forum, **options):
    return Offline(store, forum, forum.form.base).run(**options)


@pytest.mark.parametrize("name", FORMS)
def test_every_public_post_is_collected(store, name):
    forum = Forum(FORMS[name])
    crawl = first_crawl(store, forum)
    score = compare(forum, crawl.rows(), unlisted=crawl.site.layout.strategy == "ids")
    assert (score.missed, score.extra) == ([], [])
    assert (score.authors, score.times) == (1, 1)
    assert forum.served["action"] == 0
    # The audit tries two links of each kind.
    assert forum.served["alias"] <= 4


# Among them: rules that read like a post, a front page of cut-off titles, and boards by name.
@pytest.mark.parametrize("seed", [0, 3, 11, 14, 35, 52, 66, 83, 109, 142, 250, 307, 344, 351, 1111])
def test_a_cluttered_front_page_does_not_mislead(store, seed):
    forum = Forum(mixed_form(seed), seed=seed)
    crawl = first_crawl(store, forum)
    score = compare(forum, crawl.rows(), unlisted=crawl.site.layout.strategy == "ids")
    assert (score.missed, score.precision, forum.served["action"]) == ([], 1, 0)
    assert crawl.site.layout.strategy != "bfs"


def test_ids_are_counted_where_any_board_and_slug_will_do(store):
    scheme = Scheme(
        board=("forum/{board_slug}-{board}/", "forum/{board_slug}-{board}/?page={page}"),
        thread=(
            "forum/{board_slug}-{board}/topic/{slug}-{id}/",
            "forum/{board_slug}-{board}/topic/{slug}-{id}/?page={page}",
        ),
        member="member/{user}/",
    )
    forum = Forum(scheme=scheme)
    crawl = first_crawl(store, forum)
    assert (crawl.site.layout.strategy, compare(forum, crawl.rows()).missed) == ("ids", [])


@pytest.mark.parametrize(
    ("name", "pattern", "strategy", "step"),
    [
        ("explicit", "/showthread.php?t={id}", "ids", 1),
        ("slug-then-id", "/threads/{slug}.{id}/", "ids", 1),
        ("board-and-offset", "/bbs/viewtopic.php?t={id}", "ids", 10),
        ("slug-only", "/forums/topic/{key}/", "links", 1),
        ("sparse", "/t/{id}", "links", 1),
    ],
)
def test_the_pattern_paging_and_strategy(store, name, pattern, strategy, step):
    layout = first_crawl(store, Forum(PRESETS[name])).site.layout
    assert (layout.pattern, layout.strategy, layout.paging.step) == (pattern, strategy, step)


def test_links_fetches_only_listings_and_threads(store):
    forum = Forum(PRESETS["explicit"], calendar=True)
    crawl = first_crawl(store, forum, strategy="links")
    assert compare(forum, crawl.rows(), unlisted=False).missed == []
    assert forum.served["member"] == forum.served["calendar"] == 0
    assert len(crawl.targets) < 1.5 * forum.thread_pages()


@pytest.mark.parametrize(
    ("name", "options"), [("no-pattern", {}), ("explicit", {"strategy": "bfs"})]
)
def test_breadth_first_gets_past_an_endless_calendar(store, name, options):
    forum = Forum(PRESETS[name], calendar=True)
    crawl = first_crawl(store, forum, **options)
    score = compare(forum, crawl.rows(), unlisted=False)
    assert (crawl.site.layout.strategy, score.missed, score.extra) == ("bfs", [], [])
    assert forum.served["calendar"] < 60


def test_a_small_forum_with_a_gap_is_still_counted(store):
    forum = Forum(threads=12)
    assert compare(forum, first_crawl(store, forum).rows()).missed == []


def test_a_latest_thread_without_replies_does_not_rule_out_its_pattern(store):
    forum = Forum(threads=10, boards=1)
    forum.add_thread()
    assert first_crawl(store, forum).site.layout.pattern == "/viewtopic.php?id={id}"


def test_ids_in_the_millions_cost_no_more_than_a_few_hundred_requests(store):
    forum = Forum(PRESETS["explicit"], first_id=8_000_000)
    crawl = first_crawl(store, forum)
    assert compare(forum, crawl.rows()).missed == []
    assert len(crawl.targets) < 300


@pytest.mark.parametrize("past_end", ["last", "first", "empty", "missing"])
@pytest.mark.parametrize("answer", [200, 404])
def test_missing_and_forbidden_threads_are_told_apart(store, past_end, answer):
    forum = Forum(PRESETS["explicit"], past_end=past_end, missing=answer, forbidden=200)
    crawl = first_crawl(store, forum)
    assert crawl.counts["forbidden"] == sum(thread.members_only for thread in forum.threads)
    assert crawl.counts["failed"] == 0
    assert len(crawl.targets) == len(set(crawl.targets))


def test_the_layout_is_reused(store):
    crawl = first_crawl(store, Forum(PRESETS["slug-only"]))
    assert crawl.run().targets == [crawl.url.removeprefix("http://forum.test")]


def test_a_limit_takes_the_newest_threads_and_a_later_run_the_rest(store):
    forum = Forum(PRESETS["explicit"])
    crawl = first_crawl(store, forum, limit=5)
    newest = {str(thread.id) for thread in forum.readable()[-5:]}
    assert {post.thread_id for post in crawl.posts()} == newest
    assert compare(forum, crawl.run().rows()).missed == []


def test_max_age_leaves_out_old_threads_until_it_is_lifted(store):
    forum = Forum(PRESETS["explicit"], threads=300)
    crawl = first_crawl(store, forum, max_age="60d")
    recent = [t for t in forum.readable(unlisted=False) if (forum.now - t.last_post).days < 59]
    assert {str(thread.id) for thread in recent} <= {post.thread_id for post in crawl.posts()}
    assert forum.served["thread"] < forum.thread_pages() / 2
    assert compare(forum, crawl.run(max_age="").rows()).missed == []


def test_an_operator_can_override_the_pattern_selectors_and_zone(store):
    forum = Forum(PRESETS["same-parameter"])
    learnt = first_crawl(store, forum, limit=1).site.layout.template
    crawl = Offline(store, forum, "/index.php")
    crawl.url = "http://other.test/"
    crawl.run(
        pattern="/viewtopic.php?id={id}",
        post_selector=learnt.post,
        body_selector=learnt.body,
        date_selector=learnt.date,
        timezone="Asia/Shanghai",
    )
    first = forum.readable()[-1]
    post = next(p for p in crawl.posts() if (p.site, p.text) == ("other.test", first.posts[0].text))
    assert post.author == forum.members[first.posts[0].author]
    assert (first.posts[0].at - post.posted_at).seconds // 3600 == 8


def test_counting_cannot_be_forced_on_opaque_ids(store):
    with pytest.raises(InputError, match="cannot be counted"):
        first_crawl(store, Forum(PRESETS["slug-only"]), strategy="ids")


def test_a_members_only_forum_asks_for_a_login(store):
    with pytest.raises(SiteTrouble, match="-a login=") as raised:
        first_crawl(store, Forum(PRESETS["members-only"]))
    assert raised.value.health == "login"


def board_site(threads, named=str):
    """Boards that each count their threads from 1, and that open on their last page."""
    names = {named(number) for number in range(1, 13)}

    def handler(hit):
        parts = hit.path.strip("/").split("/")
        if hit.path == "/":
            return "".join(f'<p><a href="/b/{b}/index.html">Board {b}</a></p>' for b in threads)
        if len(parts) != 3 or parts[1] not in threads:
            return None
        board, name = parts[1], parts[2].removesuffix(".html")
        if name.startswith("index"):
            page = int(name[5:] or 3)
            rows = "".join(
                f'<li><a href="/b/{board}/{named(n)}.html">A long talk on {board}, number {n}</a>'
                for n in range(4 * page - 3, 4 * page + 1)
            )
            older = f'<a href="/b/{board}/index{page - 1}.html">‹ Previous</a>' * (page > 1)
            newer = f'<a href="/b/{board}/index{page + 1}.html">Next ›</a>' * (page < 3)
            return f"<ul>{rows}</ul>{older}{newer}"
        if name not in names:
            return None
        return f"<h1>{board} {name}</h1>" + "".join(
            f'<div class="post" id="p{n}"><b class="author">member{n}</b>'
            f'<time datetime="2026-03-0{n}T10:00Z">March</time><div class="body">Here is what I '
            f"think about {board} in thread {name}, said for time number {n}.</div></div>"
            for n in (1, 2, 3)
        )

    return handler


def titled(number):
    return f"about-{'abcdefghijklm'[number] * 3}"


@pytest.mark.parametrize("named", [str, titled, lambda number: f"{number - 1:05}"])
def test_boards_that_name_threads_alike_and_page_backwards_lose_no_thread(store, named):
    crawl = Offline(store, board_site(["bees", "boats", "bread"], named)).run()
    assert len({post.thread_id for post in crawl.posts()}) == 36
    assert len(crawl.posts()) == 108


def test_learning_again_keeps_the_scope_of_stored_ids(store):
    site = Offline(store, board_site(["bees", "boats", "bread"], titled)).run().site
    site.layout.id_scope = "board"
    adopt_layout(store, site, replace(site.layout, id_scope=None))
    assert site.layout.id_scope == "board"


def message_board(hit):
    """One message to a page, under a head like a letter's."""
    if hit.path == "/":
        link = '<li><a href="/m{0:04}.html">Some thoughts on the garden, part {0}</a></li>'
        return "".join(map(link.format, range(20)))
    if not (found := re.fullmatch(r"/m(00[01]\d)\.html", hit.path)):
        return None
    number = int(found[1])
    return (
        f"<h1>Part {number}</h1><ul><li><em>Author</em>: member{number}</li>"
        f"<li><em>Date</em>: 2026-03-{number + 1:02} 10:00</li></ul>"
        f"<pre>The roses in bed {number} did well this year, despite the frost.</pre>"
    )


def test_a_board_with_one_message_to_a_page(store):
    crawl = Offline(store, message_board).run()
    assert {post.author for post in crawl.posts()} == {f"member{n}" for n in range(20)}
    assert crawl.site.layout.strategy == "links"


def test_a_forum_without_readable_posts_does_not_pass_for_a_quiet_one(store, caplog):
    crawl = Offline(store, lambda hit: "<p>Welcome to the club.</p>").run()
    assert "shows posts that Sentinel can read" in crawl.site.last_problem
    assert "site spider" in caplog.text
