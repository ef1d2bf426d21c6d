"""What a text index does. Ranking, filters and translation are written once, above it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass

# Needles (see text.searchable): a post must have one from each of the inner sequences.
Condition = Sequence[Sequence[str]]
ANY_NUMBER = 2**63 - 1


@dataclass(slots=True)
class IndexEntry:
    post: str
    folded: str
    # Further words to find the post by, which no text can contain.
    labels: list[str]


class TextIndex(ABC):
    """Finds posts by needles. Posts are numbered in the order in which they first arrive."""

    @abstractmethod
    def put(self, entries: Sequence[IndexEntry]) -> None:
        """Add or replace entries; a post keeps its number."""

    @abstractmethod
    def remove(self, posts: Collection[str]) -> None: ...

    @abstractmethod
    def find(self, condition: Condition, limit: int, highest: int = ANY_NUMBER) -> list[int]:
        """The highest numbers up to `highest` that meet a condition, in descending order."""

    @abstractmethod
    def posts(self, numbers: Collection[int]) -> dict[int, str]:
        """The IDs of the posts with these numbers."""

    @abstractmethod
    def numbers(self) -> range:
        """From the lowest number in use to the highest."""
