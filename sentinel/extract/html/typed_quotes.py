"""Finds the quotes that have ">" before each line, as in mail and on imageboards.

The sign is also a bullet, an arrow and a prompt, so it takes one more piece of evidence.
"""

import re
from itertools import groupby

from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import is_attribution

# ">>12" and ">>>/board/" refer to posts.
QUOTED = re.compile(r"(?!>>+[\d/])[>＞]")


def split_typed_quotes(lines: list[str], body: LexborNode) -> tuple[list[str], list[list[str]]]:
    """The author's own lines, and each quote's. A text that is all quote stays the author's."""
    if not any(map(QUOTED.match, lines)):
        return lines, []
    is_marked = _is_mail(body) or any(
        QUOTED.match(node.text(deep=False).lstrip()) for node in body.css('[class*="quote" i]')
    )
    own: list[str] = []
    quotes = []
    for is_quoted, run in groupby(lines, lambda line: bool(QUOTED.match(line))):
        label = [own.pop()] if is_quoted and own and is_attribution(own[-1]) else []
        if is_quoted and (is_marked or label):
            quotes.append(label + [line.lstrip(">＞ ") for line in run])
        else:
            own += run
    return (own, quotes) if own else (lines, [])


def _is_mail(body: LexborNode) -> bool:
    """Whether the whole text is preformatted, and is no code."""
    plain = body.css_first("pre")
    if plain is None or plain.css_first("code"):
        return False
    return plain.text().split() == body.text().split()
