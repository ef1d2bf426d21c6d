"""Search for a person who turns pages: with a count, and on to the last and oldest match.

The ranked hits come first. The other matches follow them, the latest to be stored first.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from sentinel.analysis.search.query import QueryVersion
from sentinel.analysis.search.ranking import QueryMatch, best_match
from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.search import Results
from sentinel.services.search.searcher import Ranked, Searcher

# Ranking 500 would take a second in a large store, for each later page.
MOST_RANKED = 100
MOST_COUNTED = 10_000
STRIDE = 100
# A page ends here, however few of the posts that it has read were hits.
MOST_READ = 1000
USUAL_LENGTH = 300.0
# How many ranked hits to skip, or the number of the post to go on from.
POSITION = re.compile(r"(?P<rank>\d{0,9})|n(?P<number>\d{1,18})")


@dataclass(slots=True, kw_only=True)
class ResultPage:
    results: Results
    # Of posts, with the near copies that are folded into one hit.
    count: int
    precision: Literal["exact", "at most", "more than"]
    next: str | None = None


class PagingSearcher(Searcher):
    def page(
        self,
        query: str,
        filters: Filters,
        *,
        position: str = "",
        limit: int = 10,
        reader: str | None = None,
        latest_first: bool = False,
    ) -> ResultPage:
        """Without a query, all posts that pass the filters are hits."""
        if not (place := POSITION.fullmatch(position)):
            raise InputError("This position is not from this search. Start from its top.")
        results, readings, ranked = self._start(query, filters, reader)
        if query and not readings:
            return ResultPage(results=results, count=0, precision="exact")
        page = self._counted(results, readings, filters)
        ranked = islice(ranked, MOST_RANKED)
        found: list[Ranked] = []
        if latest_first or not query:
            given: frozenset[str] = frozenset()
        elif place["number"]:
            given = _post_ids(ranked)
        else:
            skip = int(place["rank"] or 0)
            best = list(islice(ranked, skip + limit + 1))
            found, given = best[skip : skip + limit], _post_ids(best)
            page.next = str(skip + limit) if best[skip + limit :] else None
        if not page.next:
            highest = int(place["number"] or self.newest)
            rest, page.next = self._latest(readings, filters, highest, limit - len(found), given)
            found += rest
        results.hits = self._hits(found, query, reader)
        return page

    def _counted(
        self, results: Results, readings: list[QueryVersion], filters: Filters
    ) -> ResultPage:
        count = len(self._candidates.matching(readings, filters, self.newest, MOST_COUNTED + 1))
        if count > MOST_COUNTED:
            return ResultPage(results=results, count=MOST_COUNTED, precision="more than")
        # The index knows neither which words stand together, nor the time of day.
        is_rough = any(reading.groups for reading in readings) or any(
            moment and (moment.hour or moment.minute) for moment in (filters.since, filters.until)
        )
        return ResultPage(
            results=results, count=count, precision="at most" if is_rough else "exact"
        )

    def _latest(
        self,
        readings: list[QueryVersion],
        filters: Filters,
        highest: int,
        limit: int,
        given: Collection[str],
    ) -> tuple[list[Ranked], str | None]:
        found: list[Ranked] = []
        read = 0
        while numbers := self._candidates.matching(readings, filters, highest, STRIDE):
            if read >= MOST_READ:
                return found, f"n{highest}"
            unseen = {key: n for n, key in self._index.posts(numbers).items() if key not in given}
            for candidate in self._load(sorted(unseen.values(), reverse=True), filters):
                if len(found) == limit:
                    return found, f"n{unseen[candidate.post.id]}"
                if not readings:
                    found.append((candidate, QueryMatch(0.0, QueryVersion([]), None), []))
                elif match := best_match(candidate.searched, readings, USUAL_LENGTH):
                    found.append((candidate, match, []))
            highest, read = numbers[-1] - 1, read + len(unseen)
        return found, None


def _post_ids(ranked: Iterable[Ranked]) -> frozenset[str]:
    return frozenset(key for one, _, duplicates in ranked for key in (one.post.id, *duplicates))
