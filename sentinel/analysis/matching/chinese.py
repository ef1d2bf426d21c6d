"""Whether Chinese characters that spell a phrase, or sound like it, are used as that phrase."""

import math
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from sentinel.text import pinyin
from sentinel.text.segment import dictionary_words, word_frequency

# The sum of the frequencies in jieba's dictionary.
CORPUS_SIZE = 60_000_000
# This many characters do not fall in a row by chance.
UNMISTAKABLE = 4
# How much likelier a listed phrase is than the dictionary thinks, for each of its characters.
LISTED = 5.0
# A character this frequent as a word of its own is there for its meaning, not for its sound.
COMMON_WORD = 60_000
COMMON_WORD_IN_OTHER_TONE = 2_500


class Segmentation:
    """A text's words by jieba, which runs only once they are asked for."""

    __slots__ = ("_boundaries", "_ordered", "_text")

    def __init__(self, text: str) -> None:
        self._text = text
        self._ordered: list[int] = []
        self._boundaries: set[int] = set()

    def breaks_at(self, offset: int) -> bool:
        if not self._ordered:
            self._ordered = list(accumulate(map(len, dictionary_words(self._text)), initial=0))
            self._boundaries = set(self._ordered)
        return offset in self._boundaries

    def allows(self, start: int, end: int) -> bool:
        """Whether the span can be read as words of its own, which 大麻 in 大麻烦 cannot."""
        if end - start >= UNMISTAKABLE or (self.breaks_at(start) and end in self._boundaries):
            return True
        before = self._ordered[bisect_right(self._ordered, start) - 1]
        after = self._ordered[bisect_left(self._ordered, end)]
        return _reads_as_well(
            self._text[before:start], self._text[start:end], self._text[end:after]
        )


@lru_cache(maxsize=50_000)
def _reads_as_well(before: str, phrase: str, after: str) -> bool:
    """Weigh the phrase and the scraps around it against the words that cut across it."""
    if len(phrase) == 1:
        return False
    whole = before + phrase + after
    start, end = len(before), len(before) + len(phrase)
    as_phrase = _likelihood(before) + _likelihood(phrase) + _likelihood(after)
    as_phrase += len(phrase) * math.log(LISTED)
    if len(dictionary_words(whole)) > 1:
        return as_phrase > _likelihood(whole)
    # One long word, such as 赌博机 or 蛋白粉: see which parts it is made of.
    rivals = [_likelihood(whole[:cut]) + _likelihood(whole[cut:]) for cut in range(start + 1, end)]
    return as_phrase > max(rivals)


def _likelihood(text: str) -> float:
    """The logarithm of the chance to meet these words in a row."""
    return sum(
        math.log((word_frequency(word) or 1) / CORPUS_SIZE) for word in dictionary_words(text)
    )


@lru_cache(maxsize=50_000)
def is_pun(written: str, phrase: str) -> bool:
    """Whether characters that sound like the phrase are too odd to be meant for themselves."""
    changed = [pair for pair in zip(written, phrase, strict=True) if pair[0] != pair[1]]
    if len(changed) == len(phrase) < UNMISTAKABLE or word_frequency(written):
        return False
    if len(phrase) >= UNMISTAKABLE:
        return True
    if len(phrase) == 3 and len(changed) == 1:
        return True
    if len(dictionary_words(written)) < len(written) and not all(_same_tone(*p) for p in changed):
        return False
    return all(
        word_frequency(used)
        < (COMMON_WORD if _same_tone(used, meant) else COMMON_WORD_IN_OTHER_TONE)
        for used, meant in changed
    )


def _same_tone(used: str, meant: str) -> bool:
    return not set(pinyin.readings(used)).isdisjoint(pinyin.readings(meant)[:1])
