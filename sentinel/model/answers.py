"""Fingerprints of what pages say, by which a notice is known on whichever page it stands."""

from dataclasses import dataclass
from datetime import datetime

from sentinel.model.record import digest

ALIKE = 0.6


@dataclass(slots=True, frozen=True, kw_only=True)
class Answer:
    # The length of each sentence by its hash, with numbers left out.
    sentences: dict[str, int]
    # A hash of the sentences with their numbers.
    exact: str
    excerpt: str
    status: int = 200

    @property
    def key(self) -> str:
        """Equal for answers that differ only in numbers, such as a countdown or a token."""
        return digest(str(self.status), *sorted(self.sentences))

    def resembles(self, other: Answer) -> bool:
        shared = sum(size for key, size in self.sentences.items() if key in other.sentences)
        longer = max(sum(self.sentences.values()), sum(other.sentences.values()))
        return self.status == other.status and shared >= ALIKE * longer

    def stands_in(self, other: Answer) -> bool:
        """Whether the other text is this notice, or a teaser that ends with it."""
        is_whole = self.sentences.keys() <= other.sentences.keys()
        return self.resembles(other) or (is_whole and [*other.sentences][-1] in self.sentences)


@dataclass(slots=True, frozen=True, kw_only=True)
class Replacement:
    """A page whose text gave way to another: an edit, unless other pages turn into it too."""

    page: str
    # The thread or ordinary page; the pages and aliases of one thread count once.
    source: str
    at: datetime
    answer: Answer
    # False when one author could have done it, as by pasting an advert into several threads.
    is_telling: bool
