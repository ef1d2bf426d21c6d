"""Aligns a text with a protected one, and decides whether it is a copy.

Short phrases that both texts hold are chained into runs while they stay close in both. Runs are
found in any order and anywhere, so moved paragraphs and the page around a copy change nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from rapidfuzz.distance import LCSseq

from sentinel.analysis.reuse.tokens import (
    ANCHOR_LETTERS,
    Tokens,
    count_content_letters,
    count_letters,
)
from sentinel.model.findings import Passage

# A refrain's nth place in the text is tried against this many around its nth in the seed.
ANCHOR_PLACES = 8
GAP_TOKENS = 10
# Aligning takes memory by the square of the length, so a longer run continues as a new one.
RUN_TOKENS = 2000
RUN_LETTERS = 16

# The three ways to be a copy, in `is_copy`. A repeated word's letters count once, and for a
# rewording only those of content words count.
EXCERPT_RUN_LETTERS = 50
EXCERPT_LETTERS = 100
REWORDING_RUNS = 3
REWORDING_LETTERS = 52
REWORDING_SHARE = 0.03
WHOLE_SHARE = 0.7
SHORTEST_WORK_LETTERS = 40


@dataclass(slots=True)
class Run:
    """Token ranges of the seed and the text that match, give or take some words."""

    seed_start: int
    seed_end: int
    start: int
    end: int
    # The seed's tokens that the text repeats, and their letters.
    matched: list[int] = field(default_factory=list)
    letters: float = 0


def align(seed: Tokens, text: Tokens) -> list[Run]:
    """The runs in the text's order. Where several claim one stretch, the longest wins."""
    runs = [_measure(run, seed, text) for run in _chain(seed, text)]
    taken = bytearray(len(text.stems))
    kept = []
    for run in sorted(runs, key=lambda run: -run.letters):
        length = run.end - run.start
        if run.letters >= RUN_LETTERS and taken.count(1, run.start, run.end) < length / 2:
            taken[run.start : run.end] = b"\1" * length
            kept.append(run)
    return sorted(kept, key=lambda run: run.start)


def is_copy(seed: Tokens, runs: Sequence[Run], text_letters: float) -> bool:
    """True for a sizeable excerpt, a rewording, or nearly all of a short work."""
    long_runs = [run for run in runs if run.letters >= EXCERPT_RUN_LETTERS]
    if count_letters(_stems(seed, long_runs)) >= EXCERPT_LETTERS:
        return True
    # Longer texts share more short phrases by chance.
    needed = max(REWORDING_LETTERS, REWORDING_SHARE * sqrt(seed.letters * text_letters))
    places = len({run.seed_start for run in runs})
    if places >= REWORDING_RUNS and count_content_letters(_stems(seed, runs)) >= needed:
        return True
    return seed.letters >= SHORTEST_WORK_LETTERS and coverage(seed, runs) >= WHOLE_SHARE


def coverage(seed: Tokens, runs: Sequence[Run]) -> float:
    """The share of the seed that the runs repeat, in whatever order."""
    matched = {index for run in runs for index in run.matched}
    return count_letters(seed.stems[index] for index in matched) / seed.letters if runs else 0.0


def passages(seed: Tokens, text: Tokens, runs: Sequence[Run]) -> list[Passage]:
    """The runs as character offsets, which never overlap in the text."""
    found, done = [], 0
    for run in runs:
        if run.end > done:
            found.append(
                Passage(
                    seed_start=seed.spans[run.seed_start][0],
                    seed_end=seed.spans[run.seed_end - 1][1],
                    start=text.spans[max(run.start, done)][0],
                    end=text.spans[run.end - 1][1],
                )
            )
            done = run.end
    return found


def _anchors(seed: Tokens, text: Tokens) -> Iterator[Run]:
    """The phrases that both hold, in the text's order."""
    seed_hashes, seed_starts, seed_ends = seed.anchors
    hashes, ends = text.shingles(ANCHOR_LETTERS)
    lows, highs = seed_hashes.searchsorted(hashes), seed_hashes.searchsorted(hashes, "right")
    met: Counter[int] = Counter()
    for start in np.flatnonzero(lows < highs).tolist():
        low, high = lows.item(start), highs.item(start)
        first = max(low, min(low + met[low] - ANCHOR_PLACES // 2, high - ANCHOR_PLACES))
        met[low] += 1
        for place in range(first, min(first + ANCHOR_PLACES, high)):
            yield Run(seed_starts.item(place), seed_ends.item(place), start, ends.item(start))


def _chain(seed: Tokens, text: Tokens) -> list[Run]:
    runs: list[Run] = []
    growing: list[Run] = []
    for anchor in _anchors(seed, text):
        growing = [
            run
            for run in growing
            if anchor.start <= min(run.end + GAP_TOKENS, run.start + RUN_TOKENS)
        ]
        for run in growing:
            if _continues(run, anchor):
                run.seed_end, run.end = anchor.seed_end, anchor.end
                break
        else:
            runs.append(anchor)
            growing.append(anchor)
    return runs


def _continues(run: Run, anchor: Run) -> bool:
    seed_step, step = anchor.seed_end - run.seed_end, anchor.end - run.end
    return (
        seed_step >= 0
        and anchor.seed_start <= run.seed_end + GAP_TOKENS
        and abs(seed_step - step) <= GAP_TOKENS
    )


def _measure(run: Run, seed: Tokens, text: Tokens) -> Run:
    stems = seed.stems[run.seed_start : run.seed_end]
    if count_letters(stems) >= RUN_LETTERS:
        for block in LCSseq.opcodes(stems, text.stems[run.start : run.end]).as_matching_blocks():
            run.matched += range(run.seed_start + block.a, run.seed_start + block.a + block.size)
        run.letters = count_letters(seed.stems[index] for index in run.matched)
    return run


def _stems(seed: Tokens, runs: Sequence[Run]) -> set[str]:
    return {seed.stems[index] for run in runs for index in run.matched}
