"""Find the few nearest of many points, a chunk of rows at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from .chunks import chunks
from .types import FloatArray, IntArray

# In single precision, a squared distance is too rough if it is under this share of the
# squared norm for each feature, up to a hundred of them.
_NEAR = 1e-4


class PointSearch:
    """Points, laid out so that one product gives the squared distances to them."""

    def __init__(self, points: FloatArray, dtype: DTypeLike) -> None:
        self.points, own = points, points.astype(dtype, copy=False)
        self._extended = np.column_stack([-2 * own, np.vecdot(own, own)])

    def chunks(self, rows: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
        """The squared distances from rows, less each row's own squared norm.

        That norm does not change which points are nearest.
        """
        rows = self._with_ones(rows)
        for part in chunks(len(rows), len(self.points), at_least=rows.shape[1] + 32):
            yield part, rows[part] @ self._extended.T

    def least(self, rows: FloatArray, starts: IntArray) -> FloatArray:
        """Each row's distance to the nearest point of each run, given their starts."""
        extended, ends = self._with_ones(rows), np.append(starts[1:], len(self.points))
        least = np.empty((len(rows), len(starts)))
        # A few runs at a time, so that their distances stay in the cache.
        for runs in chunks(len(starts), len(rows) * len(self.points) // len(starts)):
            first, last = starts[runs][0], ends[runs][-1]
            if runs.stop - runs.start == 1:
                least[:, runs.start] = (self._extended[first:last] @ extended.T).min(0)
            else:
                products = extended @ self._extended[first:last].T
                least[:, runs] = np.minimum.reduceat(products, starts[runs] - first, 1)
        distances = to_distances(least, rows)
        if self._extended.dtype == np.float32:
            is_near = distances**2 < _NEAR * min(rows.shape[1], 100) * _squared_norms(
                rows
            )
            for run in np.flatnonzero(is_near.any(axis=0)):
                near = np.flatnonzero(is_near[:, run])
                exact = PointSearch(self.points[starts[run] : ends[run]], np.float64)
                distances[near, run] = exact.least(rows[near], np.zeros(1, int))[:, 0]
        return distances

    def _with_ones(self, rows: FloatArray) -> FloatArray:
        return np.hstack([rows, np.ones((len(rows), 1))], dtype=self._extended.dtype)


def distance_chunks(
    rows: FloatArray, points: FloatArray
) -> Iterator[tuple[slice, FloatArray]]:
    """``PointSearch.chunks`` for one use, in the rows' precision."""
    return PointSearch(points, rows.dtype).chunks(rows)


def to_distances(partial: FloatArray, rows: FloatArray) -> FloatArray:
    """From squared distances less each row's squared norm."""
    # The square root would magnify the rounding error of a distance of 0.
    return np.sqrt(np.maximum(partial + (1 - 1e-12) * _squared_norms(rows), 0))


def _squared_norms(rows: FloatArray) -> FloatArray:
    return np.vecdot(rows, rows, dtype=np.float64)[:, None]


def take_nearest(distances: FloatArray, n_nearest: int) -> IntArray:
    """Each row's nearest columns, or -1 once only infinite distances are left.

    It overwrites ``distances``. For so few, this is faster than a partition.
    """
    rows = np.arange(len(distances))
    nearest = np.empty((len(rows), min(n_nearest, distances.shape[1])), dtype=np.intp)
    for column in nearest.T:
        found = distances.argmin(axis=1)
        column[:] = np.where(distances[rows, found] < np.inf, found, -1)
        distances[rows, found] = np.inf
    return nearest
