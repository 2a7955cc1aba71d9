"""Metrics of predicted classes that can follow rows as they switch to one class.

They are built on *shares*: the weight that each row gives to each true class, n x k.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .._runtime.types import FloatArray, IntArray


class SweptMetric(Protocol):
    """A metric of the predictions for the rows ``ids``, up to a positive factor.

    More is better.
    """

    def __call__(self, ids: IntArray, predicted: IntArray) -> float: ...

    def changes(
        self, ids: IntArray, predicted: IntArray, rows: IntArray, new: int
    ) -> FloatArray:
        """The change in the metric as each of ``ids[rows]`` in turn switches to
        ``new``, a class that no row is predicted as."""


@dataclass
class SummedGain:
    """Accuracies and costs: a prediction gains ``gains[row, predicted]``."""

    gains: FloatArray

    def __call__(self, ids: IntArray, predicted: IntArray) -> float:
        return float(self.gains[ids, predicted].sum())

    def changes(
        self, ids: IntArray, predicted: IntArray, rows: IntArray, new: int
    ) -> FloatArray:
        ids = ids[rows]
        return self.gains[ids, new] - self.gains[ids, predicted[rows]]


class SummedF1:
    """The sum of the classes' F1 scores, which ranks rules as macro F1 does."""

    def __init__(self, shares: FloatArray) -> None:
        self.shares = shares
        self.totals, self.weights = shares.sum(axis=0), shares.sum(axis=1)

    def __call__(self, ids: IntArray, predicted: IntArray) -> float:
        return float(_f1(*self._counts(ids, predicted)).sum())

    def changes(
        self, ids: IntArray, predicted: IntArray, rows: IntArray, new: int
    ) -> FloatArray:
        hits, sizes = self._counts(ids, predicted)
        ids, predicted = ids[rows], predicted[rows]
        weights = self.weights[ids]
        gained = _f1(np.cumsum(self.shares[ids, new]), sizes[new] + np.cumsum(weights))

        lost_hits = self.shares[ids, predicted]
        hits_left = hits[predicted] - _cumsum_within(predicted, lost_hits)
        size_left = sizes[predicted] - _cumsum_within(predicted, weights)
        before = _f1(hits_left + lost_hits, size_left + weights)
        return np.diff(gained, prepend=0) + _f1(hits_left, size_left) - before

    def _counts(self, ids: IntArray, predicted: IntArray) -> tuple[Any, Any]:
        """Each class's true positives, and its true plus its predicted weight."""
        k = len(self.totals)
        sizes = self.totals + np.bincount(predicted, self.weights[ids], k)
        return np.bincount(predicted, self.shares[ids, predicted], k), sizes


def _f1(hits: FloatArray, sizes: FloatArray) -> FloatArray:
    return 2 * hits / np.where(sizes > 0, sizes, 1)


def _cumsum_within(groups: IntArray, values: FloatArray) -> FloatArray:
    group_totals = np.bincount(groups, values)
    # NumPy sorts narrow integers in linear time.
    narrow = groups.astype(np.min_scalar_type(len(group_totals)))
    order = np.argsort(narrow, kind="stable")
    running = np.empty(len(values))
    running[order] = np.cumsum(values[order])
    return running - (np.cumsum(group_totals) - group_totals)[groups]
