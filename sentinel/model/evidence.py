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
    # Whether a browser made the body. Format 1 does not say.
    rendered: bool | None = None


@dataclass(slots=True, kw_only=True)
class Exhibit(Record):
    """The response in which one state of a post was found. It outlives the findings."""

    collection = "exhibits"
    indexes = (("post",), ("evidence",))

    post: str
    revision: int
    evidence: str
