"""The plain letters and digits that other characters pass for."""

import re
import unicodedata
from functools import cache

# Where Unicode's table of confusables is silent, or lists a less likely letter first.
BY_SHAPE = dict(zip("яидфцчлμσэ", "rnaouyamce", strict=True))
LATIN_NAME = re.compile(
    r"\b(?:LATIN|REGIONAL INDICATOR) .*\b(?:LETTER|CAPITAL) ([A-Z])(?: WITH .*)?$"
)
# Radicals, kana, Chinese characters and Hangul, which the table need not be asked about.
EAST_ASIAN = re.compile("[\u2e80-\ua4cf\uac00-\ud7ff\U00020000-\U0003ffff]")


@cache
def passes_for(character: str) -> str:
    """Each small letter or digit that a normalised character may stand for, likeliest first.

    There may be two, as the text is in lower case: η looks like n, but its capital like H.
    """
    if character.isascii() or EAST_ASIAN.match(character):
        return ""
    if (digit := unicodedata.digit(character, None)) is not None:
        return _distinct(str(digit), _confusable(character))
    if named := LATIN_NAME.search(unicodedata.name(character, "")):
        return _distinct(named[1].lower(), _confusable(character))
    base = unicodedata.normalize("NFD", character)[0]
    shapes = sorted([_confusable(base), _confusable(base.upper())], key=str.isdigit)
    return _distinct(BY_SHAPE.get(base, ""), *shapes)


@cache
def plain_letter(character: str) -> str:
    """What a letter or a digit in any style looks like. A symbol, such as ×, stays as it is."""
    if character.isalnum() or is_enclosed(character):
        return passes_for(character)[:1] or character
    return character


def is_enclosed(character: str) -> bool:
    """Whether it is a letter in a box or a circle, which Unicode counts as a symbol."""
    return "\U0001f150" <= character <= "\U0001f189" or "\U0001f1e6" <= character <= "\U0001f1ff"


def _confusable(character: str) -> str:
    from disarm import normalize_confusables

    shape = normalize_confusables(character).lower()
    return shape if len(shape) == 1 and shape.isascii() and shape.isalnum() else ""


def _distinct(*shapes: str) -> str:
    return "".join(dict.fromkeys(shapes))
