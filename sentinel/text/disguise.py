"""Writing that is meant for people and not for filters: where a text has it, and the text without.

Both work on a text's *shape*, in which each character is replaced by a letter for its class.
"""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Literal, NamedTuple

from sentinel.text.character_map import CharacterMap
from sentinel.text.look_alikes import EAST_ASIAN, is_enclosed, plain_letter
from sentinel.text.normalise import BLANKS, Normalised, normalise

Style = Literal[
    "styled letters", "mixed alphabets", "marked letters", "spaced-out letters", "broken-up words"
]

# The classes. Any other letter is "x", any other character ".", and white space stays.
LATIN, DIGIT, STYLED, WIDE, FOREIGN, MARK, INVISIBLE, HAN, FLAG = "a0swfmihg"

STYLED_NAME = re.compile("MATHEMATICAL|CIRCLED|SQUARED|PARENTHESIZED|SMALL CAPITAL|DOUBLE-STRUCK")
SPACED_OUT = r"(?<![a0sfwx])[a0sfw]m*+(?:[ .]{1,3}+[a0sfw]m*+(?![a0sfwx])){3,}+"
PATTERNS: dict[Style, re.Pattern[str]] = {
    "styled letters": re.compile(r"s(?:[a0fm ]{0,2}s){2,}+[a0fsm]*|w(?: {0,2}w){3,}+0*"),
    "marked letters": re.compile(r"(?:[a0][mi]++){3,}+[a0]*|(?<!a)a{3,}+(?:0[mi]{2,}+)++a*"),
    "mixed alphabets": re.compile(
        r"(?<![a0fswx])(?=[a0]*+[fsw])(?=f*+[0sw]*+a|[0sw]*+f++[sw])[a0fsw]{5,}+(?!x)"
    ),
    "spaced-out letters": re.compile(SPACED_OUT),
    "broken-up words": re.compile(r"(?<!h)h(?:[.i]{1,2}h(?!h)){3,}+"),
}
# One search settles nearly every honest text.
SUSPECT = re.compile(r"[swfmi]|[ .][a0h][ .]{1,3}[a0h][ .]{1,3}[a0h]")
LATIN_WORD = re.compile(rf"{SPACED_OUT}|(?<![a0sfgm])(?=[0fm]*+[asg])[a0sfgm]++")
FILLER = re.compile(rf"(?<=[a0sf])m+|{SPACED_OUT}|(?<!h)h(?:[ .]{{1,2}}h(?!h)){{2,}}+")

# What stands between the items of a list or a formula, and the lines of a drawn box.
PUNCTUATION = re.compile(r"[][.,:;!?+*/=()|&'’\\{}^<>~，、；。！？：／—…→～・\u2500-\u257f-]")
# Honest texts have these beside Latin letters: μm, ΔT, 10kΩ, TNFα.
SCIENTIFIC = frozenset("αβγδθλμπστωΔΣΩµ")
# From this many disguised characters on, a text is taken to be written in disguise.
CERTAIN = 5


class Disguise(NamedTuple):
    style: Style
    start: int
    end: int


def find_disguises(text: str) -> list[Disguise]:
    """The disguised words of a text as it was written, in order."""
    shape = _SHAPE.apply(text)
    if not SUSPECT.search(shape):
        return []
    found: list[Disguise] = []
    for disguise in sorted(_candidates(text, shape), key=lambda one: (one.start, -one.end)):
        if not found or disguise.start >= found[-1].end:
            found.append(disguise)
    return found


def disguise_level(text: str) -> float:
    """From 0, for plain writing, to 1, once a word of five characters is disguised."""
    disguised = "".join(text[start:end] for _, start, end in find_disguises(text))
    return min(1.0, sum(map(str.isalnum, undisguise(disguised))) / CERTAIN)


def undisguise(text: str) -> str:
    """The normalised text in plain letters, with its spaced-out words closed up."""
    return Undisguised(text).text


class Undisguised:
    """An undisguised text that can say where its parts stand in the original."""

    __slots__ = ("_kept", "_normalised", "original", "text")

    def __init__(self, original: str) -> None:
        self.original = original
        self._normalised = Normalised(original)
        text = self._normalised.text
        shape = _SHAPE.apply(text)
        if not text.isascii():
            plain = _PLAIN.apply(text)
            letters = list(text)
            for word in LATIN_WORD.finditer(shape):
                letters[slice(*word.span())] = plain[slice(*word.span())]
            text = "".join(letters)
        fillers = {
            offset
            for match in FILLER.finditer(shape)
            for offset in range(*match.span())
            if shape[offset] in " .m"
        }
        self._kept = [at for at in range(len(text)) if at not in fillers] if fillers else None
        self.text = "".join(map(text.__getitem__, self._kept)) if self._kept else text

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the original of `text[start:end]`, which must not be empty."""
        if self._kept:
            start, end = self._kept[start], self._kept[end - 1] + 1
        return self._normalised.span(start, end)


def _candidates(text: str, shape: str) -> Iterator[Disguise]:
    # Chinese and Japanese keyboards type wide letters.
    shape = shape.replace(WIDE, "x") if HAN in shape else shape
    is_foreign = shape.count(FOREIGN) > shape.count(LATIN) + shape.count(STYLED)
    for style, pattern in PATTERNS.items():
        spans = [match.span() for match in pattern.finditer(shape)]
        found = [Disguise(style, *span) for span in spans if _is_odd(style, text[slice(*span)])]
        # People who type in two alphabets slip now and then.
        if not (style == "mixed alphabets" and is_foreign and len(found) == 1):
            yield from found


def _is_odd(style: Style, written: str) -> bool:
    """Whether people have no ordinary reason to write so."""
    match style:
        case "styled letters":
            # Lists are numbered in circles.
            return any(map(str.isalpha, undisguise(written)))
        case "mixed alphabets":
            return not all(c in SCIENTIFIC or _SHAPE.apply(c) in (LATIN, DIGIT) for c in written)
        case "spaced-out letters":
            word = undisguise(written)
            letters = "".join(filter(str.isalpha, word))
            is_word = len(word) >= CERTAIN and len(set(letters)) > 2
            return is_word and letters not in ascii_lowercase and not _is_list(written)
        case "broken-up words":
            return not PUNCTUATION.search(written)
    return True


def _is_list(spaced: str) -> bool:
    """Initials, a formula, or emphasis in another alphabet."""
    return bool(PUNCTUATION.search(spaced)) or set(_SHAPE.apply(spaced)) <= {FOREIGN, " "}


def _class(character: str) -> str:
    if character.isascii():
        if character.isalnum():
            return DIGIT if character.isdigit() else LATIN
        return character if character in " \n" else "."
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Cf" or character in BLANKS:
        return INVISIBLE
    if category in ("Mn", "Me"):
        return MARK
    if EAST_ASIAN.match(character):
        return HAN if character.isalnum() else "."
    if name.startswith("REGIONAL INDICATOR"):
        return FLAG
    if not (character.isalnum() or is_enclosed(character) or "LATIN" in name):
        return "."
    plain = "".join(map(plain_letter, normalise(character))).strip("()")
    if not plain.isascii():
        return LATIN if name.startswith("LATIN") else "x"
    if STYLED_NAME.search(name):
        return STYLED
    if name.startswith("FULLWIDTH"):
        return WIDE
    is_latin = "LATIN" in name or normalise(character).isascii()
    return (LATIN if plain.isalpha() else DIGIT) if is_latin else FOREIGN


_SHAPE = CharacterMap(_class)
_PLAIN = CharacterMap(plain_letter)
