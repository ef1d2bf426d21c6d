"""The stretch of a post around some of its terms, and the cues of data/meaning/cues.toml in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from sentinel.analysis.meaning.cues import Cue, cue_languages, find_cues
from sentinel.analysis.meaning.facts import read_facts
from sentinel.analysis.meaning.lexicon import fold
from sentinel.model.findings import Fact, TermHit

# Sizes are in characters.
_CONTEXT = 200
_MAX_GAP = 120
_MAX_RUN = 800
_MAX_PASSAGES = 50
# In bytes, which are a fair measure of content across scripts.
_TERSE_BYTES = 300

_SENTENCE_END = re.compile(r"[。!?\n.](?!(?<=\.)\S)")
# Not inside 1,299.50. Chinese and Japanese also end a clause with a space.
_CLAUSE_END = re.compile(
    r"[。!?\n;:|~()—但., ](?:(?<![., ])|(?<=\.)(?!\S)|(?<=,)(?!(?<=\d,)\d)"
    r"|(?<=[^ -~] )|(?<= )(?=- |but ))"
)


class TermContext:
    def __init__(self, post: str, language: str | None, hits: Sequence[TermHit]) -> None:
        start = max(0, hits[0].start - _CONTEXT)
        self.text = post[start : max(map(attrgetter("end"), hits)) + _CONTEXT]
        self.folded = fold(self.text)
        self.language = language
        self.terms = [Cue(h.term, h.start - start, h.end - start, h.weight) for h in hits]
        self._languages = cue_languages(self.folded, language)
        self._ends: dict[str, list[int]] = {}

    @cached_property
    def facts(self) -> list[Fact]:
        return read_facts(self.text, self.language)

    @property
    def is_prose(self) -> bool:
        return len(self.text.encode(errors="replace")) > _TERSE_BYTES

    def find(self, *kinds: str) -> list[Cue]:
        return find_cues(self.folded, self._languages, kinds)

    def sentence(self, span: Cue | Fact) -> tuple[int, int]:
        return self._around(span, _SENTENCE_END)

    def clause(self, span: Cue | Fact) -> tuple[int, int]:
        return self._around(span, _CLAUSE_END)

    def _around(self, span: Cue | Fact, mark: re.Pattern[str]) -> tuple[int, int]:
        if not (ends := self._ends.get(mark.pattern)):
            marks = map(re.Match.start, mark.finditer(self.folded))
            ends = self._ends[mark.pattern] = [-1, *marks, len(self.text)]
        return ends[bisect_left(ends, span.start) - 1] + 1, ends[bisect_left(ends, span.end - 1)]


def passages(post: str, language: str | None, hits: Sequence[TermHit]) -> Iterator[TermContext]:
    """One for each run of nearby terms. The weightiest lead, so padding cannot crowd them out."""
    runs: list[list[TermHit]] = []
    for hit in sorted([hit for hit in hits if hit.weight > 0], key=attrgetter("start")):
        is_near = runs and hit.start - runs[-1][-1].end <= _MAX_GAP
        if is_near and hit.start - runs[-1][0].start <= _MAX_RUN:
            runs[-1].append(hit)
        else:
            runs.append([hit])
    if len(runs) > 1:
        runs.sort(key=lambda run: -sum({hit.term: hit.weight for hit in run}.values()))
    for run in runs[:_MAX_PASSAGES]:
        yield TermContext(post, language, run)
