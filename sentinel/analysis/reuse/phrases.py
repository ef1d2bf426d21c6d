"""Phrase queries that would find a work's copies: adjacent chunks, the most distinctive first."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

from sentinel.analysis.reuse.chunks import SEGMENTERS, WORD, words
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.text.normalise import normalise

# A phrase holds no punctuation, which engines read in different ways and some as commands.
# Nor does it hold a piece of a word such as "don't" or "3,600".
WHOLE_WORD = r"(?<![\w'’])(?<!\d[.,])[^\W_]++(?![\w'’]|[.,]\d)"
CLAUSE = re.compile(rf"{WHOLE_WORD}(?:(?: ++|\r?\n){WHOLE_WORD})*")
PHRASE_LETTERS = 16
LONGEST_PHRASE_WORDS = 8
LONGEST_PHRASE = 120
# The share of the budget that is left for paging.
SPARE = 0.25
MOST_QUERIES = 50
PAIRS_PER_QUERY = 5


@dataclass(slots=True)
class Phrase:
    position: int
    text: str
    distinctiveness: float


def chunk_pairs(text: str, language: str | None) -> int:
    """How many queries EPCI would send: one for each pair of adjacent, disjoint chunks."""
    return len(words(text, language)) // _chunk_words(language) - 1


def default_budget(text: str, language: str | None) -> int:
    return max(1, min(MOST_QUERIES, chunk_pairs(text, language) // PAIRS_PER_QUERY))


def phrase_queries(text: str, language: str | None, budget: int) -> list[str]:
    """The best phrase of each equal stretch of the text, so that excerpts are found too."""
    candidates = list(_phrases(text, language))
    scripts = 2 if language == "zh" else 1
    stretches = ceil(budget * (1 - SPARE) / scripts)
    best: dict[int, Phrase] = {}
    for phrase in sorted(candidates, key=lambda phrase: -phrase.distinctiveness):
        best.setdefault(phrase.position * stretches // (candidates[-1].position + 1), phrase)
    queries = [phrase.text for phrase in best.values()]
    if language == "zh":
        queries += [_other_script(query) for query in queries]
    return list(dict.fromkeys(queries))


def _phrases(text: str, language: str | None) -> Iterator[Phrase]:
    """Long words that the text seldom repeats are the likeliest to be rare on the web."""
    separator = "" if language in SEGMENTERS else " "
    stretches = (WORD if language in SEGMENTERS else CLAUSE).findall(text)
    clauses = [words(stretch, language) for stretch in stretches]
    counts = Counter(word for clause in clauses for word in clause)
    letters = {word: Tokens(word).letters for word in counts}
    position = 0
    for clause in clauses:
        for start in range(len(clause)):
            piece = clause[start : start + 2 * _chunk_words(language)]
            for word in clause[start + len(piece) : start + LONGEST_PHRASE_WORDS]:
                if sum(map(letters.__getitem__, piece)) >= PHRASE_LETTERS:
                    break
                piece.append(word)
            rarity = sum(letters[word] / counts[word] ** 0.5 for word in piece)
            # A clause's last few words serve only where nothing longer can be had.
            fullness = min(1, sum(map(letters.__getitem__, piece)) / PHRASE_LETTERS) ** 4
            phrase = separator.join(piece)[:LONGEST_PHRASE]
            yield Phrase(position + start, phrase, fullness * rarity / len(piece) ** 0.5)
        position += len(clause)


def _chunk_words(language: str | None) -> int:
    return 1 if language in SEGMENTERS else 2


def _other_script(phrase: str) -> str:
    simplified = normalise(phrase)
    return _traditional().convert(phrase) if simplified == phrase.casefold() else simplified


@cache
def _traditional() -> Any:
    import opencc

    return opencc.OpenCC("s2tw")
