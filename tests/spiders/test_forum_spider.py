"""The forum and site spiders, and `sentinel inspect`, as an operator runs them."""

import pytest

from tests.support.forums import PRESETS, Forum, compare
from tests.support.processes import crawl, sentinel
from tests.support.small_web import page

ADVERT = "Online casino bonus: deposit $10 and bet on baccarat today, add QQ 12345678"


def test_a_forum_is_collected_scored_and_updated(any_store, serve):
    forum = Forum(PRESETS["explicit"], threads=12)
    forum.add_thread(ADVERT)
    server = serve(forum)
    log = crawl("forum", url=server.url()).stderr
    assert "threads at /showthread.php?t={id}" in log
    assert [row["topic"] for row in sentinel("export", "findings").rows] == ["gambling"]

    first_crawl = len(server.hits)
    forum.advance(days=1)
    forum.reply(forum.threads[0], "A late answer to the oldest thread")
    assert "1 new post\n" in crawl("forum", url=server.url()).stderr
    assert len(server.hits) - first_crawl < 25
    score = compare(forum, sentinel("export", "posts").rows)
    assert (score.missed, score.extra, score.authors, score.times) == ([], [], 1, 1)


def test_a_mistyped_number_in_a_setting_is_named(serve):
    arguments = ("-a", f"url={serve({}).url()}", "-s", "DOWNLOAD_DELAY=fast")
    result = sentinel("crawl", "forum", *arguments, check=False)
    assert result.status == 1
    assert result.stderr == "The setting DOWNLOAD_DELAY must be a number, not 'fast'\n"


def test_hidden_spam_on_a_site_is_found(serve):
    hidden = f'<div style="display:none">{ADVERT}</div></main>'
    about = page("We have baked bread in this street for forty years.").replace("</main>", hidden)
    server = serve({"/": page("Our bakery.", links=[("/about", "About us")]), "/about": about})
    sentinel("crawl", "site", f"-aurl={server.url()}", "-sDOWNLOAD_DELAY=0")
    [finding] = sentinel("export", "findings").rows
    assert (finding["url"], finding["topic"]) == (server.url("/about"), "gambling")


def test_inspect_shows_what_it_learns_and_stores_nothing(serve, store_path):
    forum = Forum(PRESETS["slug-then-id"])
    server = serve(forum)
    [learnt] = sentinel("inspect", server.url(forum.form.base), "-s", "DOWNLOAD_DELAY=0").rows
    assert (learnt["pattern"], learnt["strategy"]) == ("/threads/{slug}.{id}/", "ids")
    texts = {post.text for thread in forum.threads for post in thread.posts}
    assert learnt["examples"] and {example["text"] for example in learnt["examples"]} <= texts
    assert len(server.hits) < 40
    assert not store_path.exists()


@pytest.mark.parametrize("spider", ["forum", "similar"])
def test_a_crawl_that_runs_out_of_memory_does_not_report_success(serve, spider):
    server = serve(Forum(PRESETS["explicit"]))
    result = crawl(spider, url=server.url(), settings={"MEMUSAGE_LIMIT_MB": 1}, check=False)
    assert result.status == 1
    assert "stopped by MEMUSAGE_LIMIT_MB" in result.stderr
