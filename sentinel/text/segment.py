"""Words and phrases in scripts written without spaces. Each model loads on first use."""

from functools import cache, lru_cache
from typing import Any


def chinese_words(text: str) -> list[str]:
    """The text cut by jieba; joined, the pieces give the text again."""
    words: list[str] = _jieba().cut(text)
    return words


def dictionary_words(text: str) -> list[str]:
    """Like `chinese_words`, without guessing at words that jieba's dictionary lacks."""
    words: list[str] = _jieba().cut(text, False)
    return words


def tagged_words(text: str) -> list[tuple[str, str]]:
    """The text cut by jieba, each word with its part of speech."""
    words: list[tuple[str, str]] = _jieba().tag(text)
    return words


@lru_cache(maxsize=50_000)
def word_frequency(word: str) -> int:
    """How often jieba's dictionary has met the word, roughly; 0 if it is not listed."""
    return int(_jieba().suggest_freq(word)) if _jieba().has_word(word) else 0


def bunsetsu(text: str) -> list[str]:
    """Japanese text cut into phrases; joined, the pieces give the text again."""
    phrases: list[str] = _japanese_parser().parse(text)
    return phrases


@cache
def _jieba() -> Any:
    import rjieba

    return rjieba


@cache
def _japanese_parser() -> Any:
    import budoux

    return budoux.load_default_japanese_parser()
