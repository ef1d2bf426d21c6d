"""The responses that findings came from."""

from dataclasses import dataclass
from datetime import datetime

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Evidence(Record):
    """A response, stored once however many findings it holds."""

    collection = "evidence"

    site: str
    url: str
    status: int
    headers: list[tuple[str, str]]
    fetched_at: datetime
    # Of the body before compression.
    sha256: str
    compressed_body: bytes


@dataclass(slots=True, kw_only=True)
class Exhibit(Record):
    """The response in which one revision of a post was found."""

    collection = "exhibits"
    indexes = (("post",), ("evidence",))

    post: str
    revision: int
    evidence: str
