"""The generated forums hold what their truth says, so that a crawl can be judged by them."""

from html import unescape
from urllib.parse import urldefrag

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.forums import PRESETS, Forum, compare
from tests.support.forums.forum import PASSWORD, TOKEN, USERNAME
from tests.support.forums.held_back import HELD_BACK
from tests.support.forums.schemes import SLUG_THEN_ID
from tests.support.server import Hit

FORMS = PRESETS | HELD_BACK


def text_of(forum, target):
    return forum(Hit(target)).body.decode(forum.form.encoding)


def browse(forum):
    """All that a visitor sees who follows every link."""
    seen, waiting, pages = set(), [forum.form.base], []
    while waiting:
        if (target := waiting.pop()) not in seen:
            seen.add(target)
            pages.append(html := text_of(forum, target))
            anchors = LexborHTMLParser(html).css("a[href]")
            waiting += [urldefrag(anchor.attributes["href"]).url for anchor in anchors]
    return unescape("".join(pages))


@pytest.mark.parametrize("name", FORMS)
def test_links_lead_to_every_listed_public_post_and_never_astray(name):
    plain = {"session": None, "calendar": False, "javascript": False, "login": False}
    forum = Forum(FORMS[name], threads=14, boards=2, threads_per_page=4, **plain)
    everything = browse(forum)
    listed = forum.readable(unlisted=False)
    for thread in forum.threads:
        lines = [line for post in thread.posts for line in post.text.split("\n")]
        assert all(line in everything for line in lines) == (thread in listed)
    assert not forum.served.keys() & {"missing", "unknown", "outside"}


def test_changes_show_on_the_pages():
    forum = Forum()
    thread = forum.threads[0]
    address = forum.links.thread(thread)
    post = forum.reply(thread, "A late <answer>")
    assert forum.listing()[0] is thread
    last_page = forum.links.post(thread, post, page=1).partition("#")[0]
    assert "A late &lt;answer&gt;" in text_of(forum, last_page)
    forum.delete(thread)
    assert forum(Hit(address)).status == 404
    forum.restore(thread)
    forum.redesign(scheme=SLUG_THEN_ID, redirects=True)
    assert forum(Hit(address)).headers["Location"] == forum.links.thread(thread)


def test_a_login_opens_the_members_only_forum():
    forum = Forum(PRESETS["members-only"])
    assert forum(Hit("/")).headers["Location"] == "/login"
    sent = f"username={USERNAME}&password={PASSWORD}&token={TOKEN}"
    hit = Hit("/")
    hit.headers["Cookie"] = forum(Hit("/login", "POST", body=sent.encode())).headers["Set-Cookie"]
    assert forum(hit).status == 200


def test_comparison_counts_missed_repeated_and_misattributed_posts():
    forum = Forum(threads=5)
    rows = [
        {"text": post.text, "author": forum.members[post.author], "posted_at": str(post.at)}
        for thread in forum.threads
        for post in thread.posts
    ]
    score = compare(forum, rows)
    assert (score.recall, score.precision, score.authors, score.times) == (1, 1, 1, 1)
    score = compare(forum, [rows[0] | {"author": "nobody"}, rows[0]])
    assert (score.recall, score.precision, score.authors) == (1 / len(rows), 0.5, 0)
