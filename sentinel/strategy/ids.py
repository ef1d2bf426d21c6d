"""Counting through auto-increment thread IDs, outward from each thread that is found."""

from bisect import bisect_left
from collections.abc import Iterator

# Missing IDs in a row after which counting stops, and only `soundings` goes on.
REACH = 50
# Once this many IDs are tried for each thread found, only near neighbours are.
SPARSE_TRIES = 10
SPARSE_REACH = 2
FREE_TRIES = 1000
SOUNDING_GROWTH = 1.25


class IdScan:
    def __init__(self) -> None:
        # The IDs handed out so far: sorted, disjoint and inclusive.
        self._ranges: list[tuple[int, int]] = []
        self._tried = 0
        self.found = 0

    def around(self, found: int, highest: int) -> list[int]:
        """Note a thread, and give the IDs near it, up to the highest thread, yet to be tried."""
        self.found += 1
        reach = REACH if self._tried < FREE_TRIES + SPARSE_TRIES * self.found else SPARSE_REACH
        lacking = self._cover(max(1, found - reach), min(highest, found + reach))
        self._tried += len(lacking)
        return lacking

    def soundings(self) -> Iterator[int]:
        """IDs ever further below each counted range, to find the threads beyond a long gap."""
        floor = 0
        for low, high in self._ranges:
            distance = 1.0
            while (probe := low - int(distance)) > floor:
                yield probe
                distance = max(distance + 3, distance * SOUNDING_GROWTH)
            floor = high

    def _cover(self, low: int, high: int) -> list[int]:
        """Add low..high to the ranges, and give the numbers that they lacked."""
        ranges = self._ranges
        first = last = bisect_left(ranges, low - 1, key=lambda span: span[1])
        lacking: list[int] = []
        start = low
        while last < len(ranges) and ranges[last][0] <= high + 1:
            lacking += range(start, ranges[last][0])
            start = max(start, ranges[last][1] + 1)
            low = min(low, ranges[last][0])
            last += 1
        lacking += range(start, high + 1)
        ranges[first:last] = [(low, max(high, start - 1))]
        return lacking
