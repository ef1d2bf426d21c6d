import pytest

from sentinel.errors import InputError
from sentinel.extract.html.document import Document


def test_links_honour_the_base_and_only_web_addresses_count():
    doc = Document('<base href="/forum/"><title> A\n title </title>', "https://a.test/x/y")
    assert (doc.title, doc.resolve(" t/1 ")) == ("A title", "https://a.test/forum/t/1")
    for href in ("javascript:go()", "mailto:a@a.test", "http://[bad", "x" * 5000):
        assert doc.resolve(href) is None


def test_a_self_closed_frame_does_not_swallow_the_page():
    assert Document('<iframe src="a"/><a href="b">c</a>', "").tree.css_first("a").text() == "c"


HOSTILE = {
    "deep": "<div>" * 100_000,
    "more than 150,000 tags": '<a href="/">x</a>' * 100_000,
    "nests": "<div></span>" * 20_000,
    "formatting": "".join(f"<b a={n}>" for n in range(3000)) + "<p>x" * 3000,
    "attributes": '<p z=">" ' + " ".join(f"a{n}" for n in range(100_000)) + ">",
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_markup_that_parses_in_quadratic_time_is_refused(cause):
    with pytest.raises(InputError, match=cause):
        Document(HOSTILE[cause], "")


def test_sloppy_and_large_markup_is_read():
    html = '<p><font size="2">x' * 3000 + f'<img src="{"a " * 500_000}">'
    assert len(Document(html, "").tree.css("p")) == 3000
