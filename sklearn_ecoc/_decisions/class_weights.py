"""Learn class weights, one class at a time (after Lachiche and Flach 2003).

Everything here is in log space: the rule is argmax(scores + offsets).
"""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from itertools import cycle, islice
from typing import TypeAlias

import numpy as np

from .._runtime.chunks import chunks
from .._runtime.types import FloatArray, IntArray
from ..decoding._scale import typical_size
from .swept_metrics import SweptMetric
from .thresholds import (
    Intervals,
    find_intervals,
    first_best,
    grid_values,
    nearest_best,
    swept_values,
)

#: The value of each row's predicted class. More is better.
Metric: TypeAlias = Callable[[IntArray], float]
#: From each row's best other class, a class and its intervals to the value of each.
IntervalValues: TypeAlias = Callable[[IntArray, int, Intervals], FloatArray]

# A climb makes at least this many sweeps if they help, however few its rounds.
_MIN_SWEEPS = 100
# A quick sweep looks at the rows that a class holds, and at least this many more.
_MIN_NEAR_ROWS = 500


def sweep_offsets(
    scores: FloatArray, y: IntArray, weights: FloatArray, metric: SweptMetric
) -> FloatArray:
    """The offsets that do best on a metric, where each step is exact and one sort.

    Weights must be positive.
    """
    ids = np.arange(len(y))
    search = _Search(
        scores, y, weights, partial(metric, ids), partial(swept_values, metric, ids)
    )
    return search.best_from([_one_pass(search, y, metric)], n_rounds=2)


def grid_offsets(
    scores: FloatArray, y: IntArray, weights: FloatArray, metric: Metric
) -> FloatArray:
    """The same for any metric of the predicted classes, over a narrowing grid.

    Such a metric may be undefined on part of the classes, so there is no first pass.
    """
    known: dict[bytes, float] = {}

    def value_of(predicted: IntArray) -> float:
        # A scorer is slow, and sweeps often come back to the same predictions.
        key = sha256(predicted.tobytes()).digest()
        if key not in known:
            known[key] = metric(predicted)
        return -np.inf if np.isnan(known[key]) else known[key]

    search = _Search(scores, y, weights, value_of, partial(grid_values, value_of, y))
    return search.best_from([], n_rounds=1)


