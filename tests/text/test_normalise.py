import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.text.normalise import MAX_MARKS, Normalised, normalise


@pytest.mark.parametrize(
    ("original", "plain"),
    [
        ("ＣａｓｉＮＯ　１２", "casino 12"),
        ("網上賭博", "网上赌博"),
        ("ｶｼﾞﾉ", "カジノ"),
        ("赌\u200b博\ufe0f", "赌博"),
        ("Straße", "strasse"),
        ("cafe\u0301", "café"),
        ("half\ud83d", "half"),
    ],
)
def test_normalise(original, plain):
    assert normalise(original) == plain


@pytest.mark.parametrize(
    ("original", "part", "written"),
    [
        ("……網上賭博", "赌博", "賭博"),
        ("\u200ba ｶｼﾞﾉ ﬁn", "カジノ", "ｶｼﾞﾉ"),
        ("…\u200b\u200bBET", "bet", "BET"),
        ("\u1112\u1161\u11ab 글 end", "end", "end"),
    ],
)
def test_spans_lead_back_to_the_original(original, part, written):
    text = Normalised(original)
    start = text.text.index(part)
    assert original[slice(*text.span(start, start + len(part)))] == written


def test_a_pile_of_accents_is_cut_short():
    text = Normalised("z" + "\u0316\u0301" * 100_000 + " END")
    assert len(text.text) <= MAX_MARKS + 5
    assert text.original[slice(*text.span(len(text.text) - 3, len(text.text)))] == "END"


@given(st.text("aeßİ…ｶﾞﾟかｼ\u3099\u0301\u0323\u200b\u1112\u1161\u11ab가㍿賭 ") | st.text())
def test_a_last_word_keeps_its_place_after_any_text(start):
    text = Normalised(f"{start} end")
    assert text.span(len(text.text) - 3, len(text.text)) == (len(start) + 1, len(start) + 4)
