"""What a default crawl lists and unwraps, without requesting anything for it."""

from base64 import urlsafe_b64encode
from dataclasses import replace
from itertools import count
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.extract.html.document import Document
from sentinel.extract.html.media import MAX_MEDIA
from sentinel.extract.html.unwrap import link_targets
from sentinel.extract.posts.read import extract_posts
from sentinel.model.media import Embed
from sentinel.model.pages import Page
from sentinel.model.posts import Post, Revision
from sentinel.model.record import utc_now
from sentinel.model.template import Template
from sentinel.services.contacts.index import post_contacts
from sentinel.services.posts.wording import content_hash
from tests.support.offline import ORIGIN, Offline
from tests.support.picture_forum import PictureForum, chatter

TARGET = "https://t.me/otter_deals"
IN_BASE64 = urlsafe_b64encode(TARGET.encode()).decode()


def read(body, beside=""):
    html = f'<div class="post">{beside}<div class="body">Look. {body}</div></div>'
    doc = Document(html, f"{ORIGIN}/thread")
    return extract_posts(doc, utc_now(), template=Template(post=".post", body=".body"))[0]


def listed(body, beside=""):
    return [(one.url.removeprefix(ORIGIN), one.kind, one.name) for one in read(body, beside).media]


def scrambled(address, key=0x5A):
    return bytes([key, *(byte ^ key for byte in address.encode())]).hex()


def first_post(store):
    return store.find(Post, {"source_id": "1"})[0]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<img src="/up/a.jpg" alt="A red kettle">', ("/up/a.jpg", "image", "A red kettle")),
        ('<img src="/up/%E5%9B%BE.png" alt="Image">', ("/up/%E5%9B%BE.png", "image", "图.png")),
        ('<img src="data:," data-src="/up/a.jpg">', ("/up/a.jpg", "image", "a.jpg")),
        ('<a href="/up/a.jpg"><img src="/up/small.jpg"></a>', ("/up/a.jpg", "image", "a.jpg")),
        (
            '<img src="/?do=dlattach;id=3;image"><a href="/?do=dlattach;id=3">a.jpg</a>',
            ("/?do=dlattach;id=3", "image", "a.jpg"),
        ),
        ('<a href="/up/list.pdf">here</a>', ("/up/list.pdf", "attachment", "list.pdf")),
        ('<a href="/attachment.php?a=3">x.zip</a>', ("/attachment.php?a=3", "attachment", "x.zip")),
        (
            f'<img src="/proxy?i={quote("https://pics.example/a.png", safe="")}&amp;h=1">',
            ("https://pics.example/a.png", "image", "a.png"),
        ),
        (
            '<img src="https://pics.example/icons/a.png">',
            ("https://pics.example/icons/a.png", "image", "a.png"),
        ),
    ],
)
def test_what_an_author_adds_is_listed_once(markup, expected):
    assert listed(markup * 2) == [expected]


def test_beside_the_body_only_attachments_count():
    box = (
        '<img src="/m/7.png"><div class="attachments"><img src="/i/pdf.gif" width="16" height="16">'
        '<a href="/get?id=4">price-list.pdf</a> 12 downloads <a href="/faq">What is this?</a></div>'
    )
    assert listed("", box) == [("/get?id=4", "attachment", "price-list.pdf")]


@pytest.mark.parametrize(
    "markup",
    [
        '<img class="smilie" src="/a.gif">',
        '<img src="https://cdn.example/emoji/1f642.png">',
        '<img src="/a.gif" alt=":)">',
        '<img src="/a.gif" width="15" height="15">',
        '<img src="styles/default/quote.png">',
        '<blockquote><img src="/up/theirs.jpg"></blockquote>',
        '<div class="signature"><img src="/up/banner.jpg"></div>',
        '<a href="/t/mail-attachment-problem/12">An earlier thread</a>',
        '<img src="javascript:alert(1)"><img src="file:///etc/hostname">',
    ],
)
def test_what_is_not_the_authors_is_left_out(markup):
    assert listed(markup) == []


def test_a_post_with_too_many_pictures_says_so():
    post = read("".join(f'<img src="/up/{number}.png">' for number in range(MAX_MEDIA + 50)))
    assert (len(post.media), post.truncated) == (MAX_MEDIA, ["media"])


