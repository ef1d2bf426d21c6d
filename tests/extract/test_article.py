from datetime import UTC, datetime

import pytest

from sentinel.extract.article import extract_article
from sentinel.extract.html.document import Document

NOW = datetime(2027, 1, 4, tzinfo=UTC)
PROSE = "Slate roofs last for a century when their nails are of copper and their battens dry. " * 8


def read(html):
    return extract_article(Document(html, "http://site.test/a"), NOW)


def test_the_main_text_is_read_without_the_furniture():
    article = read(
        '<title>Slate</title><meta name="author" content="Ann">'
        '<meta property="article:published_time" content="2026-05-01T10:00Z">'
        '<nav><a href="/">Home</a></nav><div class="cookie-bar">We use cookies.</div>'
        f'<div><h1>On slate</h1><p>{PROSE}<a href="/nails">Nails</a></p>'
        '<div class="share">Share this</div></div><footer>Contact us</footer>'
    )
    assert article.text == f"On slate\n{PROSE}Nails"
    assert (article.title, article.author, article.posted_at.day) == ("Slate", "Ann", 1)
    assert (article.headings, article.anchors) == (["On slate"], ["Nails"])
    assert article.links == ["http://site.test/nails"]
    assert article.hub < 0.1


@pytest.mark.parametrize(
    "hiding",
    [
        'style="display: none"',
        'style="position:absolute; left:-9999px"',
        'style="font-size:0"',
        'style="height:0; overflow:hidden"',
        'class="x k9"',
        "hidden",
    ],
)
def test_hidden_text_and_its_links_are_reported(hiding):
    article = read(
        "<style>.k9, #z { visibility: hidden } @media print { .main { display: none } }</style>"
        f'<p class="main">{PROSE}</p>'
        f'<div {hiding}><a href="http://spam.test/">cheap pills</a></div>'
    )
    assert (article.text, article.hidden_text) == (PROSE.strip(), "cheap pills")
    assert article.links == ["http://spam.test/"]


def test_an_index_keeps_its_links_as_text():
    article = read('<ul><li><a href="/1">Slate</a></li><li><a href="/2">Thatch</a></li></ul>')
    assert (article.text, article.hub) == ("Slate\nThatch", 1)
