"""A linear support vector machine for sparse rows, solved by Newton's method.

Unlike those of libraries, it takes an offset for each row: what a topic's own terms give it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

NEWTON_STEPS = 30
GRADIENT_STEPS = 30
TOLERANCE = 1e-3


@dataclass(slots=True)
class SparseRows:
    """A matrix whose cell is its row's scale times its column's, where it is not 0."""

    # The columns of the cells that are set, row after row, and how many each row has.
    columns: NDArray[np.intp]
    sizes: NDArray[np.intp]
    row_scales: Vector
    column_scales: Vector

    def rows(self, wanted: NDArray[np.bool_]) -> Self:
        columns = self.columns[np.repeat(wanted, self.sizes)]
        return type(self)(columns, self.sizes[wanted], self.row_scales[wanted], self.column_scales)

    def only_columns(self, wanted: NDArray[np.bool_]) -> Self:
        kept = wanted[self.columns]
        sizes = np.add.reduceat(kept, self.sizes.cumsum() - self.sizes, dtype=np.intp)
        columns = (wanted.cumsum() - 1)[self.columns[kept]]
        return type(self)(columns, sizes, self.row_scales, self.column_scales[wanted])

    def times(self, weights: Vector) -> Vector:
        totals = np.concatenate([[0], (weights * self.column_scales)[self.columns].cumsum()])
        sums: Vector = np.diff(totals[self.sizes.cumsum()], prepend=0)
        return sums * self.row_scales

    def transposed_times(self, values: Vector) -> Vector:
        cells = np.repeat(values * self.row_scales, self.sizes)
        return np.bincount(self.columns, cells, len(self.column_scales)) * self.column_scales


def fit(
    rows: SparseRows, signs: Vector, offsets: Vector, costs: Vector, *, intercept: bool
) -> tuple[Vector, float]:
    """The w and b that minimise |w|² + b² + Σ cost · max(0, 1 - sign · (offset + row · w + b))².

    Without an intercept, b is 0.
    """

    def shortfalls(weights: Vector) -> Vector:
        return np.maximum(0, 1 - signs * (offsets + _predict(rows, weights)))

    def loss(weights: Vector) -> float:
        return float(weights @ weights + costs @ shortfalls(weights) ** 2)

    weights = np.zeros(len(rows.column_scales) + 1)
    current = loss(weights)
    for _ in range(NEWTON_STEPS):
        short = shortfalls(weights)
        active = short > 0
        errors = (signs * short)[active]
        step = _newton_step(rows.rows(active), costs[active], errors, weights, intercept)
        while (lower := loss(weights + step)) > current and step.any():
            step /= 2
        weights += step
        if current - lower <= TOLERANCE * current:
            break
        current = lower
    return weights[:-1], float(weights[-1])


def _predict(rows: SparseRows, weights: Vector) -> Vector:
    return rows.times(weights[:-1]) + float(weights[-1])


def _newton_step(
    rows: SparseRows, costs: Vector, errors: Vector, weights: Vector, intercept: bool
) -> Vector:
    def pull(values: Vector) -> Vector:
        return np.append(rows.transposed_times(costs * values), costs @ values * intercept)

    return _conjugate_gradient(
        lambda vector: vector + pull(_predict(rows, vector)), pull(errors) - weights
    )


def _conjugate_gradient(multiply: Callable[[Vector], Vector], target: Vector) -> Vector:
    solution, residual, direction = np.zeros_like(target), target, target
    size = start = float(target @ target)
    for _ in range(GRADIENT_STEPS):
        if size <= 0.01 * start:
            break
        product = multiply(direction)
        distance = size / float(direction @ product)
        solution = solution + distance * direction
        residual = residual - distance * product
        size, previous = float(residual @ residual), size
        direction = residual + size / previous * direction
    return solution
