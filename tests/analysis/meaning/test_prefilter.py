import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.analysis.meaning.lexicon import word_lists
from sentinel.analysis.meaning.prefilter import clues

REPEATS = st.sampled_from(["", "", "", "?", "{0,2}", "{1,2}", "{1,2}?"])
ATOMS = st.sampled_from(["a", "b", "ab", "赌", ".", r"\(", r"\|", r"\w", "[ab]", "[^a]", "[a-c|)]"])
OPENINGS = st.sampled_from(["(", "(?:", "(?=", "(?!"])
PATTERNS = st.recursive(
    st.tuples(ATOMS, REPEATS).map("".join) | st.sampled_from(["^", "$", "(?<=a)", "(?<!b)", ""]),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.lists(inner, min_size=2, max_size=3).map("|".join)
        | st.tuples(OPENINGS, inner, st.just(")"), REPEATS).map("".join)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("警惕|小心", {"警惕", "小心"}),
        ("[含带]有?(?:木马|病毒)", {"木马", "病毒"}),
        ("e-?mails?(?! me back)", {"mail"}),
        ("[非无](?=盗版)", {"盗版"}),
        (r"sale|\d{5}", {"sale", ""}),
    ],
)
def test_the_rarest_sure_strings_are_the_clues(source, expected):
    assert clues(source) == expected


@settings(derandomize=True, max_examples=300)
@given(PATTERNS, st.lists(st.text("abc赌(|", max_size=6), min_size=5, max_size=5))
def test_a_text_that_matches_has_a_clue(source, texts):
    for text in filter(re.compile(source).search, texts):
        assert any(clue in text for clue in clues(source))


def test_the_cues_use_only_the_syntax_that_clues_can_be_read_from():
    for languages in word_lists("cues").values():
        for listed in languages.values():
            assert not re.search(r"\(\?(?!:|<?[=!])|\\[xuUN\d]|\[\^?\]", listed)
