"""The scale of a bar chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

# Each has a whole number as its half, for the middle line.
ROUND_TOPS = (2, 4, 6, 10)


@dataclass(slots=True)
class BarChart:
    values: Sequence[int]
    # The value at the top of the axis.
    top: int


def bar_chart(values: Sequence[int]) -> BarChart:
    tops = (top * 10**power for power in count() for top in ROUND_TOPS)
    return BarChart(values, next(top for top in tops if top >= max(values)))
