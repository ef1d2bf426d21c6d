"""The word lists under data/meaning, each read on first use, and how texts are held to them."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from sentinel.text.character_map import CharacterMap
from sentinel.text.normalise import normalise

_SPACES = frozenset(" \u00a0\u202f\u3000")


def fold(text: str) -> str:
    """The text in one width, case and script, character for character, so that offsets hold."""
    return text.lower() if text.isascii() else _FOLDED.apply(text)


def _fold_character(character: str) -> str:
    folded = normalise(character).replace("’", "'")
    return folded if len(folded) == 1 else character


_FOLDED = CharacterMap(_fold_character)


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files("sentinel.data") / "meaning" / f"{name}.toml").read_text("utf-8"))


class UnitWords:
    """Words that stand beside numbers, each with its meaning. The longest word wins."""

    def __init__(self, meanings: dict[str, str]) -> None:
        self._meanings = meanings
        self._from = _lengths_by(0, meanings)
        self._until = _lengths_by(-1, meanings)

    def starting_at(self, text: str, at: int) -> tuple[str, int] | None:
        """The meaning and end of the word that starts at `at`, or one space later."""
        if (letter := text[at : at + 1]) in _SPACES:
            at, letter = at + 1, text[at + 1 : at + 2]
        for length in self._from.get(letter, ()):
            meaning = self._meanings.get(text[at : at + length])
            if meaning and at + length <= len(text) and not _inside_word(text, at + length):
                return meaning, at + length
        return None

    def ending_at(self, text: str, at: int) -> tuple[str, int] | None:
        """The meaning and start of the word that ends at `at`, or one space earlier."""
        if (letter := text[at - 1 : at]) in _SPACES:
            at, letter = at - 1, text[at - 2 : at - 1]
        for length in self._until.get(letter, ()):
            meaning = self._meanings.get(text[at - length : at])
            if meaning and length <= at and not _inside_word(text, at - length):
                return meaning, at - length
        return None


def whole(pattern: str, word: str) -> str:
    """The pattern of `word`, kept from matching inside a longer Latin word."""
    return "(?<![a-z])" * _is_latin(word[0]) + pattern + "(?![a-z])" * _is_latin(word[-1])


def _lengths_by(position: int, words: Iterable[str]) -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for word in words:
        lengths.setdefault(word[position], set()).add(len(word))
    return {letter: sorted(found, reverse=True) for letter, found in lengths.items()}


def _is_latin(letter: str) -> bool:
    return "a" <= letter <= "z"


def _inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and _is_latin(text[at - 1]) and _is_latin(text[at])
