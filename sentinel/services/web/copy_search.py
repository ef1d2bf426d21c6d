"""The search of the web for one work: which query to send next, within its budget."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace

from sentinel.analysis.reuse.phrases import default_budget, phrase_queries
from sentinel.errors import InputError
from sentinel.model.record import utc_now
from sentinel.model.works import Work
from sentinel.services.web.engines import MOST_PAGES, EngineResults, SearchError
from sentinel.store import Store
from sentinel.text.language import detect_language

# The share of a page of results that must be copies for the next page to be worth a query.
STILL_SIMILAR = 0.3


@dataclass(frozen=True, slots=True)
class Query:
    phrase: str
    page: int = 0


class WorkSearch:
    def __init__(self, store: Store, name: str, budget: int | None) -> None:
        work = store.get(Work, name)
        if work is None:
            raise InputError(f"The work {name} was removed during the search")
        self.name = name
        self.language = detect_language(work.text)
        self.budget = budget or default_budget(work.text, self.language)
        self.sent = 0
        self.copies: set[str] = set()
        # Why some queries came back empty, when it was not for want of results.
        self.failures: set[str] = set()
        self._queue = deque(map(Query, phrase_queries(work.text, self.language, self.budget)))

    def next_query(self) -> Query | None:
        if not self._queue or self.sent >= self.budget:
            return None
        self.sent += 1
        return self._queue.popleft()

    def note(self, query: Query, results: EngineResults, copies: Collection[str]) -> None:
        """`copies` are the results that proved to copy the work."""
        if not results.urls:
            self.failures.update(results.failures)
        similar = copies and len(copies) >= STILL_SIMILAR * len(results.urls)
        if similar and results.more and query.page + 1 < MOST_PAGES:
            following = replace(query, page=query.page + 1)
            # After a page of nothing but known copies, the other phrases promise more.
            if self.copies.issuperset(copies):
                self._queue.append(following)
            else:
                self._queue.appendleft(following)
        self.copies.update(copies)


def finish_search(store: Store, search: WorkSearch) -> None:
    if not search.failures:
        store.update(Work, {"id": search.name}, {"searched_at": utc_now()})
    elif not search.copies:
        raise SearchError(
            f"The search for {search.name} shows nothing, since engines failed: "
            + "; ".join(sorted(search.failures))
        )
