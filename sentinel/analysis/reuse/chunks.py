"""EPCI's chunks: word pairs, jieba words in Chinese, bunsetsu in Japanese."""

import re
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from sentinel.text.normalise import normalise
from sentinel.text.segment import bunsetsu, chinese_words

WORD = re.compile(r"[^\W_]+")
SEGMENTERS = {"zh": chinese_words, "ja": bunsetsu}


def words(text: str, language: str | None) -> list[str]:
    """The words or bunsetsu as they are written, without punctuation."""
    found = WORD.findall(text)
    if segment := SEGMENTERS.get(language or ""):
        return [piece for stretch in found for piece in segment(stretch)]
    return found


def chunks(text: str, language: str | None) -> list[str]:
    """Word pairs overlap here, since one inserted word would shift all later disjoint pairs."""
    pieces = words(normalise(text), language)
    if language in SEGMENTERS or len(pieces) < 2:
        return pieces
    return list(map(" ".join, pairwise(pieces)))


def similarity(seed: list[str], text: list[str]) -> float:
    """The longest common subsequence of two texts' chunks, as a share of the seed's."""
    # A chunk that one side lacks is in no common subsequence, and the rest is usually little.
    shared = {chunk: number for number, chunk in enumerate(set(seed).intersection(text))}
    left, right = ([shared[chunk] for chunk in side if chunk in shared] for side in (seed, text))
    return LCSseq.similarity(left, right) / len(seed) if seed else 0.0
