"""Findings: the posts that a person should look at, and why."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record, digest

FindingKind = Literal["topic", "copy", "watchlist"]
Verdict = Literal["confirmed", "rejected"]
# Without a verdict, a finding is open or, if the semantic filter rejected it, filtered.
State = Literal["open", "filtered", "confirmed", "rejected"]
Part = Literal["text", "title", "signature", "hidden_text", "quotes", "media", "links"]

# The `revision` of a finding whose text turned out to be no edit of its post, but a wall's.
UNDONE = 0
# A watchlist's findings score at least this for an offer or a look-alike, and less for talk.
HIGH_RISK = 0.7


@dataclass(slots=True)
class TermHit:
    """A topic's term as listed, and where the original text has it."""

    term: str
    start: int
    end: int
    weight: float


@dataclass(slots=True, kw_only=True)
class Fact:
    """A number in a post, and the thing that it describes."""

    kind: Literal["price", "quantity", "rate", "age"]
    head: str | None
    value: float
    currency: str | None = None
    unit: str | None = None
    start: int
    end: int


@dataclass(slots=True)
class Passage:
    """A span of a protected work, and the span of a text that repeats it."""

    seed_start: int
    seed_end: int
    start: int
    end: int


@dataclass(slots=True, kw_only=True)
class Finding(Record):
    """A post that passes a topic, copies a protected work, or names what a watchlist has."""

    collection = "findings"
    indexes = (
        ("post",),
        ("key",),
        ("site", "found_at"),
        ("site", "posted_at", "flagged"),
        # The review queue and a campaign within it: whole, for a site, and for a topic.
        ("verdict", "-score", "campaign", "flagged"),
        ("verdict", "site", "-score", "campaign", "flagged"),
        ("verdict", "topic", "-score", "campaign", "flagged", "site"),
        ("campaign", "verdict", "-score", "flagged", "site"),
        ("campaign", "verdict", "site", "-score", "flagged"),
        ("campaign", "verdict", "topic", "-score", "flagged", "site"),
        # The queue's other orders.
        ("verdict", "-found_at", "campaign", "flagged"),
        ("verdict", "-posted_at", "campaign", "flagged"),
        ("verdict", "language", "-score", "campaign", "flagged"),
        ("verdict", "author", "-score", "campaign", "flagged"),
        ("offer", "reviewed_at"),
        ("decision",),
        ("campaign", "note"),
        ("part", "campaign"),
        ("campaign", "-posted_at", "post"),
        # What was found in a period.
        ("found_at", "flagged", "verdict", "topic", "site", "campaign"),
    )

    site: str
    post: str
    url: str | None
    kind: FindingKind = "topic"
    # The name of the topic, the copied work or the watchlist.
    topic: str
    # From 0 to 1, comparable across topics.
    score: float
    # False when the semantic filter rejected the post; it stays reviewable.
    flagged: bool = True
    reason: str = ""
    excerpt: str = ""
    # The field of the post that matched.
    part: Part = "text"
    # With the part "media", the address of the image or attachment.
    file: str | None = None
    terms: list[TermHit] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    found_at: datetime
    # The rest is filled in when the finding is recorded or reviewed.
    # The ID that people type.
    key: str = ""
    # The revision of the post that matched, and the lease under which it was read.
    revision: int = 1
    fence: int = 0
    # When the post was written or, if it does not say, first seen.
    posted_at: datetime | None = None
    campaign: str | None = None
    # The response that shows its text.
    evidence: str | None = None
    verdict: Verdict | None = None
    note: str | None = None
    reviewed_at: datetime | None = None
    reviewed_by: str | None = None
    # The decision in the history that gave the verdict, and whether it was carried over to here.
    decision: str | None = None
    carried: bool = False
    # The post's, for the queue's filters; the author casefolded. Empty if unknown.
    language: str = ""
    author: str = ""
    # A hash of the words and contacts, by which a verdict reaches later copies.
    offer: str | None = None
    # The perceptual hashes of the post's pictures, which tie campaigns as contacts do.
    pictures: list[str] = field(default_factory=list)
    # Findings of format 1 lack these two until their post is scored again.
    # All that the post has given with this offer, as in `qq:12345678`.
    contacts: list[str] | None = None
    # What `part` said, and what the offsets refer to. Of quotes, the lines that repeat no post.
    text: str | None = None

    @property
    def state(self) -> State:
        return self.verdict or ("open" if self.flagged else "filtered")

    @property
    def is_offer(self) -> bool:
        """Whether the contacts that go with it are those of someone who is at fault."""
        return self.flagged and (self.kind != "watchlist" or self.score >= HIGH_RISK)


def finding_id(post: str, kind: str, topic: str) -> str:
    """Of a post's first finding for a topic; those for later offers add a suffix."""
    return f"{post}|{kind}:{topic}"


def short_id(letter: Literal["f", "c"], source: str) -> str:
    """A finding's key or a campaign's ID, as in `f-3a9c01d27e`."""
    return f"{letter}-{digest(source)[:10]}"
