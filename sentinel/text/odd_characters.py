"""Chinese that swaps everyday characters for rare or foreign-script ones, as 紸冊 does for 注册."""

import re

from sentinel.text.character_map import CharacterMap
from sentinel.text.folding import JAPANESE, is_han

# The everyday characters of each script, by their place in its national character set.
SIMPLIFIED = ("gb2312", range(0xB0A1, 0xF7FF))
TRADITIONAL = ("big5", range(0xA440, 0xC67F))
KANJI = ("euc_jp", range(0xB0A1, 0xCFD4))
# Written Cantonese has many characters of its own.
CANTONESE = re.compile("[嘅咗喺哋嚟啲冇佢唔嘢]")
FEWEST, LEAST_SHARE = 4, 0.1
# A longer text may quote one in the other script.
LONGEST_TEXT = 200


def odd_characters(text: str) -> str:
    """Those of neither script, and of the script that the text is not in, if they are many."""
    if text.isascii() or len(text) > LONGEST_TEXT:
        return ""
    scripts = _SCRIPTS.apply(text)
    if scripts.count("r") + min(scripts.count("s"), scripts.count("t")) < FEWEST:
        return ""
    script_of = {one: script for one, script in zip(text, scripts, strict=True) if script != " "}
    stray = min("ts", key=list(script_of.values()).count)
    odd = "".join(one for one, script in script_of.items() if script in ("r", stray))
    is_japanese = JAPANESE.search(text) or all(_is_in(one, *KANJI) for one in script_of)
    is_many = len(odd) >= max(FEWEST, LEAST_SHARE * len(script_of))
    return odd if is_many and not (is_japanese or CANTONESE.search(text)) else ""


def _script(character: str) -> str:
    """Simplified, traditional, both, or rare."""
    if not is_han(character):
        return " "
    return "rstb"[_is_in(character, *SIMPLIFIED) + 2 * _is_in(character, *TRADITIONAL)]


def _is_in(character: str, encoding: str, codes: range) -> bool:
    return int.from_bytes(character.encode(encoding, "ignore")) in codes


_SCRIPTS = CharacterMap(_script)
