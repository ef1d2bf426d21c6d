from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.text.character_map import CharacterMap


def convert(character):
    return {"…": "...", "\u200b": "", "a": "\0"}.get(character, character.upper())


@settings(derandomize=True)
@given(st.text("ab…\u200b\0é赌🔥\ud800", min_size=15, max_size=40))
def test_a_text_is_mapped_alike_when_its_characters_are_new_and_known(text):
    table, expected = CharacterMap(convert), "".join(map(convert, text))
    assert [table.apply(text), table.apply(text)] == [expected, expected]


@settings(derandomize=True)
@given(st.lists(st.text("b\0é赌🔥\ud800", max_size=15), max_size=4))
def test_texts_are_mapped_together_as_they_are_alone(texts):
    assert CharacterMap(convert).apply_all(texts) == [text.upper() for text in texts]
