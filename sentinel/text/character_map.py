"""Replacing each character of a text, by a table that fills as characters are met."""

import re
import sys
from codecs import utf_32_le_decode, utf_32_le_encode
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

# From this length on, NumPy is faster than `str.translate`, except for ASCII.
WORTH_AN_ARRAY = 20
UNKNOWN = re.compile("\0")


class CharacterMap(dict[int, str | None]):
    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str | None:
        converted = self[code] = self._convert(chr(code)) or None
        return converted

    def apply(self, text: str) -> str:
        if len(text) < WORTH_AN_ARRAY or text.isascii():
            return text.translate(self)
        codes = memoryview(utf_32_le_encode(text, "surrogatepass")[0]).cast("I")
        mapped = utf_32_le_decode(self._array.take(codes), "surrogatepass")[0]
        if "\0" not in mapped:
            return mapped
        return UNKNOWN.sub(lambda place: self._learn(codes[place.start()]), mapped)

    def apply_all(self, texts: Sequence[str]) -> list[str]:
        """Many texts for the fixed cost of one. Each character must map to exactly one."""
        mapped = self.apply("".join(texts))
        if len(texts) == 1:
            return [mapped]
        return [mapped[start:end] for start, end in pairwise([0, *accumulate(map(len, texts))])]

    def _learn(self, code: int) -> str:
        converted = self[code] or ""
        if len(converted) == 1:
            self._array[code] = ord(converted)
        return converted

    @cached_property
    def _array(self) -> Any:
        """Each character's replacement; 0 where it is not yet known, or is not one character."""
        import numpy as np

        return np.zeros(sys.maxunicode + 1, "<u4")
