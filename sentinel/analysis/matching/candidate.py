"""A stretch of text whose skeleton is that of a phrase."""

from itertools import pairwise

from sentinel.analysis.matching.chinese import Segmentation
from sentinel.text.folding import PADDING


class Candidate:
    __slots__ = ("characters", "end", "gaps", "reading", "start", "text", "words")

    def __init__(self, text: str, reading: str, offsets: list[int], words: Segmentation) -> None:
        self.text = text
        self.reading = reading
        self.words = words
        self.start = offsets[0]
        self.end = offsets[-1] + 1
        while reading[self.end : self.end + 1] == PADDING != text[self.end : self.end + 1]:
            self.end += 1
        self.characters, self.gaps = split_at_gaps(reading, offsets)


def split_at_gaps(text: str, offsets: list[int]) -> tuple[str, list[str]]:
    """The characters at the offsets, and what stands between each of them and the next."""
    gaps = [text[left + 1 : right].lstrip(PADDING) for left, right in pairwise(offsets)]
    return "".join(map(text.__getitem__, offsets)), gaps
