"""What a theme puts among an author's words, and bylines that the sample did not show."""

from dataclasses import replace

import pytest

from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.read import extract_posts
from tests.extract.test_posts import NOW, TEMPLATE, TEXTS, page, post, read
from tests.support.forums import PRESETS, Forum, compare
from tests.support.offline import Offline


@pytest.mark.parametrize(
    ("body", "text", "quotes"),
    [
        ('&gt;&gt;12<br><span class="quote">&gt;Is it?</span><br>Yes.', ">>12\nYes.", ["Is it?"]),
        ("<pre>&gt; &gt; Was it?\n&gt;\n&gt; Is it?\nYes.</pre>", "Yes.", ["Was it?\nIs it?"]),
        ("Ann wrote:<br>&gt; Is it?<br>Yes.", "Yes.", ["Ann wrote:\nIs it?"]),
        ("On 3 May 2026, Ann wrote:<br>&gt; Is it?<br>Yes.", "Yes.", ["Is it?"]),
        ("We offer<br>&gt; low rates", "We offer\n> low rates", []),
        ("Type<pre><code>&gt; dir\nfile.txt</code></pre>", "Type\n> dir\nfile.txt", []),
        ('<span class="quote">&gt;be a shed</span>', ">be a shed", []),
    ],
)
def test_lines_behind_an_angle_are_a_quote_only_with_another_sign(body, text, quotes):
    found = read(body)
    assert (found.text, found.quotes) == (text, quotes)


@pytest.mark.parametrize("when", ["Yesterday, 9:00", "Sat Jan 02, 2027 9:00 am"])
def test_a_quote_keeps_its_authors_name_but_not_its_date(when):
    found = read(f"<blockquote><cite>Ann wrote: {when}</cite>Is it?</blockquote>Yes.")
    assert found.quotes == ["Ann wrote:\nIs it?"]


@pytest.mark.parametrize("name", ["onebox", "block--unfurl", "linkPreview"])
def test_a_links_preview_is_a_quote_and_keeps_the_link(name):
    preview = '<a href="https://felt.test/">Felt</a><p>By the roll.</p>'
    found = read(f'See<div class="{name}">{preview}</div>')
    assert (found.text, found.quotes) == ("See", ["Felt\nBy the roll."])
    assert found.links == ["https://felt.test/"]


@pytest.mark.parametrize(
    ("caption", "text"),
    [("roof.png 798×416 19.3 KB", "Look"), ("roof (2 MB)", "Look"), ("my roof", "Look my roof")],
)
def test_an_images_size_is_not_text(caption, text):
    assert read(f'Look <a href="/roof.png"><img src="/small.png">{caption}</a>').text == text


@pytest.mark.parametrize(
    ("opening", "text"),
    [
        ('<div class="up">- <a href="#p6">In reply to Ann</a></div>', "Yes."),
        ('<p class="up">Als Antwort auf <a href="#p6">Ann</a></p>', "Yes."),
        ('<p>In reply to <a href="#p6">Ann</a></p>', "In reply to Ann\nYes."),
    ],
)
def test_the_themes_pointer_to_an_earlier_post_is_not_text(opening, text):
    assert read(f"{opening}Yes.").text == text


def test_a_place_beside_the_name_is_not_part_of_it():
    def posting(number, text):
        return (
            f'<div class="posting" id="p{number}"><h2>{text[:16]}</h2><p class="author">'
            f'<b><span class="registered_user">user{number}</span></b>, Graz, 02.01.2027, 10:00</p>'
            f'<div class="body">{text}</div></div>'
        )

    posts = extract_posts(page("".join(map(posting, range(3), TEXTS, strict=True))), NOW)
    assert [found.author for found in posts] == ["user0", "user1", "user2"]


def test_a_byline_of_another_kind_is_read_by_the_usual_signs():
    html = (
        '<div class="post" id="p8"><a href="/member/4">Ann</a> commented <i class="join-date">'
        '2020-01-01</i><i class="stamp-time">2027-01-03 11:00</i><div class="body">Yes.</div></div>'
    )
    (found,) = extract_posts(page(html), NOW, template=TEMPLATE)
    assert (found.author, f"{found.posted_at:%F %R}") == ("Ann", "2027-01-03 11:00")


def test_a_member_named_below_a_post_is_not_its_author():
    liked = 'Liked by <a href="/member/4">Ann</a>'
    assert read("Yes.", who="<i></i>", after=liked).author is None


def test_a_login_box_is_no_opening_post():
    def thread(news):
        return page(
            f'<div class="frame">Welcome, guest. Please <a href="/login">log in</a>. {news}'
            '<form><input type="password"></form></div><p>Author: <a href="/user/9">Al</a></p>'
            "<p>2027-01-01 09:00</p>"
            + "".join(post(n, f"{text} {news}") for n, text in enumerate(TEXTS, 11))
        )

    template = learn_template([thread(f"News: {text * 3}") for text in TEXTS], NOW)
    assert not template.variants


@pytest.mark.parametrize(
    ("extra", "text"),
    [
        ('<div class="topic-navigation"><a href="/t/2">‹ Slates</a></div>', "Yes."),
        ('<div class="promo">Try <a href="/t/2">slates</a></div>', "Yes.\nTry slates"),
        ('<i class="status"> Muokattu 2027-01-03 10:00</i>', "Yes."),
        ('<i class="status"> Sold</i>', "Yes. Sold"),
    ],
)
def test_the_themes_links_and_dated_notes_are_not_text(extra, text):
    assert read(f"Yes.{extra}").text == text


