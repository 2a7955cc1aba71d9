"""Tell rows that were sorted from rows that come subject by subject, or in time.

Folds must mix the first kind, and keep neighbours of the second kind together.
"""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from .._inputs.frames.cells import MISSING, as_cells, read_feature
from .._inputs.frames.headers import column_names, is_frame
from .._inputs.frames.rows import take_rows
from .._runtime.types import BoolArray, FloatArray, IntArray

# The order is judged from the first rows, up to this many cells.
_N_CELLS = 2**20
# Neighbours are related if they are closer than other rows by this share, and by so
# many standard errors.
_LEAST_SHARE, _LEAST_ERRORS = 0.05, 4


def are_merely_sorted(X: Any, rows: IntArray, y: IntArray) -> bool:
    """Whether some features rise or fall along the rows, and no other follows them."""
    shape = getattr(X, "shape", ())
    rows = rows[: _N_CELLS // max((1, *shape[1:]))]
    rows = rows[np.argsort(y[rows], kind="stable")]
    values, y = _as_numbers(take_rows(X, rows)), y[rows]
    is_key = _sort_keys(values, y)
    return bool(is_key.any()) and not _are_neighbours_alike(values[:, ~is_key], y)


def _as_numbers(X: Any) -> FloatArray:
    """The features that rows can be sorted by. A level is numbered as it appears."""
    if is_frame(X):
        columns = [X[name] for name in column_names(X)]
    elif isinstance(X, np.ndarray | list) and (cells := as_cells(X)).ndim == 2:
        if cells.dtype.kind in "biuf":
            return cells.astype(np.float64)
        columns = list(cells.T)
    else:
        columns = []
    numbers = []
    for column in columns:
        try:
            _, values, indices, is_ordered = read_feature("", column)
        except (TypeError, ValueError):  # Only the estimator can judge such cells.
            continue
        if is_ordered or len(values) < len(indices) / 2:
            numbers.append(np.where(indices == MISSING, np.nan, indices))
    return np.array(numbers).T if numbers else np.empty((0, 0))


def _sort_keys(values: FloatArray, y: IntArray) -> BoolArray:
    """The features that never turn back within a class, or in other keys' ties."""
    is_key, is_tie = np.zeros(values.shape[1], bool), y[1:] == y[:-1]
    rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
    while values.size:
        found = rises[is_tie].any(axis=0) != falls[is_tie].any(axis=0)
        if not found.any():
            break
        is_key |= found
        is_tie &= ~(rises | falls)[:, found].any(axis=1)
    return is_key


def _are_neighbours_alike(values: FloatArray, y: IntArray) -> bool:
    """Whether a row is closer to the next than to one a little further on.

    Over so few rows, a feature that only goes along with a sort key hardly moves.
    """
    lag = int(np.clip(len(y) / len(np.unique(y)) / 25, 3, 30))
    starts = np.flatnonzero(y[lag:] == y[:-lag])
    if not (values.size and starts.size):
        return False
    ranks = np.nan_to_num(rankdata(values, axis=0, nan_policy="omit"))
    near, far = ((ranks[starts + step] - ranks[starts]) ** 2 for step in (1, lag))
    # In any one feature, or in all together.
    near, far = (np.column_stack([each, each.sum(axis=1)]) for each in (near, far))
    gains = far - near
    noise = _LEAST_ERRORS * gains.std(axis=0) / np.sqrt(len(starts))
    least = np.maximum(noise, _LEAST_SHARE * far.mean(axis=0))
    return bool(np.any(gains.mean(axis=0) > least))
