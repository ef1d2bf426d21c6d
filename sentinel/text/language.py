"""Naming a text's language: by its script or its commonest words, and else by a model."""

import math
import re
from functools import cache
from typing import Any

from sentinel.text.english import DISTINCTIVE_WORDS

SAMPLE = 400
HAN = re.compile(r"[\u3400-\u9fff]+")
KANA = re.compile(r"[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")
HANGUL = re.compile(r"[\uac00-\ud7a3]")
WORD = re.compile(r"[^\W\d_\u3040-\u9fff\uac00-\ud7a3\uff66-\uff9d]+")
ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")

# A few words fit many languages, so the ones that fill most of the web get a head start.
WIDESPREAD = frozenset("da de en es fi fr it nl no pt ru sv".split())  # noqa: SIM905
COMMON = frozenset("ar cs el fa he hi hu id pl ro th tr uk vi".split())  # noqa: SIM905
HEAD_START = 12.0


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, or None if it has no words."""
    sample = ADDRESS.sub(" ", text[: 5 * SAMPLE]).lstrip()[:SAMPLE]
    words = WORD.findall(sample.lower())
    if not sample.isascii() and (language := _east_asian(sample, len(words))):
        return language
    if not words:
        return None
    return "en" if _is_plainly_english(words) else _classify(sample)


def _east_asian(sample: str, other_words: int) -> str | None:
    han = sum(map(len, HAN.findall(sample)))
    kana, hangul = len(KANA.findall(sample)), len(HANGUL.findall(sample))
    if han + kana + hangul < max(other_words, 1):
        return None
    if hangul > kana and hangul * 3 > han:
        return "ko"
    return "ja" if kana * 8 > han else "zh"


def _is_plainly_english(words: list[str]) -> bool:
    return sum(map(DISTINCTIVE_WORDS.__contains__, words)) * 6 >= len(words)


def _classify(sample: str) -> str:
    language: str = _model().classify(sample)[0]
    return language


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.nb_pc += [_prior(language) for language in model.nb_classes]
    return model


def _prior(language: str) -> float:
    if len(language) > 2:
        return -math.inf
    return HEAD_START if language in WIDESPREAD else HEAD_START / 2 if language in COMMON else 0
