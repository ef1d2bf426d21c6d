"""Reads what was typed. Quotation marks make a phrase; everything else is text."""

import re
from dataclasses import dataclass, field

from sentinel.errors import InputError
from sentinel.text.english import SMALL_WORDS
from sentinel.text.normalise import normalise
from sentinel.text.searchable import is_run, needle, pairs, pieces

LONGEST_QUERY = 500
PHRASE = re.compile(r'["“”＂]([^"“”＂]*+)["“”＂]')
SMALL_WORD_WEIGHT = 0.25
CHARACTER_WEIGHT = 0.6
# Beside its phrases, a sentence has this many words, small ones among them, or pairs of characters.
SENTENCE_TERMS = 5


@dataclass(slots=True)
class Term:
    """One thing that is asked for, and the weight of each needle that stands for it."""

    needles: dict[str, float]
    weight: float = 1.0
    # A minor term raises a post's rank, but does not make it a hit.
    minor: bool = False
    # How many posts have it, and how much it tells; both are set from the index.
    frequency: float = 0.0
    worth: float = 0.0


@dataclass(slots=True)
class QueryVersion:
    """A query as typed, or in another language."""

    terms: list[Term]
    # A hit must have these needles, and be in this language.
    phrases: list[str] = field(default_factory=list)
    language: str | None = None
    # Translated phrases: a hit must have the terms of each side by side, in any order.
    groups: list[list[Term]] = field(default_factory=list)
    weight: float = 1.0


def parse_query(query: str) -> QueryVersion:
    if len(query) > LONGEST_QUERY:
        raise InputError(f"A query may have {LONGEST_QUERY} characters; this has {len(query):,}")
    phrases = [needle(parts) for parts in map(pieces, PHRASE.findall(query)) if parts]
    terms = {phrase: Term({phrase: 1.0}) for phrase in phrases}

    def add(wanted: str, weight: float, *, minor: bool) -> None:
        if wanted not in terms or (terms[wanted].minor and not minor):
            terms[wanted] = Term({wanted: 1.0}, weight, minor)

    for typed in normalise(PHRASE.sub(" ", query)).split():
        for piece in pieces(typed):
            if is_run(piece) and len(piece) > 1:
                for pair in pairs(piece):
                    add(pair, 1.0, minor=False)
                for character in piece:
                    add(character, CHARACTER_WEIGHT, minor=True)
            elif typed.strip("?.,!") in SMALL_WORDS:
                add(needle([piece]), SMALL_WORD_WEIGHT, minor=True)
            else:
                add(needle([piece]), 1.0, minor=False)
    if all(term.minor for term in terms.values()):
        terms = {wanted: Term({wanted: 1.0}) for wanted in terms}
    return QueryVersion(list(terms.values()), phrases)


def sentence_without_quotes(query: str) -> str | None:
    """None unless the query is a sentence that quotes something."""
    rest, phrases = PHRASE.subn(" ", query)
    size = sum(len(piece) - 1 if is_run(piece) else 1 for piece in pieces(rest))
    return PHRASE.sub(r" \1 ", query) if phrases and size >= SENTENCE_TERMS else None
