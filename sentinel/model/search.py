"""What a search returns, and what dictionaries hold."""

from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal

from msgspec import Struct

from sentinel.model.posts import Post


class Sense(Struct, frozen=True, array_like=True, gc=False):
    """One translation of a word. A dictionary has a million, so the collector skips them."""

    word: str
    # What finds it in folded text.
    needle: str
    # From 0 to 1: how central it is to the word's meaning.
    weight: float

    def scaled(self, factor: float) -> Sense:
        return Sense(self.word, self.needle, self.weight * factor)


@dataclass(slots=True)
class Translation:
    """The senses of one word of a query that were searched for in another language."""

    language: str
    word: str
    senses: list[str]


@dataclass(slots=True)
class Snippet:
    """Plain text, and the offsets in it of what matched."""

    text: str
    highlights: list[tuple[int, int]]

    def parts(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it matched."""
        cuts = [0, *chain.from_iterable(self.highlights), len(self.text)]
        return [(self.text[a:b], i % 2 == 1) for i, (a, b) in enumerate(pairwise(cuts)) if a < b]


@dataclass(slots=True, kw_only=True)
class Hit:
    post: Post
    # From 0 to 1: how fully the post matches the query.
    score: float
    snippet: Snippet
    # The title, word by word, in the reader's language.
    gloss: str | None
    # The ISO 3166 code that the domain ends in.
    country: str | None
    kind: Literal["content", "hub"]
    # The IDs of the near-duplicates that were folded into this hit.
    duplicates: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        """An imported row's own ID, or else the post's."""
        is_imported = self.post.page is None
        return (is_imported and self.post.source_id) or self.post.id


@dataclass(slots=True, kw_only=True)
class Results:
    query: str
    hits: list[Hit]
    translations: list[Translation]
    # Why the search may have missed something, such as a missing dictionary.
    notes: list[str]
