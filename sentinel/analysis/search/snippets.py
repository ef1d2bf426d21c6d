"""Cuts the best passage out of a post, and marks what matched in it."""

from sentinel.analysis.search.ranking import QueryMatch
from sentinel.model.search import Snippet
from sentinel.text.searchable import Folded

SNIPPET_BYTES = 260
LONGEST_WORD = 20


def snippet(body: str, folded: Folded, match: QueryMatch) -> Snippet:
    first = 0 if match.passage is None else folded.span(match.passage, match.passage + 2)[0]
    nearby = body[first : first + SNIPPET_BYTES] or " "
    width = SNIPPET_BYTES * len(nearby) // len(nearby.encode())
    start = max(0, min(first - width // 5, len(body) - width))
    start, end = _word_start(body, start), _word_start(body, start + width)
    lead = "…" if start else ""
    shift = len(lead) - start
    highlights = [
        (max(left, start) + shift, min(right, end) + shift)
        for left, right in _matched(folded, match)
        if left < end and right > start
    ]
    return Snippet(lead + body[start:end] + ("…" if end < len(body) else ""), highlights)


def _word_start(text: str, offset: int) -> int:
    if offset >= len(text):
        return len(text)
    space = text.rfind(" ", max(0, offset - LONGEST_WORD), offset + 1)
    return space + 1 if space >= 0 and text[offset].isascii() else offset


def _matched(folded: Folded, match: QueryMatch) -> list[tuple[int, int]]:
    """The spans in the original text, in order, with those that touch joined."""
    passage = match.passage or 0
    first, last = max(0, passage - SNIPPET_BYTES), passage + 3 * SNIPPET_BYTES
    spans = []
    for needle in (n for term in match.reading.terms if not term.minor for n in term.needles):
        start = first - 1
        while (start := folded.text.find(needle, start + 1, last + len(needle))) >= 0:
            spans.append(folded.span(start, start + len(needle)))
    joined: list[tuple[int, int]] = []
    for left, right in sorted(spans):
        if joined and left <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(right, joined[-1][1]))
        else:
            joined.append((left, right))
    return joined
