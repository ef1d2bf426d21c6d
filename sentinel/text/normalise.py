"""One spelling for texts that differ only in width, case, invisible marks or Chinese script."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from sentinel.text.character_map import CharacterMap

# Drawn as nothing, though Unicode does not class them as format characters.
BLANKS = frozenset("\u034f\u115f\u1160\u3164\uffa0") | set(map(chr, range(0xFE00, 0xFE10)))
# Composing takes time in the square of the number of accents piled on one letter.
MAX_MARKS = 500
UP_TO_A_PILE = re.compile(f"(0*1{{0,{MAX_MARKS}}})1*")


def normalise(text: str) -> str:
    """The text in lower case, ordinary width and simplified characters, less invisible ones."""
    plain = _PLAIN.apply(text)
    if len(plain) > MAX_MARKS and "1" * MAX_MARKS in (marks := _MARKS.apply(plain)):
        plain = "".join(plain[slice(*kept.span(1))] for kept in UP_TO_A_PILE.finditer(marks))
    return unicodedata.normalize("NFC", plain)


class Normalised:
    """A normalised text that can say where its parts stand in the original."""

    __slots__ = ("_ends", "_starts", "original", "text")

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = normalise(original)
        self._starts: Sequence[int] = ()
        self._ends: Sequence[int] = ()

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the original of `text[start:end]`, which must not be empty."""
        if not self._starts:
            self._starts, self._ends = _align(self.original)
        return self._starts[start], self._ends[end - 1]


def _align(original: str) -> tuple[Sequence[int], Sequence[int]]:
    """For each normalised character, the start and the end of what gave it in the original."""
    irregular = _IRREGULAR.apply(original)
    if "1" not in irregular:
        return range(len(original)), range(1, len(original) + 1)
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for run in re.finditer("1+", irregular):
        start, end = run.span()
        if start and _attaches(_PLAIN.apply(original[start:end])[:1]):
            start -= 1
        width = len(normalise(original[start:end]))
        starts += [*range(done, start), *[start] * width]
        ends += [*range(done + 1, start + 1), *[end] * width]
        done = end
    return [*starts, *range(done, len(original))], [*ends, *range(done + 1, len(original) + 1)]


def _attaches(character: str) -> bool:
    """Whether the character, if there is one, may be composed with the one before it."""
    is_korean_vowel_or_final = "\u1161" <= character <= "\u11c2"
    return is_korean_vowel_or_final or unicodedata.category(character or " ").startswith("M")


def _plain(character: str) -> str:
    if character in BLANKS or unicodedata.category(character) in ("Cf", "Cs"):
        return ""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
    is_han = len(plain) == 1 and unicodedata.name(plain, "").startswith("CJK")
    return _simplifier().convert(plain) if is_han else plain


def _irregular(character: str) -> str:
    plain = _PLAIN.apply(character)
    return "1" if len(plain) != 1 or _attaches(plain) else "0"


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


_PLAIN = CharacterMap(_plain)
_MARKS = CharacterMap(lambda character: "1" if unicodedata.combining(character) else "0")
_IRREGULAR = CharacterMap(_irregular)
