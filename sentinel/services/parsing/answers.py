"""Fingerprinting what a page or a post says."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from sentinel.model.answers import Answer
from sentinel.model.record import digest
from sentinel.strategy.urls import local_part

# A longer page is not taken for a notice at first sight.
LONGEST_WALL = 3000
MAX_LENGTH = 10_000
MAX_SENTENCES = 30
EXCERPT = 80
SENTENCE_END = re.compile(r"[.!?。！？…\n]+")
NUMBER = re.compile(r"(?<![a-z\d])[a-z]*\d[a-z\d]*")
NOT_LETTERS = re.compile(r"[\W\d_]+")
# Pieces of a text, by which its survival in another is measured.
PIECE = 8
MAX_PIECES = 200


def fingerprint(
    text: str, url: str = "", *, known: str = "", status: int = 200, among: Sequence[Answer] = ()
) -> Answer:
    """Of the sentences that `known` lacks, and that all of `among` have.

    A notice may name the address that it stands in for.
    """
    text, old = text[:MAX_LENGTH], letters(known)
    if len(path := local_part(url)) > 1:
        for echo in (url, quote(url, safe=""), quote(path, safe=""), path, unquote(path)):
            text = text.replace(echo, "")
    pieces = (" ".join(piece.split()) for piece in SENTENCE_END.split(text))
    new = {piece: plain for piece in pieces if (plain := letters(piece)) not in old}
    keys = {piece: digest(new[piece])[:10] for piece in list(new)[:MAX_SENTENCES]}
    kept = [piece for piece, key in keys.items() if all(key in one.sentences for one in among)]
    return Answer(
        sentences={keys[piece]: len(new[piece]) for piece in kept},
        exact=digest(*kept),
        excerpt=". ".join(kept)[:EXCERPT],
        status=status,
    )


def lost_share(old: str, new: str) -> float:
    """How much of a text, from 0 to 1, another lacks."""
    old, new = letters(old), letters(new)
    step = max(PIECE, len(old) // MAX_PIECES)
    pieces = [old[start : start + PIECE] for start in range(0, len(old), step)]
    return sum(piece not in new for piece in pieces) / len(pieces) if pieces else 0.0


def letters(text: str) -> str:
    return NOT_LETTERS.sub("", NUMBER.sub("", text.lower()))
