"""One spelling for texts that differ only in width, case, invisible marks or Chinese script."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

# Drawn as nothing, though Unicode does not class them as format characters.
BLANKS = frozenset("\u034f\u115f\u1160\u3164\uffa0") | set(map(chr, range(0xFE00, 0xFE10)))


class CharacterMap(dict[int, str | None]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str | None:
        converted = self[code] = self._convert(chr(code)) or None
        return converted


def normalise(text: str) -> str:
    """The text in lower case, ordinary width and simplified characters, less invisible ones."""
    return unicodedata.normalize("NFC", text.translate(_PLAIN))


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
            self._align()
        return self._starts[start], self._ends[end - 1]

    def _align(self) -> None:
        size = len(self.original)
        if len(self.text) == size and _RESIZED.isdisjoint(self.original):
            self._starts, self._ends = range(size), range(1, size + 1)
            return
        starts: list[int] = []
        ends: list[int] = []
        for start, end in _clusters(self.original):
            width = len(normalise(self.original[start:end])) if end - start > 1 else 0
            width = width or len(_PLAIN[ord(self.original[start])] or "")
            starts += [start] * width
            ends += [end] * width
        self._starts, self._ends = starts, ends


def _clusters(text: str) -> list[tuple[int, int]]:
    """The span of each visible character, with the marks that may be composed with it."""
    spans: list[tuple[int, int]] = []
    for index, character in enumerate(text):
        if not (plain := _PLAIN[ord(character)]):
            continue
        if spans and _attaches(plain[0]):
            spans[-1] = (spans[-1][0], index + 1)
        else:
            spans.append((index, index + 1))
    return spans


@cache
def _attaches(character: str) -> bool:
    is_korean_vowel_or_final = "\u1161" <= character <= "\u11c2"
    return is_korean_vowel_or_final or unicodedata.category(character).startswith("M")


def _plain(character: str) -> str:
    if character in BLANKS or unicodedata.category(character) in ("Cf", "Cs"):
        plain = ""
    else:
        plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
        if len(plain) == 1 and unicodedata.name(plain, "").startswith("CJK"):
            plain = _simplifier().convert(plain)
    if len(plain) != 1 or _attaches(plain):
        _RESIZED.add(character)
    return plain


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


_PLAIN = CharacterMap(_plain)
# The characters met so far that shift the offsets of what follows them.
_RESIZED: set[str] = set()
