from hypothesis import given
from hypothesis import strategies as st

from sentinel.console.formats import clipped, is_web_address
from sentinel.console.marking import GAP, Piece, difference, in_context, marked, opening, shared
from sentinel.model.findings import Fact, TermHit
from tests.support.findings import make_finding, make_post

TEXTS = st.text("ab .\n。光盘<", max_size=40)


def joined(pieces, without=None):
    return "".join(piece.text for piece in pieces if piece.marks != without)


def test_terms_and_facts_may_overlap():
    price = Fact(kind="price", head="disc", value=15, start=5, end=8)
    terms = [TermHit("$", 5, 6, 3), TermHit("used", 9, 13, -4)]
    finding = make_finding(make_post(1), terms=terms, facts=[price])
    assert marked("disc $15 used", finding) == [
        *(("disc ", ""), ("$", "fact term"), ("15", "fact"), (" ", ""), ("used", "counter"))
    ]


@given(TEXTS, st.lists(st.tuples(st.integers(0, 50), st.integers(0, 9))))
def test_marks_never_change_the_text(text, spans):
    terms = [TermHit("term", start, start + length, 1) for start, length in spans]
    assert joined(marked(text, make_finding(make_post(1), terms=terms))) == text


@given(TEXTS, TEXTS)
def test_a_difference_holds_both_texts(before, after):
    pieces = difference(before, after)
    assert joined(pieces, without="removed") == after == joined(shared(after, before))
    assert "".join(joined(pieces, without="added").split()) == "".join(before.split())


def test_chinese_differs_by_character_and_long_texts_by_sentence():
    assert difference("每张十元", "每张五元") == [
        *(("每张", ""), ("十", "removed"), ("五", "added"), ("元", ""))
    ]
    long = "这是一句很长的话。" * 3000
    changed = [piece for piece in difference(long + "十元。", long + "五元。") if piece.marks]
    assert changed == [("十元。", "removed"), ("五元。", "added")]


def test_a_long_text_is_cut_down_to_its_marks():
    pieces = [Piece("a" * 5000), Piece("term", "term"), Piece("b" * 5000)]
    assert joined(in_context(pieces, 3)) == f"{GAP}aaatermbbb{GAP}"
    assert joined(opening(pieces, length=10, lead=3)) == "…aaatermbb"


def test_only_web_addresses_can_be_links():
    assert all(map(is_web_address, ["http://a.example/x", "HTTPS://a.example"]))
    others = ["javascript:1", " http://a.example", "//a.example", "data:,x", "http:///x", None]
    assert not any(map(is_web_address, [*others, "http://[broken", "http://a@b.example/"]))


def test_clipping_counts_wide_characters_twice():
    assert [clipped(text, 6) for text in ("abcdef", "abcdefg", "一二三四")] == [
        *("abcdef", "ab…efg", "一…四")
    ]
