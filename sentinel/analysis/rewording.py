"""Whether an edit has left an offer as it was. Spelling, numbers and order do not count."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sentinel.text.searchable import is_run, pieces

# All of a text this short bears on its offer; of a longer one, the paragraphs with a match.
SHORT_TEXT = 600
# The shares of words that an edit may change and still be slight.
OF_THE_OFFER = 0.5
OF_ITS_CONTEXT = 0.3

PARAGRAPH = re.compile(r".+")
SENTENCE = re.compile(r".+?(?:[.!?]+(?=\s)|[。！？]+|$)")
DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    has_match: bool
    is_context: bool


class Wording:
    """A text and the spans that matched in it. Without spans, all of it did."""

    def __init__(self, text: str, spans: Iterable[tuple[int, int]]) -> None:
        marks = bytearray(len(text))
        for start, end in list(spans) or [(0, len(text))]:
            marks[start:end] = b"\1" * (end - start)
        self.sentences: list[Sentence] = []
        for paragraph in PARAGRAPH.finditer(text):
            is_context = len(text) <= SHORT_TEXT or marks.find(1, *paragraph.span()) >= 0
            self.sentences += (
                Sentence(found[0].strip(), marks.find(1, *found.span()) >= 0, is_context)
                for found in SENTENCE.finditer(text, *paragraph.span())
            )


class Edit:
    def __init__(self, before: Wording, after: Wording) -> None:
        self._removed = _missing_words(before, after)
        self._added = _missing_words(after, before)

    @property
    def withdraws_offer(self) -> bool:
        return _share([one for one in self._removed if one.sentence.has_match]) > OF_THE_OFFER

    @property
    def is_slight(self) -> bool:
        """Whether whoever judged the text before it would have nothing new to judge."""
        new_offer = any(
            _share([one]) > OF_THE_OFFER for one in self._added if one.sentence.has_match
        )
        return not new_offer and max(_share(self._removed), _share(self._added)) <= OF_ITS_CONTEXT


@dataclass(frozen=True, slots=True)
class SentenceTally:
    sentence: Sentence
    words: int
    missing: int


def _missing_words(wording: Wording, other: Wording) -> list[SentenceTally]:
    """For each sentence of the context, its words that stand by neither neighbour in `other`."""
    own, others = ({one.text for one in side.sentences} for side in (wording, other))
    changed = (one.text for one in other.sentences if one.text not in own)
    pairs = set(pairwise(_words(" ".join(changed))))
    tallies = []
    for sentence in wording.sentences:
        if sentence.is_context:
            words = _words(sentence.text)
            kept = {
                place + step
                for place, pair in enumerate(pairwise(words))
                if pair in pairs
                for step in (0, 1)
            }
            missing = 0 if sentence.text in others else len(words) - len(kept)
            tallies.append(SentenceTally(sentence, len(words), missing))
    return tallies


def _words(text: str) -> list[str]:
    stems = pieces(DIGITS.sub("", text))
    return [word for stem in stems for word in (stem if is_run(stem) else [stem])]


def _share(tallies: Sequence[SentenceTally]) -> float:
    return sum(one.missing for one in tallies) / max(sum(one.words for one in tallies), 1)
