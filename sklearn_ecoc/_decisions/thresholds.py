"""Find the best offset for one class, while all others stay as they are.

As a class's offset rises, it takes over each row at that row's *gap*, the lead of the
best other class. So sorting the gaps lists every prediction that the offset can give.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._runtime.types import FloatArray, IntArray
from .swept_metrics import SweptMetric

_GRID_SIZE = 100
# Scores that differ by less than this share of their size differ by rounding alone.
_ROUNDING = 1e-13


class Intervals(NamedTuple):
    """The intervals between the gaps, in each of which no prediction changes."""

    #: The rows, in the order in which they switch to the class.
    rows: IntArray
    #: For each interval, how many of those have switched.
    n_switched: IntArray
    #: For each interval, the offset in its middle.
    middles: FloatArray


def find_intervals(
    own: FloatArray,
    lead: FloatArray,
    lead_offsets: FloatArray,
    width: float,
    n_rows: int | None = None,
) -> Intervals:
    """The intervals of a class's offset, among all gaps or the ``n_rows`` lowest.

    ``own`` is its score, and ``lead`` the best other one, with ``lead_offsets`` added.
    The two intervals that have no end count as ``width`` wide.
    """
    with np.errstate(invalid="ignore"):
        gaps = lead - own  # NaN where both are ruled out, which sorts last
    limit = np.inf
    if n_rows is not None and n_rows < len(gaps):
        limit = np.fmin(limit, np.partition(gaps, n_rows)[n_rows])
    rows = np.flatnonzero(gaps < limit)
    rows = rows[np.argsort(gaps[rows])]
    gaps = gaps[rows]
    noise = _ROUNDING * (abs(own[rows]) + abs(lead[rows]) + abs(lead_offsets[rows]))
    n_always = np.searchsorted(gaps, -np.inf, side="right")
    gaps, noise = gaps[n_always:], noise[n_always:]
    if not gaps.size:
        return Intervals(rows, np.array([n_always]), np.zeros(1))

    ends = np.flatnonzero(gaps[1:] - gaps[:-1] > noise[:-1] + noise[1:])
    below, above = gaps[0] - width / 2 - noise[0], gaps[-1] + width / 2 + noise[-1]
    middles = np.concatenate([[below], (gaps[ends] + gaps[ends + 1]) / 2, [above]])
    n_switched = n_always + np.concatenate([[0], ends + 1, [len(gaps)]])
    # Where rows were left out, it is not known where the last interval ends.
    kept = slice(-1 if limit < np.inf else None)
    return Intervals(rows, n_switched[kept], middles[kept])


def swept_values(
    metric: SweptMetric,
    ids: IntArray,
    rivals: IntArray,
    new: int,
    intervals: Intervals,
) -> FloatArray:
    """The metric in every interval, less what it is if ``rivals`` keep all rows."""
    changes = metric.changes(ids, rivals, intervals.rows, new)
    return np.concatenate([[0], np.cumsum(changes)])[intervals.n_switched]


def grid_values(
    metric: Callable[[IntArray], float],
    y: IntArray,
    rivals: IntArray,
    new: int,
    intervals: Intervals,
) -> FloatArray:
    """The metric on a narrowing grid of intervals, and -inf in the others."""
    rows, n_switched, middles = intervals
    # Most metrics rise only where the class wins a row of its own.
    n_own = np.r_[0, np.cumsum(y[rows] == new)][n_switched]
    candidates = np.flatnonzero(np.diff(n_own, prepend=-1))
    values = np.full(len(middles), -np.inf)
    while True:
        stride = -(-len(candidates) // _GRID_SIZE)
        for at in candidates[::stride]:
            predicted = rivals.copy()
            predicted[rows[: n_switched[at]]] = new
            values[at] = metric(predicted)
        if stride == 1:
            return values
        best = first_best(values[candidates])
        candidates = candidates[max(best - stride + 1, 0) : best + stride]


def nearest_best(offsets: FloatArray, values: FloatArray, current: float) -> float:
    """Of the equally good offsets, the one that changes the rule least."""
    best = offsets[_are_best(values)]
    distances = np.abs(best - current)
    return float(best[np.argmax(distances <= distances.min() * (1 + 1e-9))])


def first_best(values: FloatArray) -> int:
    """The position of the highest value; the first, if only rounding parts them."""
    return int(_are_best(values).argmax())


def _are_best(values: FloatArray) -> NDArray[np.bool_]:
    best = values.max()
    return values >= best - (1e-11 * abs(best) if np.isfinite(best) else 0)
