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
    sample = text[: 5 * SAMPLE]
    if "://" in sample or "www." in sample:
        sample = ADDRESS.sub(" ", sample)
    sample = sample.lstrip()[:SAMPLE]
    if not sample.isascii() and (language := _east_asian(sample)):
        return language
    words = WORD.findall(sample)
    if not words:
        return None
    plainly_english = sum(map(DISTINCTIVE_WORDS.__contains__, map(str.lower, words)))
    return "en" if plainly_english * 6 >= len(words) else classify(sample)


def _east_asian(sample: str) -> str | None:
    rest, runs = HAN.subn(" ", sample)
    han = len(sample) - len(rest) + runs
    kana = hangul = 0
    if KANA_OR_HANGUL.search(rest):
        hangul = len(HANGUL.findall(rest))
        kana = len(KANA_OR_HANGUL.findall(rest)) - hangul
    if han < len(rest) and han + kana + hangul < max(len(WORD.findall(rest)), 1):
        return None
    if hangul > kana and hangul * 3 > han:
        return "ko"
    return "ja" if kana * 8 > han else "zh"
