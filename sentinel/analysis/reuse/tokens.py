"""A text as the units in which copies are matched: word stems, or single characters of CJK.

Lengths are counted in letters, which say how much a stretch of text tells in any language:
"at the end of the" is shorter than "object-oriented programming".
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sentinel.text.normalise import normalise

# Characters that stand for a whole syllable: Han and Hangul.
DENSE = "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
# The other scripts without spaces: Thai, Lao, kana.
UNSPACED = "\u0e01-\u0eff\u3041-\u3096\u30a1-\u30fa\u30fc\uff66-\uff9d"
# Accents, voicing marks and invisible characters do not end a word.
MARKS = "\u0300-\u036f\u3099\u309a\uff9e\uff9f"
INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
LETTERS = rf"[^\W_{DENSE}{UNSPACED}]"
TOKEN = re.compile(rf"{LETTERS}+(?:[{MARKS}{INVISIBLE}]+{LETTERS}*)*|[{DENSE}{UNSPACED}][{MARKS}]?")
IS_DENSE = re.compile(f"[{DENSE}]").match

# A light rewording changes endings first.
STEM_LETTERS = 6
# A Chinese text is this much shorter than its English translation.
DENSE_LETTERS = 2.5
# Stock phrases are mostly made of shorter words, which hold about a third of a text's letters.
CONTENT_WORD_LETTERS = 5
DENSE_CONTENT_LETTERS = 1.7
# The length of the phrases by which two texts are aligned.
ANCHOR_LETTERS = 10
CACHED_TOKENS = 100_000


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self.stems = list(map(_stem, TOKEN.findall(text)))
        self._letters_before = np.cumsum([0, *map(_letters, self.stems)])
        self._codes_before = np.cumsum([0, *map(_code, self.stems)], dtype=np.uint32)
        self.letters = float(self._letters_before[-1])

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where the text has each token."""
        return [match.span() for match in TOKEN.finditer(self.text)]

    @cached_property
    def anchors(self) -> tuple[NDArray[np.uint32], NDArray[np.intp], NDArray[np.intp]]:
        """The hashes, starts and ends of the short shingles, sorted by hash for look-up."""
        hashes, ends = self.shingles(ANCHOR_LETTERS)
        starts = np.argsort(hashes, kind="stable")
        return hashes[starts], starts, ends[starts]

    def shingles(self, letters: int) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """For each token, the hash and the end of the shortest run from it with so many letters."""
        ends = np.searchsorted(self._letters_before, self._letters_before + letters)
        ends = ends[ends <= len(self.stems)]
        return self._codes_before[ends] - self._codes_before[: len(ends)], ends


def count_letters(stems: Iterable[str]) -> float:
    return sum(map(_letters, stems))


def count_content_letters(stems: Iterable[str]) -> float:
    return sum(
        DENSE_CONTENT_LETTERS if IS_DENSE(stem) else len(stem)
        for stem in stems
        if len(stem) >= CONTENT_WORD_LETTERS or IS_DENSE(stem)
    )


@lru_cache(CACHED_TOKENS)
def _stem(token: str) -> str:
    return normalise(token)[:STEM_LETTERS]


@lru_cache(CACHED_TOKENS)
def _letters(stem: str) -> float:
    return DENSE_LETTERS if IS_DENSE(stem) else len(stem) or 1


@lru_cache(CACHED_TOKENS)
def _code(stem: str) -> int:
    return crc32(stem.encode())
