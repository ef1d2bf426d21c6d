"""Payment card numbers, which are never shown whole."""

import re
from collections.abc import Iterator

# By the first digits of the large networks, in one run or in groups. Not within a longer number,
# a decimal fraction or an address.
CARD = re.compile(
    r"[2-6](?<![0-9A-Za-z_=/+%-].)(?<![0-9]\..)[0-9]{3}"
    r"(?:[0-9]{10,15}|([ -])[0-9]{4}\1[0-9]{4}\1[0-9]{4}(?:\1[0-9]{3})?|([ -])[0-9]{6}\2[0-9]{4,5})"
    r"(?![0-9A-Za-z_])"
)
NETWORK = re.compile(
    r"(?:2[2-7]|4.|5[0-8]|35)[0-9]{14}|3[47][0-9]{13}|3[068][0-9]{12}|6[0245][0-9]{14,17}"
)
SHOWN_FIRST, SHOWN_LAST = 6, 4
DIGIT = re.compile("[0-9]")


def find_cards(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the digits of each number that passes the Luhn check."""
    for match in CARD.finditer(text):
        from stdnum import luhn

        # Three digits after four groups may be the security code.
        for written in (match[0], match[0][:19] if match[1] else ""):
            digits = "".join(DIGIT.findall(written))
            if NETWORK.fullmatch(digits) and luhn.is_valid(digits):
                yield match.start(), match.start() + len(written), digits
                break


def masked(digits: str) -> str:
    """The first six and last four digits, which the card industry allows to be shown."""
    return digits[:SHOWN_FIRST].ljust(len(digits) - SHOWN_LAST, "*") + digits[-SHOWN_LAST:]


def mask_cards(text: str) -> str:
    """The text with the middle of each card number starred out. Offsets into it still hold."""
    pieces, done = [], 0
    for start, end, digits in find_cards(text):
        shown = list(masked(digits))
        pieces += [text[done:start], *(shown.pop(0) if c.isdigit() else c for c in text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])
