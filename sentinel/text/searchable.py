"""The form in which text is searched.

A *folded* text is its word stems and its runs of unspaced script, each between spaces:
"Selling 盜版軟體!" becomes " sell 盗版软体 ". A *needle* is a string to look for in one. It keeps
the space beside a word, so " sell " finds whole words, while "盗版" is found inside a run.
"""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, islice
from operator import add

from Stemmer import Stemmer

from sentinel.text.normalise import Normalised, normalise

# Thai, kana, Chinese characters and Hangul.
UNSPACED = (
    "\u0e01-\u0e4e\u3005\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003134f"
)
# Blanks do not end a run: they come from wrapped lines, or are put there to dodge filters.
PIECE = re.compile(rf"([{UNSPACED}]++(?:\s++[{UNSPACED}]++)*+)|([^\W_{UNSPACED}]++)")
NOT_BLANK = re.compile(r"\S")
LONGEST_WORD = 64

is_run = re.compile(f"[{UNSPACED}]").match


def pieces(text: str) -> list[str]:
    """The stems and the runs of a text."""
    return _pieces(normalise(text))


def fold(text: str) -> str:
    return f" {' '.join(pieces(text))} "


def needle(parts: list[str]) -> str:
    """What finds these pieces, at least one, in a row."""
    before, after = ("" if is_run(edge) else " " for edge in (parts[0], parts[-1]))
    return before + " ".join(parts) + after


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:], strict=False))


def index_terms(folded: str) -> list[str]:
    """The terms under which a text is filed, such that those of a needle in it stand in a row.

    A run gives its first character, its pairs of characters and its last one. The characters
    inside runs follow at the end, where they part no phrase.
    """
    terms: list[str] = []
    inner = ""
    for piece in folded.split():
        if len(piece) > 1 and is_run(piece):
            terms += (piece[0], *pairs(piece), piece[-1])
            inner += piece[1:-1]
        else:
            terms.append(piece)
    return [*terms, *dict.fromkeys(inner)]


def needle_terms(wanted: str) -> list[str]:
    """The row of index terms that a text with this needle has."""
    parts = wanted.split()
    terms: list[str] = []
    for position, piece in enumerate(parts):
        if len(piece) > 1 and is_run(piece):
            # At the needle's ends, the text's run may go on.
            terms += [piece[0]] * (position > 0)
            terms += pairs(piece)
            terms += [piece[-1]] * (position < len(parts) - 1)
        else:
            terms.append(piece)
    return terms


class Folded:
    """A folded text that can say where its parts stand in the original."""

    def __init__(self, original: str) -> None:
        self._normalised = Normalised(original)
        parts = _pieces(self._normalised.text)
        self.text = f" {' '.join(parts)} "
        self._starts = list(accumulate((len(part) + 1 for part in parts), initial=1))
        # Where each piece stands in the normalised text, read only as far as is asked for.
        self._found: list[re.Match[str]] = []
        self._unread = PIECE.finditer(self._normalised.text)
        self._characters: dict[int, list[tuple[int, int]]] = {}

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the original of the needle at `text[start:end]`."""
        first = self._place(start + (self.text[start] == " "))
        last = self._place(end - 1 - (self.text[end - 1] == " "))
        return self._normalised.span(first[0], last[1])

    def _place(self, offset: int) -> tuple[int, int]:
        """The span in the normalised text of the word or character at an offset."""
        index = bisect_right(self._starts, offset) - 1
        self._found += islice(self._unread, max(0, index + 1 - len(self._found)))
        found = self._found[index]
        if not found[1]:
            return found.span()
        if index not in self._characters:
            characters = NOT_BLANK.finditer(found.string, *found.span())
            self._characters[index] = [character.span() for character in characters]
        return self._characters[index][offset - self._starts[index]]


def _pieces(normalised: str) -> list[str]:
    return [stem(word) if word else "".join(run.split()) for run, word in PIECE.findall(normalised)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A normalised word less its accents and its English ending."""
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFD", word) if c.isalnum())
    # A stemmer must not be shared between threads, and costs little to make.
    stemmed: str = Stemmer("english", 0).stemWord(word[:LONGEST_WORD])
    return stemmed
