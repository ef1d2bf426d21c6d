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

_SENTENCE_END = re.compile(r"[。!?\n.](?!(?<=\.)\S)")
# Not inside 1,299.50. Chinese and Japanese also end a clause with a space.
_CLAUSE_END = re.compile(
    r"[。!?\n;:|~()—但., ](?:(?<![., ])|(?<=\.)(?!\S)|(?<=,)(?!(?<=\d,)\d)"
    r"|(?<=[^ -~] )|(?<= )(?=- |but ))"
)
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
        self._languages = _cue_languages(self.folded, language)

    @cached_property
    def facts(self) -> list[Fact]:
        return read_facts(self.text, self.language)

    def find(self, kind: str) -> list[Cue]:
        """The cues of one kind, in order."""
        return sorted(
            Cue(kind, *match.span())
            for pattern in _patterns(kind, self._languages)
            if pattern.search(self.folded)
            for match in pattern.finditer(self.folded)
        )

    def sentence(self, span: Cue | Fact) -> tuple[int, int]:
        return _around(span, self._sentence_ends)

    def clause(self, span: Cue | Fact) -> tuple[int, int]:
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


def _cue_languages(text: str, language: str | None) -> tuple[str, ...]:
    """Adverts mix English into any language, but Chinese cues would misread Japanese."""
    english = ("en",) if _LATIN_WORD.search(text) else ()
    if text.isascii():
        return english
    if language == "ja":
        return (*english, "ja")
    return (*english, "zh", "ja") if _KANA.search(text) else (*english, "zh")


def _around(span: Cue | Fact, ends: list[int]) -> tuple[int, int]:
    before = ends[bisect_right(ends, span.start - 1) - 1]
    return before + 1, ends[bisect_left(ends, span.end - 1)]


@cache
def _patterns(kind: str, languages: tuple[str, ...]) -> list[re.Pattern[str]]:
    sources = []
    for language in languages:
        lines = word_lists("cues")[kind].get(language, "").strip().splitlines()
        if language == "en":
            sources.append(rf"(?=[a-z0-9@])(?<![a-z0-9])(?:{'|'.join(lines)})(?!(?<=[a-z])[a-z])")
        else:
            # The engine skips to possible starts only if every choice begins with a plain letter.
            sources.append("|".join(line for line in lines if line[0].isalpha()))
            sources += [line for line in lines if not line[0].isalpha()]
    folded = ("".join(c if c.isascii() else fold(c) for c in source) for source in sources)
    return [re.compile(source, re.MULTILINE) for source in folded if source]
