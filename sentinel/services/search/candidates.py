"""Picks the posts that are worth reading for a query, without reading every match.

Each look-up stops at the latest `SAMPLE` posts. For a rare term that is all of them. For a common
one it shows how common, and the older posts are reached by asking for several terms at once.
"""

from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from sentinel.analysis.search.query import QueryVersion, Term
from sentinel.analysis.search.ranking import rarity
from sentinel.model.filters import Filters
from sentinel.services.search.labels import filter_condition, in_headline
from sentinel.store.search import Condition, TextIndex
from sentinel.text.searchable import needle, needle_terms

SAMPLE = 500
TERMS_AT_ONCE = 6
ENOUGH = 50
HEADLINE_BONUS = 0.3

# The posts known to have a term, each with the weight of its best needle.
Holders = dict[int, float]


class Candidates:
    """Sees the posts up to the number `newest`: by default, those that are indexed by now."""

    def __init__(self, index: TextIndex, newest: int | None = None) -> None:
        numbers = index.numbers()
        self.newest = min(newest or numbers.stop, numbers.stop - 1)
        self._numbers = range(numbers.start, self.newest + 1)
        self._index = index
        self._lookup = lru_cache(20_000)(lambda wanted: index.find(wanted, SAMPLE, self.newest))

    def sample(self, wanted: str) -> list[int]:
        return self._find([[wanted]])

    def has_language(self, language: str) -> bool:
        return bool(self._find(filter_condition(Filters(language=language))))

    def weigh(self, reading: QueryVersion) -> None:
        for term in reading.terms:
            term.frequency = sum(
                weight * self._frequency(self._cheapest(wanted, reading))
                for wanted, weight in term.needles.items()
            )
            term.worth = term.weight * rarity(term.frequency, max(len(self._numbers), 1))

    def prospects(self, readings: list[QueryVersion], filters: Filters) -> list[tuple[int, float]]:
        """Post numbers with a rough score: the best first, and the latest among equals."""
        best: dict[int, float] = {}
        for reading in readings:
            scale = reading.weight / sum(term.worth for term in reading.terms)
            for number, score in self._scores(reading, filters).items():
                best[number] = max(best.get(number, 0.0), score * scale)
        return sorted(best.items(), key=lambda item: (-item[1], -item[0]))

    def matching(
        self, readings: list[QueryVersion], filters: Filters, highest: int, limit: int
    ) -> list[int]:
        """The highest numbers of all posts that may be hits; without readings, for the filters."""
        # The first moment that is left out must not bring its whole day in.
        filters = replace(filters, until=filters.until and filters.until - timedelta.resolution)
        conditions = [
            [*_required(reading, filters), wanted]
            for reading in readings
            if (wanted := [one for term in reading.terms if not term.minor for one in term.needles])
        ]
        found: set[int] = set()
        for condition in conditions if readings else [filter_condition(filters)]:
            found.update(self._index.find(condition, limit, min(highest, self.newest)))
        return sorted(found, reverse=True)[:limit]

    def _scores(self, reading: QueryVersion, filters: Filters) -> dict[int, float]:
        required = _required(reading, filters)
        terms = _leading(reading)
        if not terms or (required and not self._find(required)):
            return {}
        if reading.phrases and len(few := self._find(required)) < SAMPLE:
            # All are hits, and the phrase may be costly to look up again.
            rough = _totals(terms, [self._holders(term, []) for term in terms])
            return {number: terms[0].worth + rough.get(number, 0.0) for number in few}
        holders = [self._holders(term, required) for term in terms]
        self._add_older(terms, holders, required)
        scores = _totals(terms, holders)
        rarest = terms[:TERMS_AT_ONCE]
        worth = sum(term.worth for term in rarest)
        for number in self._find([*required, *(list(map(in_headline, t.needles)) for t in rarest)]):
            scores[number] = max(scores.get(number, 0.0), worth) + HEADLINE_BONUS * worth
        return scores

    def _add_older(self, terms: list[Term], holders: list[Holders], required: Condition) -> None:
        """Ask for several terms at once, leaving out the commonest until enough posts answer."""
        common = tuple(i for i, numbers in enumerate(holders) if len(numbers) >= SAMPLE)
        for group in {tuple(range(len(terms))), common} if common else ():
            for size in range(min(len(group), TERMS_AT_ONCE), 1, -1):
                found = self._find([*required, *(list(terms[i].needles) for i in group[:size])])
                for i in group[:size]:
                    holders[i] = dict.fromkeys(found, 1.0) | holders[i]
                if len(found) >= ENOUGH:
                    break

    def _holders(self, term: Term, required: Condition) -> Holders:
        if required:
            return dict.fromkeys(self._find([*required, list(term.needles)]), 1.0)
        holders: Holders = {}
        for wanted, weight in sorted(term.needles.items(), key=lambda item: item[1]):
            holders |= dict.fromkeys(self.sample(wanted), weight)
        return holders

    def _cheapest(self, wanted: str, reading: QueryVersion) -> str:
        """For a phrase, its rarest word: counting a phrase of common words takes long."""
        if wanted not in reading.phrases:
            return wanted
        return min((needle([term]) for term in needle_terms(wanted)), key=self._frequency)

    def _frequency(self, wanted: str) -> float:
        found = self.sample(wanted)
        if len(found) < SAMPLE:
            return len(found)
        return SAMPLE * len(self._numbers) / max(self._numbers.stop - found[-1], SAMPLE)

    def _find(self, condition: Condition) -> list[int]:
        return self._lookup(tuple(dict.fromkeys(map(tuple, condition))))


def _required(reading: QueryVersion, filters: Filters) -> list[list[str]]:
    return [
        *filter_condition(filters),
        *filter_condition(Filters(language=reading.language)),
        *([phrase] for phrase in reading.phrases),
        *(list(term.needles) for group in reading.groups for term in group),
    ]


def _leading(reading: QueryVersion) -> list[Term]:
    """The terms to look posts up by, the rarest first: all rare ones and a few common ones."""
    terms = [term for term in reading.terms if term.frequency and not term.minor]
    terms.sort(key=lambda term: term.frequency)
    return terms[: sum(term.frequency < SAMPLE for term in terms) + TERMS_AT_ONCE]


def _totals(terms: list[Term], holders: list[Holders]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for term, numbers in zip(terms, holders, strict=True):
        for number, weight in numbers.items():
            scores[number] = scores.get(number, 0.0) + weight * term.worth
    return scores
