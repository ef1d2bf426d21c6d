"""Seeing through disguised spelling. Everything here takes normalised text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from sentinel.text import pinyin
from sentinel.text.character_map import CharacterMap
from sentinel.text.look_alikes import passes_for, plain_letter

# Lone strokes are letters to Unicode, but people use them as punctuation.
STROKES = "丶丨丿灬丷"

# "1" stands for both "i" and "l", so all three fold together.
DIGITS_AS_LETTERS = dict(zip("01l345789", "oiieastbg", strict=True))
KANJI_AS_KANA = dict(zip("力口卜工二夕八", "カロトエニタハ", strict=True))
SYMBOLS_AS_DIGITS = str.maketrans("@$!|€", "45113")

SYMBOL_IN_WORD = re.compile(
    r"[@$!|€](?:(?<=[a-z0-9@$!|€].)(?=[@$!|€]?[0-9]?[a-z])|(?<=[@$])(?=[0-9]?[a-z])|(?<=[a-z$][$@]))"
)
KANJI_BY_KANA = re.compile("[力口卜工二夕八](?:(?=[ァ-ー])|(?<=[ァ-ー].))")
# Letters of other alphabets, and symbols such as × and ∪, but no accents, punctuation or emoji.
MAY_PASS_FOR_TWO = re.compile(
    "[¢¥×\u0180-\u02ff\u0370-\u1dff\u20a0-\u2573\u27c0-\u2dff\ua4d0-\uabff\U00010000-\U0001efff"
    "\U0001f700-\U0001f77f]"
)
STRETCHED = re.compile(r"([a-vx-z])\1\1+")
LATIN_WORD = re.compile("[a-zà-ǜ][a-zà-ǜ]+")
LATIN_OR_KATAKANA = re.compile("[a-zà-ǜァ-ー]")
LONGEST_PINYIN = 40
HAN = re.compile("[\u3400-\u9fff]")
# Digits or letters that are put between the characters of a Chinese word, as in 代1开a发票.
FILLER = re.compile("[0-9a-z](?<=[\u3400-\u9fff].)[0-9a-z]?(?=[\u3400-\u9fff])")
# Any kana but の, which Chinese adverts borrow.
JAPANESE = re.compile("[ぁ-ねは-ゖァ-ヺ]")

# A syllable of pinyin is written as one character of a syllabary that terms are unlikely to use,
# followed by padding that keeps the offsets.
FIRST_SYLLABLE = 0xA000
PADDING = "\0"


def letters(text: str) -> str:
    """The text, character for character, with look-alikes and accents made plain letters."""
    return text if text.isascii() else _LETTERS.apply(text)


def skeleton(text: str) -> str:
    """A text's letters and digits alone, with those that look or sound alike made the same."""
    return _BONES.apply(text).replace(" ", "")


class Skeleton:
    """A text's skeleton, the characters that it stands for, and where they are in the text."""

    __slots__ = ("_gaps", "text", "written")

    def __init__(self, bones: str, kept: str) -> None:
        runs = bones.split(" ")
        self.text = "".join(runs)
        self.written = kept.replace(" ", "")
        self._gaps = list(accumulate(map(len, runs)))

    def offset(self, index: int) -> int:
        """Where a character of the skeleton stands in the text."""
        return index + bisect_right(self._gaps, index)


def skeletons(texts: Sequence[str]) -> list[Skeleton]:
    return list(map(Skeleton, _BONES.apply_all(texts), _KEPT.apply_all(texts), strict=False))


def readings(text: str) -> list[str]:
    """The text and, if it may hide letters or syllables, equally long ones that show them."""
    if not LATIN_OR_KATAKANA.search(text):
        return [text]
    other = SYMBOL_IN_WORD.sub(lambda symbol: symbol[0].translate(SYMBOLS_AS_DIGITS), text)
    if not text.isascii() and MAY_PASS_FOR_TWO.search(text):
        other = _OTHER_LETTERS.apply(other)
    if not text.isascii() and HAN.search(text):
        other = KANJI_BY_KANA.sub(lambda kanji: KANJI_AS_KANA[kanji[0]], other)
        other = LATIN_WORD.sub(_as_syllables, other)
    found = [text] if other == text else [text, other]
    if STRETCHED.search(other):
        # "casinooo" stretches a single letter, and "weeeed" a double one.
        found.append(STRETCHED.sub(lambda run: run[1].rjust(len(run[0]), PADDING), other))
        found.append(STRETCHED.sub(lambda run: (run[1] * 2).rjust(len(run[0]), PADDING), other))
    return found


def syllable(spelt: str) -> str:
    """The character that stands for a toneless syllable in skeletons and readings."""
    return _syllable_characters()[spelt]


def is_syllable(character: str) -> bool:
    return "\ua000" <= character <= "\ua48c"


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def _as_syllables(word: re.Match[str]) -> str:
    parts = pinyin.split_syllables(letters(word[0])) if len(word[0]) <= LONGEST_PINYIN else ()
    return "".join(syllable(part).ljust(len(part), PADDING) for part in parts) or word[0]


@cache
def _syllable_characters() -> dict[str, str]:
    numbered = enumerate(sorted(pinyin.syllables()), FIRST_SYLLABLE)
    return {spelt: chr(code) for code, spelt in numbered}


def _letter(character: str) -> str:
    if character in STROKES:
        return "*"
    if "ぁ" <= character <= "ゖ":
        return chr(ord(character) + ord("ァ") - ord("ぁ"))
    return plain_letter(character)


def _other_letter(character: str) -> str:
    return passes_for(character)[-1:] or character


def _bone(character: str) -> str:
    letter = letters(character)
    if is_han(letter) and (sounds := pinyin.readings(letter)):
        return _syllable_characters().get(pinyin.toneless(sounds[0]), letter)
    is_kept = letter.isalnum() or unicodedata.category(letter) == "Mc"
    return DIGITS_AS_LETTERS.get(letter, letter) if is_kept else " "


_LETTERS = CharacterMap(_letter)
_OTHER_LETTERS = CharacterMap(_other_letter)
_BONES = CharacterMap(_bone)
_KEPT = CharacterMap(lambda character: character if skeleton(character) else " ")
