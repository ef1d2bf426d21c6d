from hypothesis import given
from hypothesis import strategies as st

from sentinel.text.searchable import Folded, fold, index_terms, needle, needle_terms, pieces

TEXTS = st.text("ab 盜版软件コー,。ｱﾞ\u200bé\n") | st.text()


def test_folding():
    assert fold("Selling ＣＡＦÉS, 盜 版\n軟體。CS6") == " sell cafe 盗版软体 cs6 "


def test_offsets_lead_back_to_the_original():
    original = "ﬁne\u200b Prices: 盜 版軟體"
    folded = Folded(original)
    for wanted, typed in {" price ": "Prices", "盗版": "盜 版", " price 盗": "Prices: 盜"}.items():
        start = folded.text.index(wanted)
        assert original[slice(*folded.span(start, start + len(wanted)))] == typed


@given(TEXTS)
def test_every_folded_character_leads_back_to_its_source(text):
    folded = Folded(text)
    assert folded.text == fold(text)
    assert folded.text.split() == pieces(text)
    for offset, character in enumerate(folded.text):
        if character != " ":
            assert character in fold(text[slice(*folded.span(offset, offset + 1))])


@given(st.lists(st.sampled_from(["盗", "版", "件", " ab ", " c ", "。"])), st.data())
def test_a_needle_in_a_text_has_its_terms_in_a_row(units, data):
    start = data.draw(st.integers(0, len(units)))
    if parts := pieces("".join(units[start : start + data.draw(st.integers(1, 5))])):
        folded, wanted = fold("".join(units)), needle(parts)
        assert wanted in folded
        assert f" {' '.join(needle_terms(wanted))} " in f" {' '.join(index_terms(folded))} "