def test_a_box_under_a_dashed_line_is_a_signature():
    found = read(f"Yes.<br>{'-' * 20}<br>No.", after=f"<div>{'-' * 20}<br>Measure twice.</div>")
    assert (found.text[-3:], found.signature) == ("No.", "Measure twice.")


def test_a_guests_name_may_stand_in_the_line_of_the_date():
    found = read("Yes.", when="Submitted by Ann Lee on Wed, 12/09/2012 - 07:46", who="<i></i>")
    assert found.author == "Ann Lee"


def test_a_month_is_a_date_of_that_precision():
    found = read("Yes.", when="August 2008")
    assert (f"{found.posted_at:%F}", found.time_precision) == ("2008-08-01", 31 * 86_400)


@pytest.mark.parametrize(("label", "name"), [("作者：小林", "小林"), ("By Jove", "By Jove")])
def test_a_label_in_the_authors_link_is_not_part_of_the_name(label, name):
    assert read("Yes.", who=f'<a href="/user/1">{label}</a>').author == name


@pytest.mark.parametrize(
    ("box", "text"),
    [
        ('<dl class="codebox"><dt>Code: <a href="#">Select all</a></dt><dd>dir</dd></dl>', "dir"),
        ('<div class="codeheader">Code:</div><code>dir</code>', "dir"),
        ('<div class="spoiler"><p><b>Spoiler</b>:</p><p>dir</p></div>', "dir"),
        ('<div class="spoiler"><p>Spoiler: my shop</p><p>dir</p></div>', "Spoiler: my shop\ndir"),
        ("<p>Code:</p><p>SAVE20</p>", "Code:\nSAVE20"),
    ],
)
def test_the_themes_label_on_a_box_is_not_text(box, text):
    assert read(box).text == text


@pytest.mark.parametrize(
    "when",
    [
        '<i title="Last edit: 2027-01-03 11:00:00">2027-01-02 10:00</i>',
        '2020-05-06</span><span class="when">2027-01-02 10:00',
    ],
)
def test_the_time_of_an_edit_or_of_joining_is_not_the_posts(when):
    assert f"{read('Yes.', when=when).posted_at:%F %R}" == "2027-01-02 10:00"


def test_ids_are_not_positions_because_a_thread_is_in_the_sample_twice():
    html = "".join(post(n, f"{text} {text}") for n, text in enumerate(TEXTS, 11))
    assert not learn_template([page(html), page(html)], NOW).id_is_position


def test_a_link_in_place_of_the_opening_post_is_no_post(store):
    forum = Forum(PRESETS["id-folder"], threads=30, posts_per_page=3)
    opening = '<div class="first"><a href="{member}">{author}</a> {date}<div class="content">'
    later = {forum.links.thread(thread, 2): thread for thread in forum.readable()}
    forum.redesign(layout=replace(forum.form.layout, opening=opening + "{text}</div></div>"))

    def with_stub(hit):
        reply = forum(hit)
        if thread := later.get(hit.target):
            stub = opening.format(member="/user/1", author="Ann", date="<time>2020-01-01</time>")
            stub += f'<a href="{forum.links.thread(thread)}">See the question</a></div></div>'
            reply.body = reply.body.replace(
                b'<ul class="posts">', stub.encode() + b'<ul class="posts">'
            )
        return reply

    score = compare(forum, Offline(store, with_stub).run().rows())
    assert (score.missed, score.extra) == ([], [])


def test_a_mail_programs_heading_goes_with_its_quote():
    found = read("Yes.<br>On 3 May 2026 at 9:26, Ann wrote:<blockquote>Is it?</blockquote>")
    assert (found.text, found.quotes) == ("Yes.", ["Is it?"])


def test_a_permalink_is_not_the_author_though_the_selector_matches_it():
    who = '<a href="/t/new-users#p7">New users</a><a href="/users/4">Ann</a>'
    assert read("Yes.", who=who).author == "Ann"


def test_an_empty_box_without_a_date_is_no_post():
    assert extract_posts(page(post(7, "", when="")), NOW, template=TEMPLATE) == []


def test_a_body_that_is_closed_around_each_quote_is_one_post():
    def rows(number, text):
        parts = (f'<span class="postbody">{part} {text}</span>' for part in ("So", "And", "Thus"))
        return (
            f'<tr><td class="row1"><b class="name">user{number}</b> 02.01.2027 10:00</td></tr>'
            f'<tr><td class="row2">{"<blockquote>Is it?</blockquote>".join(parts)}</td></tr>'
        )

    posts = extract_posts(page(f"<table>{''.join(map(rows, 'abc', TEXTS, strict=True))}"), NOW)
    assert [(found.author, found.text.count("\n")) for found in posts] == [
        (f"user{letter}", 2) for letter in "abc"
    ]


def test_a_thread_may_be_mostly_links():
    bodies = [*TEXTS[:2], *(f'<a href="https://files.test/{n}">part {n}</a>' for n in range(5))]
    html = "".join(post(n, body) for n, body in enumerate(bodies, 11))
    assert len(extract_posts(page(html.replace('"body"', '"post-body"')), NOW)) == len(bodies)
