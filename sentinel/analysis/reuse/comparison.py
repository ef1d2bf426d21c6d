"""A protected text, prepared once for comparing with many others."""

from collections.abc import Sequence
from functools import cached_property

from sentinel.analysis.reuse.alignment import Run, align, coverage, is_copy, passages
from sentinel.analysis.reuse.chunks import chunks, similarity
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.model.works import Comparison
from sentinel.text.language import detect_language


class Seed(Tokens):
    @cached_property
    def language(self) -> str | None:
        return detect_language(self.text)

    @cached_property
    def chunks(self) -> list[str]:
        return chunks(self.text, self.language)

    def compare(self, text: Tokens, runs: Sequence[Run] | None = None) -> Comparison:
        """Pass the text's `runs` if it has been aligned already."""
        if runs is None:
            runs = align(self, text)
        return Comparison(
            similarity=round(similarity(self.chunks, chunks(text.text, self.language)), 4),
            coverage=round(coverage(self, runs), 4),
            copied=is_copy(self, runs, text.letters),
            passages=passages(self, text, runs),
        )
