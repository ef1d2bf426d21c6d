import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.extract.html.document import Document
from sentinel.extract.html.text import MAX_TEXT
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.read import extract_posts, thread_title
from sentinel.model.template import Template

NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)
TEMPLATE = Template(post=".post", body=".body", author=".who a", date=".when")
TEXTS = ["The shed roof leaks again.", "Try a new sheet of felt.", "That worked well, thank you."]


def post(number, body, when="2027-01-02 10:00", who=None, after=""):
    who = who or f'<a href="/user/{number}">member{number}</a>'
    return (
        f'<div class="post" id="p{number}"><div class="who">{who}</div>'
        f'<span class="when">{when}</span><div class="body">{body}</div>{after}</div>'
    )


def page(html):
    return Document(html, "http://forum.test/t/1")


def thread(around="", when="2027-01-02 10:00"):
    return page("".join(post(n, text, when) for n, text in enumerate(TEXTS, 11)) + around)


def read(body, **parts):
    return extract_posts(page(post(7, body, **parts)), NOW, template=TEMPLATE)[0]


@pytest.mark.parametrize(
    ("quote", "kept"),
    [
        ("<blockquote><cite>Ann wrote:</cite>Is it?</blockquote>", "Ann wrote:\nIs it?"),
        ("<blockquote><cite>(Today, 9:00) Ann Wrote:</cite>Is it?</blockquote>", "Is it?"),
        ('<div class="top">Ann said:</div><blockquote>Is it?</blockquote>', "Ann said:\nIs it?"),
        ("<p><b>Ann</b> said:</p><blockquote>Is it?</blockquote>", "Ann said:\nIs it?"),
        ("<p>Ann Lee wrote:</p><blockquote>Is it?</blockquote>", "Ann Lee wrote:\nIs it?"),
        ('<div class="bbcode_quote">Is it?<blockquote>It is</blockquote></div>', "Is it?\nIt is"),
        ("<div><div>Quote:</div><table><td>Is it?</td></table></div>", "Quote:\nIs it?"),
        ('<div class="inset"><b>Ann wrote:</b><br>Is it?</div>', "Ann wrote:\nIs it?"),
    ],
)
def test_quotes_are_kept_apart(quote, kept):
    found = read(f"{quote}Yes.")
    assert (found.text, found.quotes) == ("Yes.", [kept])


def test_an_authors_own_words_before_a_quote_stay_text():
    found = read("<p>The seller then said:</p><blockquote>Pay first.</blockquote>")
    assert (found.text, found.quotes) == ("The seller then said:", ["Pay first."])


def test_a_link_to_a_days_archive_is_no_id():
    html = (
        '<div class="post"><a href="/user/1">ann</a> <a href="/activity?from=2027-01-0{0}">'
        '2027-01-0{0} 10:00</a><div class="post-body">{1}</div></div>'
    )
    docs = [page(html.format(day, text)) for day, text in enumerate(TEXTS, 1)]
    [found] = extract_posts(docs[0], NOW, template=learn_template(docs, NOW))
    assert (found.text, found.source_id) == (TEXTS[0], None)


def test_signatures_notices_and_hidden_text_are_kept_apart():
    found = read(
        '<i>本帖最后由 ann 于 2027-1-3 08:21 编辑</i><br>See <a href="../a">this</a>.'
        '<span style="display:none">x7f</span><div class="attachment">12 views</div>'
        '<div class="spoiler"><p style="display:none">He lives.</p></div>',
        after='<div class="signature">My <a href="/blog">blog</a></div>',
    )
    assert (found.text, found.signature) == ("See this.\nHe lives.", "My blog")
    assert (found.hidden_text, found.links) == ("x7f", ["http://forum.test/a"])
    assert read("Hello<br>__________________<br>Bye").signature == "Bye"


