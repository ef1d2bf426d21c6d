"""Coined names, such as lucky777. No ordinary word resembles one, so they are matched loosely."""

import re
from collections.abc import Collection, Iterator

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sentinel.text.disguise import Undisguised

SHORTEST_NAME = 5
# One wrong letter among fewer gives another name.
SHORTEST_MISSPELT = 5
COINED = re.compile(r"(?=(?:[0-9]*[a-z]){3})[a-z]*[0-9][a-z0-9]*")
STEM_AND_NUMBER = re.compile(
    rf"(?<![^\W_])([a-z]{{{SHORTEST_MISSPELT},30}}+)([0-9]++[a-z]{{0,2}}+)(?![^\W_])", re.ASCII
)
PIECE = re.compile(r"[^\W_]+")
# This many letters do not fall in a row by chance when they are also cut up.
UNMISTAKABLE = 8
LONG_NAME = re.compile(f"[a-z]{{{UNMISTAKABLE},}}")


def is_coined(form: str) -> bool:
    return len(form) >= SHORTEST_NAME and bool(COINED.fullmatch(form))


def may_be_glued(form: str, text: str, start: int, end: int) -> bool:
    """Whether the span can be the form although it runs on into a neighbouring word."""
    if text[max(0, start - 1) : start + 1].isdigit() or text[end - 1 : end + 1].isdigit():
        return False
    written = text[start:end]
    if is_coined(form):
        return any(map(str.isdigit, written))
    return len(form) >= UNMISTAKABLE and " " not in form and len(PIECE.findall(written)) > 2


class Names:
    """Finds names with one letter changed, added or left out. Their numbers must be right."""

    def __init__(self, forms: Collection[str]) -> None:
        # The letters of each name that has a number, by what follows them.
        self.stems: dict[str, list[str]] = {}
        for name in filter(None, map(STEM_AND_NUMBER.fullmatch, forms)):
            self.stems.setdefault(name[2], []).append(name[1])
        self.long = [form for form in forms if LONG_NAME.fullmatch(form)]

    def find_disguised(self, word: str) -> list[str]:
        """The long names in a word that was written in disguise, which is no everyday word."""
        if within := [name for name in self.long if name in word]:
            return within
        near = process.extractOne(word, self.long, scorer=Levenshtein.distance, score_cutoff=1)
        return [near[0]] if near else []

    def find_misspelt(self, text: str) -> Iterator[tuple[str, int, int]]:
        plain = Undisguised(text)
        for word in STEM_AND_NUMBER.finditer(plain.text):
            stems = self.stems.get(word[2], ())
            for stem in () if word[1] in stems else stems:
                if stem[0] == word[1][0] and Levenshtein.distance(stem, word[1]) == 1:
                    yield stem + word[2], *plain.span(*word.span())
