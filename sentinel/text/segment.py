"""Words and phrases in scripts written without spaces. Each model loads on first use."""

from functools import cache
from typing import Any


def chinese_words(text: str) -> list[str]:
    """The text cut by jieba; joined, the pieces give the text again."""
    import rjieba

    words: list[str] = rjieba.cut(text)
    return words


def bunsetsu(text: str) -> list[str]:
    """Japanese text cut into phrases; joined, the pieces give the text again."""
    phrases: list[str] = _japanese_parser().parse(text)
    return phrases


@cache
def _japanese_parser() -> Any:
    import budoux

    return budoux.load_default_japanese_parser()
