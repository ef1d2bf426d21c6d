"""Comparing lengths across scripts."""

import re

# Kana, Han and Hangul, which need no spaces between words.
CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


def text_size(text: str) -> int:
    """A length that is fair across scripts: a Chinese character says as much as two letters."""
    return len(text) if text.isascii() or not CJK.search(text) else 2 * len(text)
