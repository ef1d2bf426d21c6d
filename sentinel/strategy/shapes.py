"""Address shapes: a coarser likeness than a pattern, for links whose meaning is not yet known."""

import re

from sentinel.model.visit import Anchor
from sentinel.strategy.urls import (
    ACTIONS,
    TOKEN,
    WORD,
    is_action,
    is_action_label,
    is_alias,
    is_aside,
    is_media,
    is_rearranged,
    split_url,
)

DIGITS = re.compile(r"\d+")
SCRIPT = re.compile(r"\.(?:aspx?|cfm|cgi|jsp|php\d?|pl)$")
EXTENSION = re.compile(r"\.[a-z]{2,5}$")
SEGMENT_END = re.compile(r"[/?]")
NO_PAGES = frozenset("atom create feed feeds json posting rdf rss xml".split())
LONGEST_WORD = 24


def link_shape(anchor: Anchor) -> str:
    """Shared by the links to all boards of one kind, or to all threads: the same place in the
    markup, the same parameters, and as many folders, with or without a number.
    """
    path, parameters = split_url(anchor.url)
    folders = "/".join(map(_segment_shape, SEGMENT_END.split(path)))
    return f"{folders}?{_word('&'.join(sorted(parameters)), longest=200)} {anchor.place}"


def relative_shape(url: str, own_url: str) -> str:
    """What a link adds to the address of the thread that it stands in, as `p0` or `?fold=0`."""
    (path, parameters), (own_path, own_parameters) = split_url(url), split_url(own_url)
    own = set(SEGMENT_END.split(own_path))
    added = (_word(segment) for segment in SEGMENT_END.split(path) if segment not in own)
    changed = (
        f"{_word(name)}={_word(value)}"
        for name, value in sorted(parameters.items())
        if own_parameters.get(name) != value
    )
    return f"{'/'.join(added)}?{'&'.join(changed)}"


def label_shape(text: str) -> str:
    return DIGITS.sub("0", text.lower())


def is_safe_to_try(anchor: Anchor) -> bool:
    """Whether a link of unknown meaning may be fetched, and could lead to posts. One that acts
    in a member's name carries a token.
    """
    url = anchor.url
    tests = (is_action, is_alias, is_aside, is_media, is_rearranged)
    if is_action_label(anchor.text) or any(test(url) for test in tests):
        return False
    path, parameters = split_url(url)
    has_token = any(value.isalnum() and TOKEN.fullmatch(value) for value in parameters.values())
    pieces = (
        WORD.findall(piece.lower()) for piece in (*SEGMENT_END.split(path), *parameters.values())
    )
    # More words than these are a title.
    words = {word for piece in pieces if len(piece) <= 3 for word in piece}
    return not has_token and words.isdisjoint(ACTIONS | NO_PAGES)


def _segment_shape(segment: str) -> str:
    if SCRIPT.search(segment) or not segment:
        return segment
    stem = EXTENSION.sub("", segment)
    form = "0" if stem.isdigit() else "*0" if DIGITS.search(re.sub("%..", "", stem)) else "*"
    return form + segment[len(stem) :]


def _word(text: str, longest: int = LONGEST_WORD) -> str:
    """A long one is a title, which differs from thread to thread."""
    return DIGITS.sub("0", text) if len(text) <= longest else "*"
