"""The stretch of a post around some of its terms, and the cues of data/meaning/cues.toml in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from sentinel.analysis.meaning.facts import read_facts
from sentinel.analysis.meaning.lexicon import fold, word_lists
from sentinel.model.findings import Fact, TermHit

# Sizes are in characters.
_CONTEXT = 200
_MAX_GAP = 120
_MAX_RUN = 800
_MAX_PASSAGES = 50

_SENTENCE_END = re.compile(r"[。!?\n]|\.(?=\s|$)")
_CLAUSE_END = re.compile(r"[。!?\n,;:|~()—]|\.(?=\s|$)| - |\bbut\b|但|(?<=[^ -~]) ")
_LATIN_WORD = re.compile("[a-z]{2}")
_KANA = re.compile("[ぁ-ヺ]")


class Cue(NamedTuple):
    """A span of a passage. For a topic's term, `kind` is the term as listed."""

    kind: str
    start: int
    end: int
    weight: float = 0


class Passage:
    def __init__(self, post: str, language: str | None, hits: Sequence[TermHit]) -> None:
        start = max(0, hits[0].start - _CONTEXT)
        self.text = post[start : max(hit.end for hit in hits) + _CONTEXT]
        self.folded = fold(self.text)
        self.language = language
        self.terms = [Cue(h.term, h.start - start, h.end - start, h.weight) for h in hits]
        # Adverts mix English into any language, but Chinese cues would misread Japanese.
        self._languages = ["en"] if _LATIN_WORD.search(self.folded) else []
        if not self.folded.isascii():
            self._languages += ["zh"] * (language != "ja")
            self._languages += ["ja"] * bool(language == "ja" or _KANA.search(self.folded))

    @cached_property
    def facts(self) -> list[Fact]:
        return read_facts(self.text, self.language)

    def find(self, kind: str) -> list[Cue]:
        return [
            Cue(kind, *match.span())
            for language in self._languages
            for match in _pattern(kind, language).finditer(self.folded)
        ]

    def sentence(self, span: Cue | Fact) -> tuple[int, int]:
        return _around(span, self._sentence_ends)

    def clause(self, span: Cue) -> tuple[int, int]:
        return _around(span, self._clause_ends)

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return self._ends(_SENTENCE_END)

    @cached_property
    def _clause_ends(self) -> list[int]:
        return self._ends(_CLAUSE_END)

    def _ends(self, mark: re.Pattern[str]) -> list[int]:
        return [-1, *(match.end() - 1 for match in mark.finditer(self.folded)), len(self.text)]


def passages(post: str, language: str | None, hits: Sequence[TermHit]) -> Iterator[Passage]:
    """One for each run of nearby terms. The weightiest lead, so padding cannot crowd them out."""
    runs: list[list[TermHit]] = []
    for hit in sorted((hit for hit in hits if hit.weight > 0), key=lambda hit: hit.start):
        is_near = runs and hit.start - runs[-1][-1].end <= _MAX_GAP
        if is_near and hit.start - runs[-1][0].start <= _MAX_RUN:
            runs[-1].append(hit)
        else:
            runs.append([hit])
    runs.sort(key=lambda run: -sum({hit.term: hit.weight for hit in run}.values()))
    return (Passage(post, language, run) for run in runs[:_MAX_PASSAGES])


def _around(span: Cue | Fact, ends: list[int]) -> tuple[int, int]:
    before = ends[bisect_right(ends, span.start - 1) - 1]
    return before + 1, ends[bisect_left(ends, span.end - 1)]


@cache
def _pattern(kind: str, language: str) -> re.Pattern[str]:
    choices = "|".join(word_lists("cues")[kind].get(language, "(?!)").strip().splitlines())
    if language == "en":
        choices = rf"(?=[a-z@])(?<![a-z0-9])(?:{choices})(?!(?<=[a-z])[a-z])"
    return re.compile("".join(c if c.isascii() else fold(c) for c in choices), re.MULTILINE)
