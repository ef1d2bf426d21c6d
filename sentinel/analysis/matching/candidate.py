"""A stretch of text whose skeleton is that of a phrase."""

from collections.abc import Sequence
from itertools import pairwise

from sentinel.text.folding import PADDING


class CandidateSpan:
    """`characters` are those of the reading, and `gaps` what stands between each and the next."""

    __slots__ = ("characters", "end", "gaps", "start", "text")

    def __init__(self, text: str, reading: str, offsets: Sequence[int]) -> None:
        self.text = text
        self.start = offsets[0]
        self.end = offsets[-1] + 1
        while reading[self.end : self.end + 1] == PADDING != text[self.end : self.end + 1]:
            self.end += 1
        self.characters = "".join(map(reading.__getitem__, offsets))
        self.gaps = [reading[left + 1 : right].lstrip(PADDING) for left, right in pairwise(offsets)]
