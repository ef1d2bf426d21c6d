"""Whether Chinese characters that spell a phrase, or sound like it, are used as that phrase."""

import math
from functools import lru_cache
from itertools import starmap

from sentinel.text import pinyin
from sentinel.text.segment import dictionary_words, word_frequency

# This many characters do not fall in a row by chance.
UNMISTAKABLE = 4
# Characters further away than this hardly bear on where a word ends.
CONTEXT = 6

# Frequencies are those of jieba's dictionary, and this is their sum.
CORPUS_SIZE = 60_000_000
# A listed phrase is likelier than the dictionary thinks: by this factor for each joint between its
# characters, and never less frequent than an uncommon word.
LISTED_FACTOR = 3.5
LISTED_FREQUENCY = 200
# Entries this rare include the very misspellings that adverts use.
STRAY_ENTRY = 10
RARE_CHARACTER = 500
# Characters more frequent than these, as words of their own, are there for their meaning.
FUNCTION_WORD = 100_000
FREQUENT_WORD = 30_000
COMMON_WORD = 2_500
# So are those that chance puts in a row more often than this in the corpus.
BY_CHANCE = 1.5


def is_word(text: str, start: int, end: int) -> bool:
    """Whether the span can be read as words of its own, which 大麻 in 大麻烦 cannot."""
    if end - start >= UNMISTAKABLE:
        return True
    first, last = words_around(text, start, end)
    return last - first == end - start or _reads_as_well(
        text[first:last], start - first, end - first
    )


def words_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened to the ends of the words that jieba finds there."""
    first = last = max(0, start - CONTEXT)
    for word in dictionary_words(text[first : end + CONTEXT]):
        last += len(word)
        if last <= start:
            first = last
        elif last >= end:
            break
    return first, last


@lru_cache(maxsize=50_000)
def _reads_as_well(words: str, start: int, end: int) -> bool:
    """Weigh a phrase and the scraps around it against the words that cut across it."""
    if end - start == 1:
        return False
    frequency = word_frequency(words[start:end]) * LISTED_FACTOR ** (end - start - 1)
    as_phrase = math.log(max(frequency, LISTED_FREQUENCY) / CORPUS_SIZE)
    as_phrase += _likelihood(words[:start]) + _likelihood(words[end:])
    if not word_frequency(words):
        return as_phrase > _likelihood(words)
    # One long word, such as 赌博机 or 蛋白粉: see which parts it is made of.
    cuts = range(start + 1, end)
    return all(as_phrase > _likelihood(words[:cut]) + _likelihood(words[cut:]) for cut in cuts)


def _likelihood(text: str) -> float:
    """The logarithm of the chance to meet these words in a row."""
    frequencies = map(word_frequency, dictionary_words(text))
    return sum(math.log((frequency or 1) / CORPUS_SIZE) for frequency in frequencies)


@lru_cache(maxsize=50_000)
def is_pun(written: str, phrase: str) -> bool:
    """Whether characters that sound like the phrase are too odd to be meant for themselves."""
    if word_frequency(written) > (STRAY_ENTRY if len(phrase) > 2 else 0):
        return False
    changed = [(used, meant) for used, meant in zip(written, phrase, strict=True) if used != meant]
    if len(phrase) >= UNMISTAKABLE:
        return len(changed) < len(phrase) or all(_has_same_tone(*change) for change in changed)
    if len(changed) == len(phrase):
        return False
    if len(phrase) == 3 and len(changed) == 1:
        # At either end, a frequent word more likely belongs to its neighbours, as in 注册即送.
        limit = FUNCTION_WORD if written[1] != phrase[1] else FREQUENT_WORD
        return bool(word_frequency(written)) or word_frequency(changed[0][0]) < limit
    if not all(starmap(_is_out_of_place, changed)):
        return False
    return _likelihood(written) < math.log(BY_CHANCE / CORPUS_SIZE)


def has_rare_substitute(written: str, phrase: str) -> bool:
    return any(word_frequency(used) < RARE_CHARACTER for used in set(written) - set(phrase))


@lru_cache(maxsize=50_000)
def _is_out_of_place(used: str, meant: str) -> bool:
    reading = pinyin.readings(used)[0]
    # Only particles, such as 吗 and 了, have no tone.
    is_particle = reading == pinyin.toneless(reading)
    return not is_particle and (_has_same_tone(used, meant) or word_frequency(used) < COMMON_WORD)


def _has_same_tone(used: str, meant: str) -> bool:
    return not set(pinyin.readings(used)).isdisjoint(pinyin.readings(meant))
