"""Newton's method on many duels at once, by Hessians or by conjugate gradients.

Each duel minimises (|w|^2 + penalty * b^2) / 2 + the sum over its rows of
cost * loss(label * (x @ w + b)).
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ...._runtime.chunks import chunks
from ...._runtime.types import BoolArray, FloatArray, IntArray, Matrix
from .duels import Duels
from .losses import Loss

_MAX_STEPS = 60
_MAX_TRIALS = 40


class Objective(NamedTuple):
    loss: Loss
    has_intercept: bool
    intercept_penalty: float
    tolerance: float
    """A duel is done once a step could gain no more than this share of its penalty."""


class Point(NamedTuple):
    """The duels' parameters, or a step in them."""

    weights: FloatArray
    """The l x d coefficients, or a table of dual coefficients."""
    intercepts: FloatArray
    margins: FloatArray
    """The table of each row's margin times its label."""


class Derivatives(NamedTuple):
    """Tables of the loss's first and second derivatives in each margin."""

    slopes: FloatArray
    curvatures: FloatArray


class Newton(ABC):
    """The steps and the line search. A subclass says how to find a step's direction."""

    def __init__(
        self, objective: Objective, duels: Duels, weights: FloatArray, costs: FloatArray
    ) -> None:
        """``weights`` are the rows' of X, and ``costs`` (l x 2) each side's factor."""
        self.objective, self.row_weights = objective, weights
        self._use(duels, costs)

    def _use(self, duels: Duels, costs: FloatArray) -> None:
        self.duels, self.side_costs = duels, costs
        self.costs = duels.table(costs) * self.row_weights[duels.rows, None]

    def solve(self) -> list[tuple[IntArray, Matrix, FloatArray]]:
        """Batches of the duels that converged: numbers, coefficients and intercepts."""
        solved: list[tuple[IntArray, Matrix, FloatArray]] = []
        numbers = np.arange(self.duels.n_columns)
        point = Point(self._zeros(), np.zeros(len(numbers)), np.zeros_like(self.costs))
        at = self._derivatives(point.margins)
        is_done = np.zeros(len(numbers), dtype=bool)
        for n_steps in range(1, _MAX_STEPS + 1):
            # The penalty is a bound below the objective. A floor serves where it is 0.
            negligible = (
                self.objective.tolerance * self._inner(point, point) / 2 + 1e-22
            )
            step, is_exact = self._direction(point, at, negligible)
            point, at, gain = self._search(point, step, at, negligible)
            is_lost = ~np.isfinite(gain)
            is_done = (is_done | (is_exact & (np.abs(gain) <= negligible))) & ~is_lost
            is_left = ~(is_done | is_lost) & (n_steps < _MAX_STEPS)
            # Laying out the rest anew is worth it once they are few.
            if is_left.mean() <= 0.5:
                is_done &= self._confirms(point, negligible)
                done, left = np.flatnonzero(is_done), np.flatnonzero(is_left)
                coef = self._coefficients(point.weights)
                solved.append((numbers[done], coef[done], point.intercepts[done]))
                if not left.size:
                    break
                numbers, is_done, point = (
                    numbers[left],
                    is_done[left],
                    self._keep(point, left),
                )
                at = self._derivatives(point.margins)
        return solved

    def _derivatives(self, margins: FloatArray) -> Derivatives:
        tables = Derivatives(np.empty_like(margins), np.empty_like(margins))
        # In parts that stay in the cache, since much of the time goes here.
        for part in chunks(len(margins), 6 * margins.shape[1]):
            for table, values in zip(
                tables, self.objective.loss(margins[part]), strict=True
            ):
                np.multiply(values, self.costs[part], out=table[part])
        return tables

    def _search(
        self, point: Point, step: Point, at: Derivatives, negligible: FloatArray
    ) -> tuple[Point, Derivatives, FloatArray]:
        """Go along the step until the objective is nearly flat.

        It also gives how fast the objective fell at the start, or NaN if it failed.
        """
        duels, moves = self.duels, step.margins
        penalty_slope, length = self._inner(point, step), self._inner(step, step)
        gain = -penalty_slope - duels.dots(at.slopes, moves)
        size, low, high = (
            np.ones(len(gain)),
            np.zeros(len(gain)),
            np.full(len(gain), np.inf),
        )
        margins = point.margins + moves
        for _ in range(_MAX_TRIALS):
            at = self._derivatives(margins)
            rise = penalty_slope + size * length + duels.dots(at.slopes, moves)
            is_off = (gain > negligible) & (np.abs(rise) > 0.3 * gain)
            # A step that overshoots must be mended. A few that fall short can wait.
            if not np.any(is_off & (rise > 0)) and is_off.mean() <= 0.3:
                break
            low, high = np.where(rise < 0, size, low), np.where(rise > 0, size, high)
            guess = size - rise / (length + duels.dots(at.curvatures, moves, moves))
            is_inside = (low < guess) & (guess < high) & (gain > negligible)
            size = np.where(is_inside, guess, np.where(is_off, (low + high) / 2, size))
            margins = duels.table(size[:, None])
            margins *= moves
            margins += point.margins
        else:
            gain[is_off] = np.nan
        weights = point.weights + self._spread(size) * step.weights
        return (
            Point(weights, point.intercepts + size * step.intercepts, margins),
            at,
            gain,
        )

    def _inner(self, a: Point, b: Point) -> FloatArray:
        """The inner product of two points, under which the penalty is half a square."""
        return (
            self._dot(a, b)
            + self.objective.intercept_penalty * a.intercepts * b.intercepts
        )

    def _keep(self, point: Point, columns: IntArray) -> Point:
        before = self.duels
        self._use(before.take(columns), self.side_costs[columns])
        margins = self.duels.recut(point.margins, before, columns)
        return Point(
            self._take(point.weights, before, columns),
            point.intercepts[columns],
            margins,
        )

    def _confirms(self, point: Point, negligible: FloatArray) -> BoolArray:
        """A last check of the duels that seem done, where the steps were not exact."""
        return np.ones(len(negligible), dtype=bool)

    @abstractmethod
    def _direction(
        self, point: Point, at: Derivatives, negligible: FloatArray
    ) -> tuple[Point, BoolArray]:
        """The Newton step, and for which duels it is exact enough to end on."""

    # How a subclass holds its weights.

    @abstractmethod
    def _zeros(self) -> FloatArray: ...

    @abstractmethod
    def _dot(self, a: Point, b: Point) -> FloatArray: ...

    @abstractmethod
    def _spread(self, values: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _take(
        self, weights: FloatArray, before: Duels, columns: IntArray
    ) -> FloatArray: ...

    @abstractmethod
    def _coefficients(self, weights: FloatArray) -> Matrix: ...