def test_a_picture_that_many_authors_use_is_the_themes_unless_it_is_all_they_post(any_store):
    bodies = [f'{chatter(number)} <img src="/i/7.gif">' for number in range(10)]
    bodies[0] += '<img src="/i/kettle.jpg">'
    crawl = Offline(
        any_store, PictureForum(bodies + ['<img src="/i/offer.jpg">'] * 4, per_thread=2)
    )
    crawl.run()
    names = [file.name for post in any_store.find(Post) for file in post.media]
    assert sorted(names) == ["kettle.jpg"] + ["offer.jpg"] * 4
    assert not [target for target in crawl.targets if target.startswith(("/i/", "/m/"))]


def test_counters_and_tokens_beside_an_attachment_change_nothing(store):
    forum, clicks = PictureForum([""]), count(1)

    def handler(hit):
        click = next(clicks)
        forum.bodies[0] = (
            f'Here it is. <div class="attachment"><a href="/f?mod=attachment&aid=MTIz{click:020}">'
            f'map.pdf</a> {click} downloads</div><img src="//pics.example/a.png?expires={click}">'
        )
        return forum(hit)

    crawl = Offline(store, handler).run()
    before = first_post(store), store.find(Embed)
    crawl.run(revisit=True)
    assert (first_post(store), store.find(Embed)) == before
    assert [file.name for file in before[0].media] == ["a.png", "map.pdf"]


@pytest.mark.parametrize(
    "href",
    [
        f"/away.php?url={quote(TARGET, safe='')}&hash=1",
        f"/redirect/?to={IN_BASE64}",
        f"/goto/{IN_BASE64.rstrip('=')}",
        f"/out?{TARGET}",
        f"/link?u={TARGET}&from=7",
        f"/x/{TARGET.encode().hex()}",
        f"//go.forum.test/?u={quote(quote(TARGET, safe=''), safe='')}",
    ],
)
def test_a_forums_redirector_gives_way_to_its_target(href):
    assert link_targets(Document("", ORIGIN), [href]) == [TARGET]


def test_anothers_redirector_stays_and_other_addresses_are_no_wrappers():
    wrapper = f"https://seller.example/go?url={quote(TARGET, safe='')}"
    plain = [f"https://check.example/?site={TARGET}", f"{ORIGIN}/login?next={ORIGIN}/thread"]
    assert link_targets(Document("", ORIGIN), [wrapper, *plain]) == [wrapper, TARGET, *plain]


@given(st.lists(st.sampled_from([*"/?=&%[:", "http://", "aHR0cD", "68747470", "%3A", "ff", "é"])))
def test_any_link_gives_web_addresses_or_nothing(pieces):
    targets = link_targets(Document("", ORIGIN), ["/go?u=" + "".join(pieces)])
    assert all(target.lower().startswith(("http://", "https://")) for target in targets)


def test_a_swapped_target_is_an_edit(store):
    forum = PictureForum([f'Order <a href="/away?url={quote(TARGET)}">here</a>'])
    crawl = Offline(store, forum).run()
    forum.bodies[0] = forum.bodies[0].replace("otter", "heron")
    crawl.run(revisit=True)
    post = first_post(store)
    assert (post.revision, post_contacts(post)) == (2, ["telegram:heron_deals"])


def test_earlier_posts_gain_files_targets_and_mail_without_a_revision(any_store):
    link = "/cdn-cgi/l/email-protection"
    body = (
        f'Write to <a href="{link}" data-cfemail="{scrambled("ann@example.org")}">'
        f'[email&#160;protected]</a> or <a href="{link}#{scrambled("bo@example.org")}">Bo</a>, '
        f'or <a href="/away?to={IN_BASE64}">chat</a>.<img src="/up/a.jpg">'
    )
    crawl = Offline(any_store, PictureForum([body])).run()
    text, links = "Write to [email protected] or Bo, or chat.", [f"{ORIGIN}/away?to={IN_BASE64}"]
    old = replace(first_post(any_store), text=text, links=links, media=[])
    any_store.put([replace(old, content_hash=content_hash(old))])
    any_store.update(Page, {"id": old.page}, {"reading": None, "content_hash": "old"})
    crawl.run(revisit=True)
    post = first_post(any_store)
    assert (post.revision, any_store.count(Revision), len(post.media)) == (1, 0, 1)
    expected = {"mail:ann@example.org", "mail:bo@example.org", "telegram:otter_deals"}
    assert set(post_contacts(post)) == expected
