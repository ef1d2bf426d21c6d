"""How a text is written, whatever it says: capitals, figures, symbols and disguises.

A shape is spelt in wide characters, which no normalised text has. "Buy 2mg!" is Ａａａ＿０ａａ！.
"""

import re
import unicodedata
from collections.abc import Iterator

from sentinel.text.character_map import CharacterMap
from sentinel.text.disguise import find_disguises

LONGEST_RUN = 4
DISGUISED = "Ｄ"
SPACE = "＿"
TO_WIDE = ord("！") - ord("!")
# Two of a kind say as much as twenty.
SURPLUS = re.compile(r"(.)\1(\1+)")


def shape_of(original: str) -> str:
    return SURPLUS.sub(r"\1\1", _classes(original))


def shape_offsets(original: str) -> list[int]:
    """Where in the text each character of its shape starts, and where the last one ends."""
    classes = _classes(original)
    dropped = {at for run in SURPLUS.finditer(classes) for at in range(*run.span(2))}
    return [at - 1 for at in range(len(classes) + 1) if at not in dropped]


def shape_runs(shape: str) -> Iterator[str]:
    for size in range(1, LONGEST_RUN + 1):
        yield from (shape[start : start + size] for start in range(len(shape) - size + 1))


def _classes(original: str) -> str:
    classes = list(_CLASSES.apply(original))
    for _, start, end in find_disguises(original):
        classes[start:end] = DISGUISED * (end - start)
    return "".join([SPACE, *classes, SPACE])


def _class(character: str) -> str:
    if character.isspace():
        return SPACE
    if character.isascii() and not character.isalnum():
        return chr(ord(character) + TO_WIDE) if "!" <= character < "_" else "，"
    category = unicodedata.category(character)
    if category[0] in "LN" and unicodedata.normalize("NFKC", character) != character:
        return "Ｓ"
    by_category = {"Lu": "Ａ", "Ll": "ａ", "L": "Ｈ", "N": "０", "S": "Ｅ", "M": "Ｍ", "Cf": "Ｍ"}
    return by_category.get(category) or by_category.get(category[0], "，")


_CLASSES = CharacterMap(_class)
