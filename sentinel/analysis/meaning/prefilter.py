"""Telling from its source, without running it, that a regular expression cannot match a text."""

import re
from collections.abc import Iterator

_REPEAT = r"(?:[?*+]|\{[\d,]+\})"
# The start of a group, letters that are not repeated, or any other part with its repetition.
_TOKEN = re.compile(
    rf"\((?:\?(?::|<?[=!]))?|(?P<letters>(?:[^][\\|().^$?*+{{}}](?!{_REPEAT}))+)"
    rf"|(?:\\.|\[(?:\\.|[^]\\])+\]|.){_REPEAT}*"
)
_LISTED = re.compile(r"\[\w+\]")


def clues(source: str) -> set[str]:
    """Strings of which a text with a match has one. If none is sure, the empty string is one.

    The pattern must be without flags, names and escapes such as \\x41.
    """
    return _group_clues(_TOKEN.finditer(f"{source})"))[0]


def _group_clues(tokens: Iterator[re.Match[str]]) -> tuple[set[str], str]:
    """The clues of the choices up to the group's end, and that end with its repetition."""
    found: set[str] = set()
    parts = [{""}]
    while True:
        match = next(tokens)
        token = match[0]
        if match["letters"]:
            parts.append({token})
        elif _LISTED.fullmatch(token):
            parts.append(set(token[1:-1]))
        elif token[0] == "(":
            inner, end = _group_clues(tokens)
            if not token.endswith("!") and end == ")":
                parts.append(inner)
        elif token[0] in "|)":
            found |= min(parts, key=_chance)
            if token != "|":
                return found, token
            parts = [{""}]


def _chance(strings: set[str]) -> float:
    """Roughly how often one of the strings starts at a place in a text."""
    return sum([0.01 ** len(string) for string in strings])
