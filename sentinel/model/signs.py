"""Signs of an advert that need no word list."""

from dataclasses import dataclass
from typing import Literal

SignKind = Literal[
    # Read from a text alone.
    "disguised writing",
    "disguised term",
    "ornamental writing",
    "framed name",
    "coined name",
    "contact",
    # Read from a post among the others of the store.
    "repeated text",
    "shared contact",
    "off-subject reply",
]


@dataclass(slots=True, frozen=True)
class Sign:
    kind: SignKind
    # What a person can check, as in "3 accounts have posted it".
    evidence: str
    # Where the text shows it, if it does in one place.
    start: int = 0
    end: int = 0
