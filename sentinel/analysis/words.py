"""A normalised text's words, with their places, in any script."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sentinel.text.english import SMALL_WORDS
from sentinel.text.folding import JAPANESE, is_han
from sentinel.text.segment import chinese_words, word_frequency

# Japanese needs no dictionary here: its content words are the runs of kanji and of katakana.
RUN = re.compile(r"[\u3400-\u9fff]+|[ァ-ー]+|[ぁ-ゖ]+|[^\W\u3040-\u9fff]+|[^\w\s]+")
# Chinese words more frequent than this in jieba's dictionary are those that any text has.
EVERYDAY_FREQUENCY = 20_000


def split_words(text: str) -> list[str]:
    """Words, numbers and runs of symbols."""
    runs = RUN.findall(text)
    if text.isascii() or JAPANESE.search(text):
        return runs
    return [word for run in runs for word in (chinese_words(run) if is_han(run[0]) else [run])]


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for word in split_words(text):
        start = text.index(word, end)
        end = start + len(word)
        yield start, end


@lru_cache(maxsize=50_000)
def is_content_word(word: str) -> bool:
    if is_han(word[0]):
        return len(word) > 1 and word_frequency(word) < EVERYDAY_FREQUENCY
    if "ぁ" <= word[0] <= "ゖ" or word in SMALL_WORDS or not word[0].isalpha():
        return False
    return len(word) > (2 if word.isascii() else 1)
