"""Names the few works that a text may copy, at a cost that barely grows with their number."""

from collections.abc import Mapping

import numpy as np

from sentinel.analysis.reuse.tokens import Tokens

SHINGLE_LETTERS = 18
# A sketch has all of a short work's shingles, and an even sample of a longer one's.
WHOLE_SKETCH = 400
SAMPLE_ONE_IN = 3
# A phrase that more works hold is boilerplate, unless it comes with much of one of them.
RARE_WORKS = 3
LARGE_SHARE = 0.3
LEAST_HITS = 3
SHORTLIST = 10
HASH = np.dtype("<u4")


def sketch(work: Tokens) -> bytes:
    hashes = np.unique(work.shingles(SHINGLE_LETTERS)[0])
    return hashes[: max(WHOLE_SKETCH, len(hashes) // SAMPLE_ONE_IN)].astype(HASH).tobytes()


class WorkIndex:
    """Sorted numbers, each a hash in its upper half and a work's position in its lower."""

    def __init__(self, sketches: Mapping[str, bytes]) -> None:
        self._names = list(sketches)
        self._sizes = np.array([len(packed) // HASH.itemsize for packed in sketches.values()], int)
        self._entries = np.frombuffer(b"".join(sketches.values()), HASH).astype(np.uint64)
        self._entries <<= 32
        self._entries |= np.repeat(np.arange(len(sketches), dtype=np.uint32), self._sizes)
        self._entries.sort()

    def shortlist(self, text: Tokens) -> list[str]:
        hashes = np.unique(text.shingles(SHINGLE_LETTERS)[0]).astype(np.uint64) << 32
        starts = self._entries.searchsorted(hashes)
        holders = self._entries.searchsorted(hashes | 0xFFFFFFFF, "right") - starts
        total = holders.sum()
        if total < LEAST_HITS:
            return []
        positions = np.arange(total) + np.repeat(starts + holders - holders.cumsum(), holders)
        works, which, hits = np.unique(
            self._entries[positions].astype(np.uint32), return_inverse=True, return_counts=True
        )
        rare_hits = np.bincount(which, np.repeat(holders <= RARE_WORKS, holders))
        certain = hits >= LARGE_SHARE * self._sizes[works]
        likeliest = np.argsort(-rare_hits, kind="stable")[:SHORTLIST]
        certain[likeliest[rare_hits[likeliest] >= LEAST_HITS]] = True
        return [self._names[work] for work in works[certain]]