def test_a_signature_without_a_name_follows_a_rule():
    assert read("Hello", after="<div>__________________<br>Bye</div>").signature == "Bye"
    assert read("Hello<br>--<br>Bye").signature == "Bye"
    more = "There is more to say. " * 10
    assert read(f"Hello<br>--<br>{more}").text.endswith(more.strip())


@pytest.mark.parametrize(
    "notice",
    [
        "<p>This reply was modified 2 weeks ago by Ann.</p>",
        "<span><strong>Edited January 3, 2027 by Ann</strong><br>spelling</span>",
        "<p>[此贴子已经被作者于2027-1-3 08:21:00编辑过]</p>",
        "<p>Сообщение отредактировал Ann - 03.01.2027, 08:21</p>",
        '<div class="moderated">Moved to another board.</div>',
    ],
)
def test_edit_notices_are_dropped(notice):
    assert read(f"<p>Yes.</p>{notice}").text == "Yes."


def test_an_inline_body_goes_on_after_a_quote():
    parts = '<span class="body">Well.</span><blockquote>Is it?</blockquote><span class="body">Yes.'
    html = f'<div class="post" id="p1"><div>{parts}</span><i>Report</i></div></div>'
    (found,) = extract_posts(page(html), NOW, template=TEMPLATE)
    assert (found.text, found.quotes) == ("Well.\nYes.", ["Is it?"])


def test_posts_without_dates():
    posts = (f'<div><h3>ann{n}</h3><p class="Post-body">{t}</p></div>' for n, t in enumerate(TEXTS))
    found = extract_posts(page("".join(posts)), NOW)
    assert [(p.author, p.text) for p in found] == [(f"ann{n}", t) for n, t in enumerate(TEXTS)]


def test_the_line_that_says_who_started_a_thread_is_no_post():
    line = (
        '<div><p>A discussion about sheds and fences, begun lately.</p><a href="/user/11">member11'
        "</a> <span>2027-01-02 10:00</span></div>"
    )
    html = line + "".join(post(n, text) for n, text in enumerate(TEXTS, 11))
    assert [found.text for found in extract_posts(page(html), NOW)] == TEXTS


def test_a_dated_sidebar_is_no_first_post():
    about = f'<div class="body">{"This board is for those who keep sheds. " * 6}</div>'
    side = f'<div class="sidebar"><div>{about}<span>2020-01-02</span></div></div>'
    html = side + "".join(post(n, text * 9) for n, text in enumerate(TEXTS, 11))
    assert len(extract_posts(page(html), NOW)) == len(TEXTS)


def test_a_short_post_is_preferred_to_the_long_notice_below_it():
    notice = "<div>You need an account to reply. It is free, and takes a minute to set up.</div>"
    (found,) = extract_posts(page(f"<div>{post(11, TEXTS[0])}{notice}</div>"), NOW)
    assert found.text == TEXTS[0]


def test_a_lone_post_may_preview_a_link():
    preview = '<h3><a href="https://else.test/felt">Ten kinds of felt</a></h3>'
    assert len(extract_posts(page(post(11, " ".join(TEXTS) + preview)), NOW)) == 1


def test_neither_a_position_nor_an_author_is_an_id():
    def numbered(first):
        names = (f'<a href="/{n}-ann">ann{n}</a>' for n in range(first, first + 3))
        posts = (post(n, f"{TEXTS[n - 1]} {first}", who=who) for n, who in enumerate(names, 1))
        return page("".join(posts).replace('"who"', '"username"'))

    template = learn_template([numbered(20), numbered(30), numbered(40)], NOW)
    posts = extract_posts(numbered(50), NOW, template=template)
    assert [(p.source_id, p.anchor) for p in posts] == [(None, f"p{n}") for n in (1, 2, 3)]


def test_a_first_post_gives_its_number_up_to_a_reply():
    html = post(5, TEXTS[0]) + post(5, TEXTS[1]) + post(6, TEXTS[2])
    posts = extract_posts(page(html), NOW, template=TEMPLATE)
    assert [found.source_id for found in posts] == [None, "5", "6"]


