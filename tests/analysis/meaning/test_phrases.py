import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.meaning import concept_phrases


@pytest.mark.parametrize(
    ("language", "text", "phrases"),
    [
        (
            "en",
            "The compact disc is sold at the price of 20 US dollars",
            "disc|compact disc|price|US dollars|20 US dollars|price of 20 US dollars",
        ),
        (
            "en",
            "A stolen phone was advertised for a fee of 300 euros",
            "phone|stolen phone|fee|euros|300 euros|fee of 300 euros",
        ),
        ("en", "We sell cracked software", "software|cracked software"),
        ("zh", "盜版光碟以二十美元的價格出售", "光碟|盜版光碟|美元|二十美元|價格|二十美元的價格"),
        (
            "ja",
            "中古ソフトを2000円の価格で販売します",
            "ソフト|中古ソフト|2000円|価格|2000円の価格",
        ),
    ],
)
def test_yields_heads_with_their_modifiers(language, text, phrases):
    assert concept_phrases(text, language) == phrases.split("|")


@given(st.text(max_size=60), st.sampled_from(["en", "zh", "ja", None]))
def test_phrases_are_parts_of_the_text(text, language):
    assert all(phrase and phrase in text for phrase in concept_phrases(text, language))
