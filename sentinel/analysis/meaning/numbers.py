"""Numbers as people write them: 1,299.50, 1.299,50, 5k, 1万5千, 三百五, twenty-five."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_HAN_DIGITS = {
    digit: value
    for value, digits in enumerate(
        [
            "零〇",
            "一壹壱",
            "二两兩贰貳弐",
            "三叁參",
            "四肆",
            "五伍",
            "六陆陸",
            "七柒",
            "八捌",
            "九玖",
        ]
    )
    for digit in digits
}
_HAN_SCALES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_HAN_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_SCALES = {
    "k": 10**3, "grand": 10**3, "thousand": 10**3, "w": 10**4, "lakh": 10**5, "million": 10**6,
    "bn": 10**9, "billion": 10**9,
}  # fmt: skip
_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_WORDS = {
    **dict(zip(_UNITS.split(), range(1, 16), strict=True)),
    "sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19, "twenty": 20, "thirty": 30,
    "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
}  # fmt: skip

_HAN = "".join([*_HAN_DIGITS, *_HAN_SCALES, *_HAN_MYRIADS])
_WORD = "|".join([*_WORDS, "hundred", "thousand", "million", "billion"])
# A numeral before one of these counts it: 三百一克 is three hundred a gram.
CLASSIFIERS = "斤根枚克张張片部套份个個本盒包粒颗顆瓶支条條次单單天月位人箱袋台件碟集注局"

# One character class leads, which lets the regular expression engine skip ordinary text quickly.
NUMERAL = re.compile(
    rf"""[0-9０-９{_HAN}]
    (?: [0-9０-９{"".join([*_HAN_SCALES, *_HAN_MYRIADS])}]
      | (?<!\d) (?!(?<![十拾零〇])一[{CLASSIFIERS}]) [{"".join(_HAN_DIGITS)}]
      | (?<=\d) (?: [.．] (?=\d)
                  | [,'\u00a0\u202f] (?=\d{{3}}(?!\d))
                  | , (?=\d\d?(?![\d\u3040-\u9fff]))
                  | (?<=[０-９]) ， (?=\d{{3}}(?!\d))
                  | (?<!\d{{4}}) [ ] (?=000(?!\d)|\d{{3}},\d\d(?!\d)) )
      | (?<=\D) [点點] (?=[{"".join(_HAN_DIGITS)}])
    )*+
    (?: (?<=\d) (?i: [kwｋ] | bn | [ ](?:grand|thousand|lakh|[mb]illion) ) (?![A-Za-z]) )?""",
    re.VERBOSE,
)
SPELT = re.compile(
    rf"\ba(?= (?:dollar|buck|quid|euro)\b)|\b(?:a (?=hundred|thousand|[mb]illion))?(?:{_WORD})\b"
    rf"(?:(?:(?<=[dn]) and |[ -])(?:{_WORD})\b){{0,8}}",
    re.IGNORECASE | re.ASCII,
)

# Longer runs are telephone numbers, accounts and the like.
_MAX_LENGTH = 24
_SCALED = re.compile(r"(.*\d) ?([a-z]+)")
_PIECES = re.compile(r"\d[\d.,' ]*|\D")
_DIGITS = re.compile(r"(\d+|\d{1,3}(?:[,' ]\d{2,3})*[,' ]\d{3})(?:\.(\d+))?")
_CONTINENTAL = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?")


@lru_cache(maxsize=1000)
def parse_number(
    written: str, language: str | None = None, *, continental: bool = False
) -> float | None:
    """The value of a match of NUMERAL, or None if it has none, like 1.2.3 or 千万万.

    `continental` settles the one doubtful form: it makes 1.500 fifteen hundred.
    """
    if len(written) > _MAX_LENGTH:
        return None
    if written.isdecimal():
        return float(written)
    written = unicodedata.normalize("NFKC", written).lower()
    scale = 1
    if scaled := _SCALED.fullmatch(written):
        written, scale = scaled[1], _SCALES[scaled[2]]
    value = _digits(written, continental) if written.isascii() else _han(written, language)
    return None if value is None else float(value * scale)


def parse_words(written: str) -> float:
    """The value of a match of SPELT."""
    total = group = 0
    for word in re.split("[ -]", written.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return float(total + group or 1)


def _digits(written: str, continental: bool) -> Decimal | None:
    forms = [_DIGITS, _CONTINENTAL]
    if written.startswith("0,") or (continental and "," not in written):
        forms.reverse()
    for form in forms:
        if parts := form.fullmatch(written):
            return Decimal(f"{re.sub('[^0-9]', '', parts[1])}.{parts[2] or 0}")
    return None


def _han(written: str, language: str | None) -> Decimal | None:
    whole, _, fraction = written.replace("點", "点").partition("点")
    if fraction:
        # 一点五万 is 1.5万.
        figures = fraction.rstrip("".join([*_HAN_SCALES, *_HAN_MYRIADS]))
        value = _han(whole, language)
        if value is None or not all(figure in _HAN_DIGITS for figure in figures):
            return None
        return _han(f"{int(value)}.{_figures(figures)}{fraction[len(figures) :]}", language)
    if all(figure in _HAN_DIGITS for figure in whole):
        # Two figures are a guess (三五 is "three to five"); more are read off, as in 二〇〇〇.
        return None if len(whole) == 2 and whole[1] != "〇" else Decimal(_figures(whole))
    return _positional(_PIECES.findall(whole), clipped=language != "ja")


def _figures(han: str) -> str:
    return "".join(str(_HAN_DIGITS[figure]) for figure in han)


def _positional(pieces: list[str], *, clipped: bool) -> Decimal | None:
    """Chinese clips the last scale: 三百五 is 350 there, and 305 in Japanese."""
    total = group = Decimal(0)
    pending: Decimal | None = None
    for piece in pieces:
        if piece in _HAN_SCALES:
            group, pending = group + (pending or 1) * _HAN_SCALES[piece], None
        elif piece in _HAN_MYRIADS:
            group += pending or 0
            scale = _HAN_MYRIADS[piece]
            total = (total + group) * scale if 0 < total < scale else total + (group or 1) * scale
            group, pending = Decimal(0), None
        elif pending:
            return None
        else:
            pending = Decimal(_HAN_DIGITS[piece]) if piece in _HAN_DIGITS else _digits(piece, False)
            if pending is None:
                return None
    if pending and clipped and len(pieces) > 1 and len(pieces[-1]) == 1:
        pending *= (_HAN_SCALES.get(pieces[-2]) or _HAN_MYRIADS.get(pieces[-2]) or 10) // 10
    return total + group + (pending or 0)
