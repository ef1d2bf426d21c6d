"""How alike two pages are: the Jaccard scores of their link sets and of their weighted terms."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log
from sys import intern

from sentinel.model.similar import Profile, Scores
from sentinel.text.english import DISTINCTIVE_WORDS
from sentinel.text.normalise import normalise
from sentinel.text.segment import chinese_words

# Runs of Han, of katakana, and of spaced letters. Hiragana holds Japanese grammar, not subjects.
WORD = re.compile(r"([\u3400-\u9fff]{2,})|[\u30a1-\u30fc]{2,}|[^\W\d_\u3040-\u9fff]{3,}")
READ_CHARACTERS = 100_000
KEPT_TERMS = 400

Weights = Mapping[str, float]


def count_terms(text: str) -> dict[str, int]:
    """A text's commonest words, and the pairs of words that it repeats."""
    words = []
    for match in WORD.finditer(normalise(text[:READ_CHARACTERS])):
        words += chinese_words(match[0]) if match[1] else [match[0]]
    words = [word for word in words if len(word) > 1 and word not in DISTINCTIVE_WORDS]
    terms = Counter(words)
    pairs = Counter(pairwise(words))
    terms.update({" ".join(pair): count for pair, count in pairs.items() if count > 1})
    return {intern(term): count for term, count in terms.most_common(KEPT_TERMS)}


def link_score(left: frozenset[str], right: frozenset[str]) -> float:
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared) if shared else 0.0


def term_score(left: Weights, right: Weights) -> float:
    product = sum(left[term] * right[term] for term in left.keys() & right.keys())
    squares = sum(weight * weight for side in (left, right) for weight in side.values())
    return product / (squares - product) if product else 0.0


class Likeness:
    """Scores pages against the inputs, with terms weighted by all the pages seen so far."""

    def __init__(self, inputs: Sequence[Profile]) -> None:
        self._inputs = inputs
        self._pages = 0
        self._holders: Counter[str] = Counter()
        for page in inputs:
            self.see(page)
        self.reweigh()

    def see(self, page: Profile) -> None:
        self._pages += 1
        self._holders.update(page.terms.keys())

    def reweigh(self) -> None:
        """Bring the inputs' weights up to date with the pages seen."""
        self._weights = [self._weigh(page) for page in self._inputs]

    def score(self, page: Profile) -> Scores:
        weights = self._weigh(page)
        links = sum(link_score(page.links, other.links) for other in self._inputs)
        terms = sum(term_score(weights, other) for other in self._weights)
        return Scores(links / len(self._inputs), terms / len(self._inputs))

    def affinity(self, anchor: str) -> float:
        """The share of a link's words that the inputs use."""
        terms = count_terms(anchor)
        used = sum(any(term in weights for weights in self._weights) for term in terms)
        return used / len(terms) if used else 0.0

    def _weigh(self, page: Profile) -> Weights:
        # One more page than was seen, or two pages' shared terms would all weigh nothing.
        pages = self._pages + 1
        return {
            term: count * log(pages / self._holders[term] * (term.count(" ") + 1))
            for term, count in page.terms.items()
        }
