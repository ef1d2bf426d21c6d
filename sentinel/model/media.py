"""A post's images and attachments, and what was read in them. Their bytes are never kept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sentinel.model.record import Record

MediaKind = Literal["image", "attachment"]

FILE_ENDING = re.compile(r"(?<=\S)\.(?:[a-z][a-z\d]{1,3}|7z)$", re.IGNORECASE)
WORD_JOINT = re.compile(r"[-_+.\s]+|(?<=[a-z])(?=[A-Z][a-z])")


@dataclass(slots=True, kw_only=True)
class Reading:
    """What a file holds. For a short link, `text` is where it leads."""

    text: str = ""
    # The contents of its QR codes.
    codes: list[str] = field(default_factory=list)
    sha256: str | None = None
    # A perceptual hash, for a picture that is large and varied enough to be told from others.
    picture_hash: str | None = None
    # Why it was not read, or not to its end.
    problem: str | None = None

    @property
    def content(self) -> str:
        return "\n".join(filter(None, [self.text, *self.codes]))


@dataclass(slots=True, kw_only=True)
class Media:
    # The same for every address of one file. Some forums sign theirs anew on each request.
    key: str
    url: str = field(compare=False, repr=False)
    kind: MediaKind
    # The file's name, or the picture's alt text.
    name: str
    reading: Reading | None = None

    @property
    def has_file_name(self) -> bool:
        return bool(FILE_ENDING.search(self.name))

    @property
    def name_words(self) -> str:
        """`fake-passports.pdf` as "fake passports"."""
        if not self.has_file_name:
            return self.name
        return WORD_JOINT.sub(" ", FILE_ENDING.sub("", self.name)).strip()

    @property
    def content(self) -> str:
        return self.reading.content if self.reading else ""

    def as_row(self) -> dict[str, Any]:
        row = {"url": self.url, "kind": self.kind, "name": self.name}
        return row | {name: getattr(self.reading, name) for name in READ if self.reading}


READ = ("text", "codes", "sha256", "picture_hash", "problem")


def media_texts(media: Iterable[Media]) -> dict[str, str]:
    """All that is scored and searched: each content and name, with the address of its file."""
    return {text: one.url for one in media for text in (one.content, one.name_words) if text}


def contact_texts(media: Iterable[Media]) -> list[str]:
    """Without file names, in which a camera's count would pass for a phone number."""
    texts = ((one.content, "" if one.has_file_name else one.name) for one in media)
    return [text for pair in texts for text in pair if text]


def picture_hashes(media: Iterable[Media]) -> list[str]:
    return [one.reading.picture_hash for one in media if one.reading and one.reading.picture_hash]


@dataclass(slots=True, kw_only=True)
class Embed(Record):
    """One post's use of a file or a short link. Those that wait are the queue of work."""

    collection = "embeds"
    indexes = (
        ("post",),
        ("site", "key"),
        ("site", "state", "kind", "-posted_at"),
        ("sha256",),
    )

    site: str
    post: str
    author: str | None
    key: str
    url: str
    kind: Literal["image", "attachment", "link"]
    name: str = ""
    posted_at: datetime
    # Whether a finding in it alerts. Those of a site's first crawl do not.
    alert: bool
    state: Literal["waiting", "read", "failed"] = "waiting"
    # Fetches that failed in a way that may pass, and the earliest time for another.
    attempts: int = 0
    due_at: datetime
    sha256: str | None = None
    reading: Reading | None = None
