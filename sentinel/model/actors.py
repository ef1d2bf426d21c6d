"""What is known of each account, contact and campaign, summed up from their posts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sentinel.model.record import Record

ActorKind = Literal["account", "contact", "campaign"]


@dataclass(slots=True, kw_only=True)
class Stale(Record):
    """A summary that must be made again. Its `id` is the actor's kind and key."""

    collection = "stale"

    # Changes each time that it is marked, so that a mark made meanwhile is not cleared.
    token: str


@dataclass(slots=True, kw_only=True)
class Bookmark(Record):
    """How far a long task has come."""

    collection = "bookmarks"

    after: str = ""
    # When it began.
    at: datetime | None = None
    done: bool = False


@dataclass(slots=True, kw_only=True)
class Bond:
    """Something that several posts of a campaign have in common."""

    kind: Literal["account", "contact", "text", "picture", "analyst"]
    value: str
    posts: int
    # The IDs of a few of them.
    examples: list[str]
    # Strangers use it too, so it is no evidence.
    shared: bool = False


@dataclass(slots=True)
class Tally:
    name: str
    posts: int


@dataclass(slots=True, kw_only=True)
class Actor(Record):
    """Each list of tallies holds the most frequent names only."""

    # What to call it.
    name: str
    posts: int = 0
    # The posts that a topic, a work or a watchlist has flagged.
    flagged: int = 0
    # By when the posts were written.
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    # When Sentinel first read one of them.
    found_at: datetime | None = None
    # How many of its latest posts the tallies cover.
    sampled: int = 0
    sites: list[Tally] = field(default_factory=list)
    accounts: list[Tally] = field(default_factory=list)
    contacts: list[Tally] = field(default_factory=list)
    campaigns: list[Tally] = field(default_factory=list)
    topics: list[Tally] = field(default_factory=list)
    # By the address of one file for each picture.
    pictures: list[Tally] = field(default_factory=list)
    addresses: list[Tally] = field(default_factory=list)
    # By the date of each week's Monday.
    timeline: list[Tally] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Author(Actor):
    """An account that has a finding or gives a contact. Its `id` is `site|name`."""

    collection = "authors"
    indexes = (("-flagged", "-posts"),)


@dataclass(slots=True, kw_only=True)
class Indicator(Actor):
    """A contact. Its `id` is its identity."""

    collection = "contacts"
    indexes = (("-flagged", "-posts"), ("found_at", "flagged"))

    # It is a helpline, or strangers use it for some other reason.
    shared: bool = False


@dataclass(slots=True, kw_only=True)
class Campaign(Actor):
    collection = "campaigns"
    indexes = (("-flagged", "-posts"),)

    bonds: list[Bond] = field(default_factory=list)


ACTORS: dict[ActorKind, type[Actor]] = {
    "account": Author,
    "contact": Indicator,
    "campaign": Campaign,
}
