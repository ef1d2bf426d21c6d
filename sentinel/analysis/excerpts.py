"""The short piece of a text that stands for a finding."""

from collections.abc import Sequence

from sentinel.model.findings import TermHit

EXCERPT_LENGTH = 240
EXCERPT_LEAD = 60


def excerpt_around(text: str, hits: Sequence[TermHit]) -> str:
    """The text around its weightiest term."""
    centre = max(hits, key=lambda hit: hit.weight).start if hits else 0
    start = max(0, min(centre - EXCERPT_LEAD, len(text) - EXCERPT_LENGTH))
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
