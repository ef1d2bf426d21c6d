"""Reads a post's author, date and ID from the elements that hold them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import EDITED, NOT_POSTING_DATE
from sentinel.extract.html.outline import LOOKS
from sentinel.extract.html.text import one_line, plain_text
from sentinel.text.dates import CLOCK, WrittenDate, find_date
from sentinel.text.vocabulary import any_phrase

MAX_NAME = 60
MAX_ID = 100
MAX_BYLINE = 300
SEPARATORS = " ,|·•—–-"
MACHINE_DATES = ("time", "timestamp", "date", "content")
UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
BEFORE_NAME = re.compile(rf"^(?:{any_phrase('posts.before_name')}|\d+ [:：])", re.IGNORECASE)
AFTER_NAME = re.compile(rf"(?:{any_phrase('posts.after_name')}|[\s,:：|»·•(—–-]){{1,6}}$")
# " on Wed, ": a weekday in short is not read as part of the date.
BEFORE_DATE = re.compile(rf"{any_phrase('posts.after_name')} \w{{2,3}}\.?,? ?$")
ONE_NUMBER = re.compile(r"\D*(\d+)\D*")
LAST_NUMBER = re.compile(r"(?<!\d)(\d+)\D*$")
MONTH_AND_YEAR = re.compile(r"[^\W\d]{3,15}\.? \d{4}")
ID_PREFIX = re.compile(r"^[A-Za-z]+[-_]")


def read_author(node: LexborNode) -> str | None:
    name = one_line(node) or node.attrs.get("content") or ""
    # Below a name come its owner's rank and the like.
    if node.tag != "a" and node.css_first("br, div, script"):
        name = plain_text(node).partition("\n")[0]
    if node.tag == "a" and (label := BEFORE_NAME.match(name)) and label[0].strip()[-1] in ":：":
        name = name[label.end() :]
    elif node.tag != "a" and len(name) < 3 * MAX_NAME:
        bare = BEFORE_NAME.sub("", name)
        if written := find_date(bare):
            before, after = bare[: written.start], bare[written.end :].lstrip(SEPARATORS)
            # In "Posted on 3 May by Ann", only the second part has a label.
            is_after = bare == name and BEFORE_NAME.match(after)
            bare = after if is_after else BEFORE_DATE.sub("", before) or after
            bare = BEFORE_NAME.sub("", bare.lstrip(SEPARATORS))
        if written or bare != name or name.endswith(":"):
            name = AFTER_NAME.sub("", bare)
    return name if 0 < len(name) <= MAX_NAME else None


def read_date(node: LexborNode) -> WrittenDate | None:
    """The date that an element shows, made exact by its own or its children's attributes."""
    return read_dates(node)[1]


def read_dates(node: LexborNode) -> tuple[WrittenDate | None, WrittenDate | None]:
    """The date as it is shown, and as `read_date` gives it."""
    text = one_line(node, separator=" ")
    # A date in a longer text is one that the post talks about.
    shown = find_date(text) if len(text) < MAX_BYLINE else None
    if shown and shown.start > 3 and _is_labelled_otherwise(text[: shown.start]):
        later = find_date(text[shown.end :])
        return later, later
    return shown, _made_exact(node, text, shown)


def _made_exact(node: LexborNode, text: str, shown: WrittenDate | None) -> WrittenDate | None:
    for part in islice(node.traverse(), 8):
        for value in _date_attributes(part.attributes):
            if not (stated := find_date(value)):
                continue
            label = one_line(part, separator=" ")
            # A later date in the same element is that of an edit.
            if shown and label and text.find(label) > shown.end:
                return shown
            if stated.clock is None and label:
                return find_date(text.replace(label, f" {value} ", 1)) or stated
            return stated
    return shown


def read_partial_date(node: LexborNode) -> WrittenDate | None:
    """Some forums show only the time for a post of today, or only the month for an old one."""
    text = one_line(node)
    if ":" in text and CLOCK.fullmatch(text.lower()):
        return find_date(f"today {text}")
    written = find_date(f"1 {text}") if MONTH_AND_YEAR.fullmatch(text) else None
    return written and replace(written, month_only=True)


def read_name_after_label(node: LexborNode) -> str | None:
    """The name in a line such as "Submitted by Ann on 3 May"."""
    return read_author(node) if BEFORE_NAME.match(one_line(node)) else None


def _is_labelled_otherwise(before: str) -> bool:
    """Whether the words before a date are such as "Joined:"."""
    label, colon, rest = before.replace("：", ":").rpartition(":")
    return bool(colon and len(rest) < 6 and NOT_POSTING_DATE.search(label[-14:]))


def stated_instants(node: LexborNode) -> Iterator[WrittenDate]:
    """The times with a zone in an element's own attributes."""
    for written in map(find_date, _date_attributes(node.attributes)):
        if written and written.has_zone:
            yield written


def has_date_attribute(attributes: dict[str, str | None]) -> bool:
    return not LOOKS.issuperset(attributes) and any(map(find_date, _date_attributes(attributes)))


def _date_attributes(attributes: dict[str, str | None]) -> Iterator[str]:
    for name, value in attributes.items():
        if value and name.endswith(MACHINE_DATES) and len(value) < MAX_NAME:
            unix = UNIX_TIME.fullmatch(value)
            yield datetime.fromtimestamp(int(unix[1]), UTC).isoformat() if unix else value
    # A longer title is a sentence that happens to hold a date, such as a thread's subject.
    title = attributes.get("title") or ""
    written = find_date(title) if 5 < len(title) < 60 else None
    is_date = written and 2 * (written.end - written.start) > len(title)
    if is_date and not (EDITED.match(title) or NOT_POSTING_DATE.search(title)):
        yield title


def read_id(node: LexborNode, attribute: str) -> tuple[str | None, str | None]:
    """A post's ID without its prefix, and the fragment that leads to the post."""
    value = node.attrs.get(attribute) or ""
    anchor = value if attribute in ("id", "name") else None
    if attribute == "href":
        address, _, anchor = value[-MAX_ID:].partition("#")
        number = LAST_NUMBER.search(address)
        value = anchor or (number[1] if number else "")
    if len(value) > MAX_ID or not any(map(str.isdigit, value)):
        return None, None
    number = ONE_NUMBER.fullmatch(value)
    is_numbered = number and (value[-1].isdigit() or not value[number.end(1)].isalnum())
    return number[1] if number and is_numbered else ID_PREFIX.sub("", value), anchor or None
