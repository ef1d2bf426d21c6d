"""Naming a text's language: by its script or its commonest words, and else by a model."""

import re

from sentinel.text.english import DISTINCTIVE_WORDS
from sentinel.text.language_model import classify

SAMPLE = 400
HAN = re.compile(r"[\u3400-\u9fff]+")
KANA_OR_HANGUL = re.compile(r"[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d\uac00-\ud7a3]")
HANGUL = re.compile(r"[\uac00-\ud7a3]")
WORD = re.compile(r"[^\u3040-\u9fff\uac00-\ud7a3\uff66-\uff9d\W\d_]+")
ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, or None if it has no words."""
    sample = ADDRESS.sub(" ", text[: 5 * SAMPLE]).lstrip()[:SAMPLE]
    words = WORD.findall(sample)
    if not sample.isascii() and (language := _east_asian(sample, len(words))):
        return language
    if not words:
        return None
    plainly_english = sum(map(DISTINCTIVE_WORDS.__contains__, map(str.lower, words)))
    return "en" if plainly_english * 6 >= len(words) else classify(sample)


def _east_asian(sample: str, other_words: int) -> str | None:
    han = sum(map(len, HAN.findall(sample)))
    kana = hangul = 0
    if KANA_OR_HANGUL.search(sample):
        hangul = len(HANGUL.findall(sample))
        kana = len(KANA_OR_HANGUL.findall(sample)) - hangul
    if han + kana + hangul < max(other_words, 1):
        return None
    if hangul > kana and hangul * 3 > han:
        return "ko"
    return "ja" if kana * 8 > han else "zh"