@pytest.mark.parametrize(("title", "year"), [("자유게시판", 2026), ("Sheds", 2014)])
def test_a_year_of_two_figures_comes_first_in_east_asia(title, year):
    (found, *_) = extract_posts(thread(f"<title>{title}</title>", "26-03-14 10:00"), NOW)
    assert found.posted_at.year == year


def test_code_keeps_its_lines():
    assert read("Run\nthis:<pre>a\nb</pre>and\nthen").text == "Run this:\na\nb\nand then"


def test_a_date_in_an_attribute_beats_the_relative_text():
    day = read("x", when='<span title="2027-01-01">Yesterday</span>, 08:24 PM')
    assert day.posted_at == datetime(2027, 1, 1, 20, 24, tzinfo=UTC)
    edited = read("x", when='2026-05-01 10:00 (edited <b title="2027-01-01 09:00">lately</b>)')
    assert edited.posted_at == datetime(2026, 5, 1, 10, tzinfo=UTC)


def test_a_bare_time_is_today():
    assert read("x", when="9:05 AM").posted_at == datetime(2027, 1, 4, 9, 5, tzinfo=UTC)


def test_a_date_in_long_prose_is_not_the_posts():
    assert (
        read("x", when="It opens on 25 April 2027. " + "We will all be there. " * 20).posted_at
        is None
    )


def test_a_guest_is_named_and_a_mention_stays_in_the_text():
    html = post(5, 'Ask <a href="/user/2">bob</a>.', who="Passer-by")
    (found,) = extract_posts(page(html), NOW, template=learn_template([thread()], NOW))
    assert (found.author, found.text) == ("Passer-by", "Ask bob.")


def test_nested_replies_and_adverts():
    inner = post(12, TEXTS[1], after=post(13, TEXTS[2], after='<p class="signature">Bye</p>'))
    advert = '<div class="post"><div class="body">Buy our sturdy garden tools today.</div></div>'
    posts = extract_posts(page(post(11, TEXTS[0], after=inner) + advert), NOW)
    assert [(p.source_id, p.author, p.text, p.signature) for p in posts] == [
        ("11", "member11", TEXTS[0], None),
        ("12", "member12", TEXTS[1], None),
        ("13", "member13", TEXTS[2], "Bye"),
    ]


@pytest.mark.parametrize(
    ("footer", "minutes"),
    [
        ("All times are GMT -5.", -300),
        ("All times are UTC+05:30", 330),
        ("<b>Current time:</b> 2027-01-04 20:03", 480),
        ("Powered by tea", None),
    ],
)
def test_the_zone_is_learnt_and_can_be_overridden(footer, minutes):
    doc = thread(f"<p>{footer}</p>")
    template = learn_template([doc], NOW)
    assert template.utc_offset == minutes
    shown = datetime(2027, 1, 2, 10, tzinfo=timezone(timedelta(minutes=minutes or 0)))
    assert extract_posts(doc, NOW, template=template)[0].posted_at == shown
    assert extract_posts(doc, NOW, UTC, template)[0].posted_at == shown.replace(tzinfo=UTC)


def test_the_order_of_day_and_month_is_learnt():
    template = learn_template([thread(when="25/03/2026 10:00")], NOW)
    assert extract_posts(thread(when="02/03/2026"), NOW, template=template)[0].posted_at.month == 3


LISTING = "".join(
    f'<div class="row"><h3><a href="/t/{n}">{text}</a></h3><div class="text">{text} More.</div>'
    f'<a href="/user/{n}">member{n}</a> <span>2027-01-02 10:0{n}</span></div>'
    for n, text in enumerate(TEXTS)
)
ERROR = (
    '<div id="all"><a href="/user/login">Account</a><time>2027-01-04 12:00</time>'
    '<div id="content">The thread that you asked for is missing or closed to you.</div></div>'
)
PROFILE = (
    '<div id="u{0}"><h1 class="username">member{0}</h1><p>Joined: 2020-01-0{0}</p>'
    '<div class="content">I have kept {0} hives of bees for many years.</div></div>'
)


