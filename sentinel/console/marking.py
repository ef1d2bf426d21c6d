"""Cuts texts into pieces to highlight. Pieces are plain text, which only templates wrap in tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from sentinel.model.findings import Finding
from sentinel.services.topics.scoring import Assessment
from sentinel.text.cards import mask_cards

# From the finest: words and single Chinese or Japanese characters; sentences; the whole text.
GRAINS = (
    re.compile(r"[^\W\u2e80-\U0003ffff]+\s*|.\s*", re.DOTALL),
    re.compile(r"[^.。\n]+[.。\n]*|[.。\n]+"),
    re.compile(r".+", re.DOTALL),
)
# Comparing takes the square of this, in bits.
MOST_TOKENS = 10_000
MOST_PIECES = 400
GAP = " […] "


class Piece(NamedTuple):
    text: str
    # The names of its marks, with spaces between them; empty for unmarked text.
    marks: str = ""


def marked(text: str, result: Finding | Assessment) -> list[Piece]:
    """The text with the terms, facts and copied passages that were found in it."""
    text = mask_cards(text)
    spans = [("term" if hit.weight > 0 else "counter", hit.start, hit.end) for hit in result.terms]
    spans += [("fact", fact.start, fact.end) for fact in result.facts]
    if isinstance(result, Finding):
        spans += [("term", passage.start, passage.end) for passage in result.passages]
    steps: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for mark, start, end in spans:
        steps[start][mark] += 1
        steps[end][mark] -= 1
    pieces, depths = [], Counter[str]()
    for start, end in pairwise(sorted({0, *steps, len(text)})):
        depths.update(steps[start])
        pieces.append(Piece(text[start:end], " ".join(sorted(+depths))))
    return pieces


def difference(before: str, after: str) -> list[Piece]:
    """Both texts as one, with what only one of them has marked as removed or added."""
    before, after = mask_cards(before), mask_cards(after)
    for grain in GRAINS:
        old, new = grain.findall(before), grain.findall(after)
        if max(len(old), len(new)) <= MOST_TOKENS:
            break
    pieces = []
    steps = Indel.opcodes([token.rstrip() for token in old], [token.rstrip() for token in new])
    old_end = new_end = 0
    # The last block is empty, and stands at the end of both texts.
    for block in steps.as_matching_blocks():
        pieces += [
            Piece("".join(old[old_end : block.a]), "removed"),
            Piece("".join(new[new_end : block.b]), "added"),
            Piece("".join(new[block.b : block.b + block.size])),
        ]
        old_end, new_end = block.a + block.size, block.b + block.size
    return [piece for piece in pieces if piece.text]


def changed_lines(before: str, after: str) -> list[Piece]:
    """The lines that differ, each block after the line before it."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    pieces = []
    old_end = new_end = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if (old_end, new_end) != (block.a, block.b):
            pieces += [Piece("…\n" + "".join(new[max(new_end - 1, 0) : new_end]), "gap")]
            pieces += [Piece(f"− {line}", "removed") for line in old[old_end : block.a]]
            pieces += [Piece(f"+ {line}", "added") for line in new[new_end : block.b]]
        old_end, new_end = block.a + block.size, block.b + block.size
    more = len(pieces) - MOST_PIECES
    return pieces[:MOST_PIECES] + [Piece(f"… and {more:,} more", "gap")] * (more > 0)


def shared(text: str, other: str) -> list[Piece]:
    """The text, with what the other one has too marked."""
    return [
        Piece(piece.text, "" if piece.marks else "term")
        for piece in difference(other, text)
        if piece.marks != "removed"
    ]


def in_context(pieces: Sequence[Piece], context: int = 160) -> Iterator[Piece]:
    """The marked pieces, with some characters on either side of each."""
    for place, piece in enumerate(pieces[:MOST_PIECES]):
        if piece.marks or len(piece.text) <= 3 * context:
            yield piece
            continue
        yield Piece(piece.text[:context] if place or len(pieces) == 1 else "")
        yield Piece(GAP, "gap")
        yield Piece(piece.text[-context:] if place < len(pieces) - 1 else "")
    if len(pieces) > MOST_PIECES:
        yield Piece(GAP, "gap")


def opening(pieces: Sequence[Piece], length: int = 200, lead: int = 30) -> Iterator[Piece]:
    """A line or two, from just before the first mark."""
    for place, (text, marks) in enumerate(pieces):
        if not place and not marks and len(pieces) > 1 and len(text) > lead:
            text = f"…{text[-lead:]}"
        yield Piece(text[:length], marks)
        if (length := length - len(text)) <= 0:
            return


def passage(pieces: Sequence[Piece], length: int, lead: int) -> str:
    """The plain text of an opening, to be translated."""
    return "".join(piece.text for piece in opening(pieces, length, lead))


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (marked, difference, changed_lines, shared, in_context, opening, passage)
}
