"""The signs of an advert that a text shows by itself, in any language."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from string import ascii_lowercase

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.matching import Match
from sentinel.model.signs import Sign
from sentinel.text.disguise import Disguise, find_disguises, undisguise
from sentinel.text.normalise import normalise
from sentinel.text.odd_characters import odd_characters

# As in LUCKY777 or vip4d, but not within an address, nor with a year.
COINED_NAME = re.compile(
    r"(?<![\w@/.=-])[a-z]{3,15}+(?:[0-9]{2,3}+|[0-9][a-z])(?![\w@/=-]|\.\w)",
    re.IGNORECASE | re.ASCII,
)
DIGIT_AFTER_LETTER = re.compile("[0-9](?<=[a-zA-Z].)")
MATHEMATICS = re.compile("[𝑎-𝑧ℎ 0-9]+")
# In a longer text, a few odd letters are more likely a heading or something pasted.
LONGEST_PITCH = 600
# This many words in one style are a choice of font.
WORDS_OF_A_PHRASE = 3
FRAME_WIDTH = 3
MOST_NAMES = 20
LONGEST_EVIDENCE = 40


def all_signs(text: str, known: Sequence[Sign] = ()) -> list[Sign]:
    """The first sign of each kind. A contact is looked for only where the writing is odd."""
    own = list(_writing(text))
    if any(sign.kind != "coined name" for sign in own) and (contacts := find_contacts(text)):
        own.append(Sign("contact", str(contacts[0])))
    signs: dict[str, Sign] = {}
    for sign in (*known, *own):
        signs.setdefault(sign.kind, sign)
    return list(signs.values())


def disguised_term(text: str, matches: Sequence[Match]) -> list[Sign]:
    """The first of the phrases that is spelt with other characters, as 菜金 or c4sino is."""
    listed = {normalise(phrase) for phrase, _, _ in matches}
    for phrase, start, end in matches:
        written, meant = normalise(text[start:end]), normalise(phrase)
        if written in listed:
            continue
        # Endings and spacing may differ in any English text.
        others = set(filter(str.isalnum, written)) - set(meant)
        if others.difference(ascii_lowercase) or (others and not meant.isascii()):
            evidence = f"{_quoted(text[start:end])} for {_quoted(phrase)}"
            return [Sign("disguised term", evidence, start, end)]
    return []


def _writing(text: str) -> Iterator[Sign]:
    names: list[tuple[int, int]] = []
    for disguise in find_disguises(text)[:MOST_NAMES]:
        style, start, end = disguise
        evidence = f"{_quoted(undisguise(text[start:end]))} in {style}"
        if _is_ornament(text, disguise):
            yield Sign("ornamental writing", evidence, start, end)
        else:
            yield Sign("disguised writing", evidence, start, end)
        if style == "spaced-out letters":
            names.append((start, end))
    if odd := odd_characters(text):
        at = text.index(odd[0])
        yield Sign("disguised writing", f"the odd characters {_quoted(odd)}", at, at + 1)
    if DIGIT_AFTER_LETTER.search(text):
        for name in islice(COINED_NAME.finditer(text), MOST_NAMES):
            yield Sign("coined name", _quoted(name[0]), *name.span())
            names.append(name.span())
    for start, end in names:
        before, after = text[max(0, start - FRAME_WIDTH) : start], text[end : end + FRAME_WIDTH]
        if frame := set(filter(_is_picture, before)).intersection(after):
            yield Sign("framed name", f"{_quoted(text[start:end])} in {min(frame)}", start, end)


def _is_ornament(text: str, disguise: Disguise) -> bool:
    """Whether honest people write so too, for emphasis or for the look of it."""
    written = text[disguise.start : disguise.end]
    if len(text) > LONGEST_PITCH or disguise.style == "broken-up words":
        return True
    if disguise.style == "spaced-out letters":
        return written.isascii() and not any(map(str.isdigit, written))
    is_all = sum(map(str.isalpha, written)) == sum(map(str.isalpha, text))
    is_phrase = sum(len(word) > 2 for word in undisguise(written).split()) >= WORDS_OF_A_PHRASE
    return is_all or is_phrase or bool(MATHEMATICS.fullmatch(written))


def _is_picture(character: str) -> bool:
    return unicodedata.category(character) == "So"


def _quoted(words: str) -> str:
    return f"“{words[:LONGEST_EVIDENCE]}{'…' * (len(words) > LONGEST_EVIDENCE)}”"
