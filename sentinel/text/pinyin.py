"""How Chinese characters sound, and which runs of Latin letters spell such sounds."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

TONE_MARK = re.compile("[\u0300-\u036f]")
LONGEST_SYLLABLE = 6

# Characters with two everyday readings; the dictionary's further readings are mostly archaic.
EVERYDAY_READINGS = {
    "行": "xing hang", "还": "hai huan", "重": "zhong chong", "长": "zhang chang", "乐": "le yue",
    "弹": "dan tan", "藏": "cang zang", "调": "diao tiao", "率": "lu shuai", "便": "bian pian",
    "传": "chuan zhuan", "地": "di de", "都": "dou du", "会": "hui kuai", "血": "xue xie",
    "模": "mo mu", "称": "cheng chen", "差": "cha chai", "校": "xiao jiao", "薄": "bao bo",
    "六": "liu lu",
}  # fmt: skip


def readings(character: str) -> list[str]:
    """The character's readings with their tones, the commonest first."""
    listed = _dictionary().get(ord(character))
    return listed.split(",") if listed else []


@cache
def toneless(reading: str) -> str:
    return TONE_MARK.sub("", unicodedata.normalize("NFD", reading))


@cache
def syllables() -> frozenset[str]:
    spelt = {toneless(listed.partition(",")[0]) for listed in _dictionary().values()}
    return frozenset(spelt - {"m", "n", "ng", "hm"})


@lru_cache(maxsize=10_000)
def split_syllables(word: str) -> tuple[str, ...]:
    """The syllables that a run of letters spells, or none if it is not pinyin."""
    if word in syllables():
        return (word,)
    for size in range(min(LONGEST_SYLLABLE, len(word) - 1), 1, -1):
        # In pinyin, a syllable that starts with a vowel is set off by an apostrophe.
        starts_well = word[:size] in syllables() and word[size] not in "aeo"
        if starts_well and (rest := split_syllables(word[size:])):
            return (word[:size], *rest)
    return ()


@cache
def _dictionary() -> dict[int, str]:
    # Importing pypinyin would load its phrases too, which takes ten times as long.
    package = find_spec("pypinyin")
    assert package and package.origin
    listed = Path(package.origin).with_name("pinyin_dict.json").read_bytes()
    return msgspec.json.decode(listed, type=dict[int, str])
