"""Counting through auto-increment thread IDs, outward from each thread that is found."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from heapq import heappop, heappush

# Missing IDs in a row after which counting goes on only downward, in growing strides.
REACH = 50
STRIDE_GROWTH = 1.25
# The IDs that may be tried: at first, and for each thread that is listed, or only counted.
FREE_TRIES = 150
TRIES_PER_LISTED = 0.2
TRIES_PER_UNLISTED = 25


class IdScan:
    """Gives the IDs nearest to a thread first, so narrow gaps are done before wide ones."""

    def __init__(self) -> None:
        self.allowance: float = FREE_TRIES
        self._found: list[int] = []
        self._given: set[int] = set()
        # Each walk's distance, its thread (negated, so that the newest goes first) and direction.
        self._walks: list[tuple[int, int, int]] = []

    def note_thread(self, number: int, *, listed: bool) -> None:
        if not self._is_found(number):
            insort(self._found, number)
            self.allowance += TRIES_PER_LISTED if listed else TRIES_PER_UNLISTED
            for direction in (-1, 1):
                heappush(self._walks, (1, -number, direction))

    def untried(self) -> Iterator[int]:
        """The IDs below the highest thread, each once. Take the requests from `allowance`."""
        while self._walks:
            distance, negated, direction = heappop(self._walks)
            number = direction * distance - negated
            if not self._is_in_gap(-negated, number):
                continue
            if distance < REACH:
                heappush(self._walks, (distance + 1, negated, direction))
            elif direction < 0:
                heappush(self._walks, (int(distance * STRIDE_GROWTH), negated, direction))
            if number not in self._given:
                self._given.add(number)
                yield number

    def _is_found(self, number: int) -> bool:
        place = bisect_left(self._found, number)
        return self._found[place : place + 1] == [number]

    def _is_in_gap(self, thread: int, number: int) -> bool:
        """Whether the number lies between this thread and its neighbour, or zero."""
        place = bisect_left(self._found, thread)
        below = self._found[place - 1] if place else 0
        above = self._found[min(place + 1, len(self._found) - 1)]
        return below < number < above