@pytest.mark.parametrize("html", [LISTING, ERROR, PROFILE, ""])
def test_other_pages_are_not_threads(html):
    docs = [page(html.format(number)) for number in range(1, 5)]
    assert learn_template(docs, NOW) is None
    assert extract_posts(docs[0], NOW, template=learn_template([thread()], NOW)) == []


def test_posts_declared_only_in_json_ld():
    declared = {
        "@type": "DiscussionForumPosting",
        "author": {"name": "Ann\ud800\0"},
        "datePublished": "2026-05-01T10:00:00+02:00",
        "text": "<p>Is it?</p>",
        "comment": [{"@type": "Comment", "author": "Bob", "text": "Yes."}],
    }
    doc = page(f'<script type="application/ld+json">{json.dumps(declared)}</script>')
    posts = extract_posts(doc, NOW)
    assert [(p.author, p.text) for p in posts] == [("Ann", "Is it?"), ("Bob", "Yes.")]
    assert posts[0].posted_at.hour == 8


def test_the_title_is_not_the_forums_name():
    html = (
        '<title>The Big Garden Forum :: Help</title><h1><a href="/">The Big Garden Forum</a></h1>'
        '<h2><span class="label">Solved</span> Help</h2>'
    )
    assert thread_title(page(html)) == "Help"
    html = "<title>The Big Garden Forum: Help</title><h1>The Big Garden Forum</h1><h1>Help</h1>"
    assert thread_title(page(html)) == "Help"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Roof - felt - Shed</title><b>Roof - felt</b>",
        (
            '<title>Roof - felt : garden sheds</title><meta name="og:title" content="Roof - felt">'
            '<meta property="og:site_name" content="Allotment"><h1>garden sheds</h1>'
        ),
        "<title>Roof - felt - Powered by a long name</title><strong>Roof - felt</strong>",
    ],
)
def test_a_title_without_a_heading(html):
    assert thread_title(page(html)) == "Roof - felt"


def test_a_preview_of_the_post_answered_is_no_post():
    preview = (
        '<div class="btn"><a href="/user/11">member11</a> <span>2027-01-02 09:00</span>'
        f'<div class="wrap">{TEXTS[0]}</div></div><div class="wrap body">'
    )
    replies = "".join(post(n, text) for n, text in enumerate(TEXTS[1:], 12))
    html = post(11, TEXTS[0]) + replies.replace('<div class="body">', preview)
    assert [found.text for found in extract_posts(page(html), NOW)] == TEXTS


def test_two_templates_do_not_read_one_post_twice():
    both = Template(post=".post", body=".body", variants=[Template(post=".post", body="p")])
    assert len(extract_posts(page(post(7, "<p>Yes.</p>")), NOW, template=both)) == 1


def test_a_bad_selector_is_named():
    with pytest.raises(InputError, match=r"div\[\["):
        extract_posts(thread(), NOW, template=Template(post="div[[", body="p"))


def test_huge_and_broken_posts_fit_the_store():
    assert len(read("word " * 300_000).text) == MAX_TEXT
    assert read("a\0b\ud800c").text.encode() == b"abc"
    assert read("<blockquote>q" * 3000 + "</blockquote>" * 3000 + "Yes.").text == "Yes."


SCRAPS = [
    post(1, TEXTS[0]), post(2, TEXTS[1])[:-12], "<blockquote>", "<table><tr>",
    "<td>", "</div>", "<dl><dt>", "<nav>", "<p>", "<a href>",
    "<x:y class='1 é\"' id>", "<time>", "<h1>", "<svg>", "2027-01-02",
    "<div class=signature>", "<frameset>", *TEXTS,
]  # fmt: skip


@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join))
def test_any_markup_yields_only_its_own_words(html):
    for found in extract_posts(page(html), NOW):
        assert set(found.text) <= {*html, "\n"}
