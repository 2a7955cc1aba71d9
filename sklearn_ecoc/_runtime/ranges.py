"""Bring huge and tiny values into range, without changing their order."""

from typing import NamedTuple

import numpy as np

from .types import BoolArray, FloatArray


def soft_limit(values: FloatArray, limit: float) -> FloatArray:
    """Leave values within the limit alone; let those beyond it grow as a logarithm."""
    if values.size == 0 or (-limit <= values.min() and values.max() <= limit):
        return values
    size = np.clip(np.abs(values), limit, np.finfo(np.float64).max)
    return np.clip(values, -limit, limit) * (1 + np.log(size / limit))


class Bound(NamedTuple):
    """Fits all sizes beyond ``limit - room`` into that last room, in order.

    Only infinity reaches the limit. With no room, it just clips.
    """

    limit: float
    room: float = 1.0

    def __call__(self, values: FloatArray) -> FloatArray:
        """Works in place."""
        sizes, start = np.abs(values), self.limit - self.room
        is_far = (sizes > start) & (sizes < np.inf)
        np.clip(values, -self.limit, self.limit, out=values)
        if is_far.any():
            gaps = self.room / (1 + np.log1p(sizes[is_far] - start))
            values[is_far] = np.copysign(self.limit - gaps, values[is_far])
        return values


def log_of(probabilities: FloatArray) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(probabilities, dtype=np.float64)


def varies(values: FloatArray) -> BoolArray:
    """Whether each feature differs by more than rounding explains."""
    low, high = values.min(axis=0), values.max(axis=0)
    # Values that single precision holds exactly, but for whole ones, went through it.
    with np.errstate(over="ignore"):
        is_single = np.all(values == values.astype(np.float32), axis=0)
    is_single &= np.any(values != np.round(values), axis=0)
    precision = np.where(is_single, np.finfo(np.float32).eps, np.finfo(np.float64).eps)
    return high / 2 - low / 2 > 4 * precision * np.maximum(-low, high)