class _Search:
    """Improve the offsets of given scores, one class against all the others."""

    def __init__(
        self,
        scores: FloatArray,
        y: IntArray,
        weights: FloatArray,
        metric: Metric,
        interval_values: IntervalValues,
    ) -> None:
        is_ruled_out = scores.max(axis=1) == -np.inf
        if is_ruled_out.any():  # argmax gives such a row to class 0 under any offsets
            scores = scores.copy()
            scores[is_ruled_out, 0] = 0
        self.scores, self.by_class = scores, np.ascontiguousarray(scores.T)
        self.metric, self.interval_values = metric, interval_values
        self.rows, self.equal = np.arange(len(y)), np.zeros(scores.shape[1])

        _, rival_lead = self.leaders(self.equal, self.rows, without=y)
        own_leads = scores[self.rows, y] - rival_lead
        own_leads[np.isinf(own_leads)] = 0
        totals = np.bincount(y, weights, len(self.equal))
        total_leads = np.bincount(y, weights * own_leads, len(self.equal))
        # From most to least frequent, and then from best to worst told apart, since
        # their names must not matter.
        self.classes = np.lexsort((-total_leads, -totals))
        self.present, self.absent = np.split(self.classes, [np.count_nonzero(totals)])
        # The only length that the search uses, so the scores' scale does not matter.
        self.width = typical_size(own_leads, weights)

    def best_from(self, starts: list[FloatArray], n_rounds: int) -> FloatArray:
        """Climb from these starts, from equal weights and from the best constant guess.

        Each gets up to ``n_rounds`` of quick sweeps. The best gets more of them, and
        then full ones.
        """
        n, k = self.scores.shape
        n_sweeps = max(n_rounds * k, _MIN_SWEEPS)
        n_near = max(4 * n // k, _MIN_NEAR_ROWS)
        constant = self.constant_guess()
        starts = [*starts, self.equal, constant]
        best = self.best_of([self.climb(start, n_near, n_sweeps) for start in starts])
        best = self.climb(best, n_near, 4 * n_sweeps)
        best = self.climb(best, n, n_sweeps)
        return self.best_of([self.equal, best, constant])

    def best_of(self, candidates: list[FloatArray]) -> FloatArray:
        values = [self.metric(self.leaders(at, self.rows)[0]) for at in candidates]
        return candidates[first_best(np.array(values))]

    def constant_guess(self) -> FloatArray:
        """Offsets under which the best single class wins every row that it can."""
        predicted, lead = self.leaders(self.equal, self.rows)
        values = [
            self.metric(np.where(self.by_class[guess] > -np.inf, guess, predicted))
            for guess in self.classes
        ]
        guess = self.classes[first_best(np.array(values))]
        intervals = find_intervals(
            self.by_class[guess], lead, np.zeros_like(lead), self.width
        )
        offsets = self.equal.copy()
        offsets[guess] = intervals.middles[-1]
        return offsets - offsets[self.classes[0]]

    def climb(self, start: FloatArray, n_near: int, n_sweeps: int) -> FloatArray:
        """Sweep the classes in turn until none improves, or ``n_sweeps`` are done.

        In one sweep a class can win up to ``n_near`` more rows.
        """
        offsets = start.copy()
        predicted, lead = self.leaders(offsets, self.rows)
        value, n_settled = self.metric(predicted), 0
        for new in islice(cycle(self.present), n_sweeps):
            held = np.flatnonzero(predicted == new)
            rivals, rival_lead = predicted.copy(), lead.copy()
            rivals[held], rival_lead[held] = self.leaders(offsets, held, predicted)
            rivals[rivals == new] = (new + 1) % len(offsets)  # all others are ruled out
            own = self.by_class[new]
            intervals = find_intervals(
                own, rival_lead, offsets[rivals], self.width, len(held) + n_near
            )
            values = self.interval_values(rivals, new, intervals)
            offset = nearest_best(intervals.middles, values, offsets[new])

            n_settled += 1
            wins = own + offset > rival_lead
            if np.count_nonzero(wins) != len(held):
                rivals[wins] = new
                moved_value = self.metric(rivals)
                if first_best(np.array([value, moved_value])) == 1:
                    offsets[new], value, n_settled = offset, moved_value, 1
                    predicted, lead = rivals, np.maximum(rival_lead, own + offset)
            if n_settled == len(self.present):
                break
        offsets -= offsets[self.classes[0]]
        offsets[self.absent] = 0  # no row speaks for them
        return offsets

    def leaders(
        self, offsets: FloatArray, rows: IntArray, without: IntArray | None = None
    ) -> tuple[IntArray, FloatArray]:
        """These rows' best classes and their scores, other than ``without[row]``."""
        leaders, lead = np.empty_like(rows), np.empty(len(rows))
        for part in chunks(len(rows), len(offsets)):
            shifted = self.scores[rows[part]] + offsets
            each = np.arange(len(shifted))
            if without is not None:
                shifted[each, without[rows[part]]] = -np.inf
            leaders[part] = shifted.argmax(axis=1)
            lead[part] = shifted[each, leaders[part]]
        return leaders, lead


def _one_pass(search: _Search, y: IntArray, metric: SweptMetric) -> FloatArray:
    """Give each class the offset that best separates it from the more frequent ones."""
    first, *others = search.present
    offsets = search.equal.copy()
    leader, lead = np.full(len(y), first), search.by_class[first].copy()
    in_play = y == first
    for new in others:
        in_play |= y == new
        rows, own = np.flatnonzero(in_play), search.by_class[new]
        intervals = find_intervals(
            own[rows], lead[rows], offsets[leader[rows]], search.width
        )
        values = swept_values(metric, rows, leader[rows], new, intervals)
        offsets[new] = nearest_best(intervals.middles, values, 0)

        own = own + offsets[new]
        leader[own > lead] = new
        lead = np.maximum(lead, own)
    return offsets
