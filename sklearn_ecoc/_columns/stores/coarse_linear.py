"""Linear columns with a byte for each coefficient, for many duels of many features."""

from typing import Any

import numpy as np

from ..._runtime.chunks import chunks
from ..._runtime.types import Checked, FloatArray, IntArray
from .base import ColumnStore
from .linear import LinearStore

_MOST_STEPS = np.iinfo(np.int8).max


class CoarseLinearStore(LinearStore):
    """A coefficient is whole ``steps``, times its column's and its feature's unit."""

    per_column = ("steps", "units", "intercepts")

    def __init__(self, fine: LinearStore) -> None:
        """Round columns that were fitted on centred features of about one scale."""
        vars(self).update(vars(fine))
        weights = vars(self).pop("weights")
        largest = np.maximum(weights.max(axis=0), -weights.min(axis=0))
        self.units = np.where(largest > 0, largest, 1).astype(np.float64) / _MOST_STEPS
        self.steps = np.empty(weights.shape, np.int8, order="F")
        for part in chunks(len(largest), len(weights)):
            self.steps[:, part] = np.rint(weights[:, part] / self.units[part])
        self.feature_units = np.ones(len(weights))

    @property
    def weights(self) -> FloatArray:  # type: ignore[override]
        return self._coef(slice(None)).T

    def absorb_rescaling(self, offsets: FloatArray, factors: FloatArray) -> None:
        self.feature_units = self.feature_units * factors
        shifts = np.einsum("d,dc->c", offsets * self.feature_units, self.steps)
        self.intercepts = self.intercepts - shifts * self.units

    def join(self, other: ColumnStore) -> ColumnStore:
        # The two may differ in their features' units, so their steps stay apart.
        return ColumnStore.join(self, other)

    def _coef(self, columns: Any) -> FloatArray:
        return self.steps.T[columns] * self.units[columns, None] * self.feature_units

    def margins_at(self, X: Checked, rows: IntArray, columns: IntArray) -> FloatArray:
        X, steps, products = X * self.feature_units, self.steps.T, np.empty(len(rows))
        # Each run of one row takes a single product.
        starts = np.flatnonzero(np.diff(rows, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
            own = steps.take(columns[start:end], axis=0).astype(np.float64)
            products[start:end] = own @ X[rows[start]]
        return self._to_margins(
            products * self.units[columns], self.intercepts[columns]
        )
