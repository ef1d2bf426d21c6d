"""Picks the posts that are worth reading for a query, at a cost that the store's size leaves alone.

Each look-up stops at the latest `SAMPLE` posts. For a rare term that is all of them. For a common
one it shows how common, and the older posts are reached by asking for several terms at once.
"""

from collections import Counter
from functools import lru_cache

from sentinel.analysis.search.query import Reading, Term
from sentinel.analysis.search.ranking import rarity
from sentinel.model.filters import Filters
from sentinel.services.search.labels import filter_condition, in_headline
from sentinel.store.search import Condition, TextIndex

SAMPLE = 500
TERMS_AT_ONCE = 6
ENOUGH = 50
HEADLINE_BONUS = 0.3


class Candidates:
    """Remembers its look-ups, so it does not see posts that are indexed after them."""

    def __init__(self, index: TextIndex) -> None:
        self._numbers = index.numbers()
        self._lookup = lru_cache(20_000)(lambda condition: index.find(condition, SAMPLE))

    def sample(self, needle: str) -> list[int]:
        return self._find([[needle]])

    def has_language(self, language: str) -> bool:
        return bool(self._find(filter_condition(Filters(language=language))))

    def weigh(self, reading: Reading) -> None:
        for term in reading.terms:
            term.frequency = sum(
                weight * self._frequency(needle) for needle, weight in term.needles.items()
            )
            term.worth = term.weight * rarity(term.frequency, max(len(self._numbers), 1))

    def prospects(self, readings: list[Reading], filters: Filters) -> list[tuple[int, float]]:
        """Post numbers with a rough score: the best first, and the latest among equals."""
        best: dict[int, float] = {}
        for reading in readings:
            scale = reading.weight / sum(term.worth for term in reading.terms)
            for number, score in self._scores(reading, filters).items():
                best[number] = max(best.get(number, 0.0), score * scale)
        return sorted(best.items(), key=lambda item: (-item[1], -item[0]))

    def _scores(self, reading: Reading, filters: Filters) -> dict[int, float]:
        required = [
            *filter_condition(filters),
            *filter_condition(Filters(language=reading.language)),
            *([phrase] for phrase in reading.phrases),
        ]
        terms = [term for term in reading.terms if term.frequency and not term.minor]
        terms.sort(key=lambda term: term.frequency)
        if not terms or (required and not self._find(required)):
            return {}
        holders = [self._holders(term, required) for term in terms]
        common = [i for i, numbers in enumerate(holders) if len(numbers) >= SAMPLE]
        for group in {tuple(range(len(terms))), tuple(common)} if common else ():
            for size in range(min(len(group), TERMS_AT_ONCE), 1, -1):
                found = self._find([*required, *(list(terms[i].needles) for i in group[:size])])
                for i in group[:size]:
                    holders[i] = dict.fromkeys(found, 1.0) | holders[i]
                if len(found) >= ENOUGH:
                    break
        scores: Counter[int] = Counter()
        for term, numbers in zip(terms, holders, strict=True):
            for number, weight in numbers.items():
                scores[number] += weight * term.worth
        leading = terms[:TERMS_AT_ONCE]
        worth = sum(term.worth for term in leading)
        for number in self._find(
            [*required, *(list(map(in_headline, t.needles)) for t in leading)]
        ):
            scores[number] = max(scores[number], worth) + HEADLINE_BONUS * worth
        return scores

    def _holders(self, term: Term, required: Condition) -> dict[int, float]:
        """Posts that have the term, each with the weight of the best needle in it."""
        if required:
            return dict.fromkeys(self._find([*required, list(term.needles)]), 1.0)
        holders: dict[int, float] = {}
        for needle, weight in sorted(term.needles.items(), key=lambda item: item[1]):
            holders |= dict.fromkeys(self.sample(needle), weight)
        return holders

    def _frequency(self, needle: str) -> float:
        found = self.sample(needle)
        if len(found) < SAMPLE:
            return len(found)
        return SAMPLE * len(self._numbers) / max(self._numbers.stop - found[-1], SAMPLE)

    def _find(self, condition: Condition) -> list[int]:
        return self._lookup(tuple(dict.fromkeys(map(tuple, condition))))
