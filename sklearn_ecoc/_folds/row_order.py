"""Tell rows that were sorted from rows that come subject by subject, or in time.

Folds must mix the first kind, and keep neighbours of the second kind together.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from .._runtime.types import BoolArray, FloatArray, IntArray
from .._tables.spellings.words import hash_words
from .features import Features

# The order is judged from the first rows, up to so many cells and texts.
_N_CELLS, _N_TEXTS = 2**20, 5000
_N_HASHES = 16
# Neighbours are related if they are closer than other rows by this share, and by so
# many standard errors.
_LEAST_SHARE, _LEAST_ERRORS = 0.05, 4


def are_merely_sorted(features: Features, rows: IntArray, y: IntArray) -> bool:
    """Whether some features rise or fall along the rows, and no other follows them."""
    if not features.are_dense:
        return False
    rows = rows[: _N_CELLS // max(features.values.shape[1], 1)]
    rows = rows[np.argsort(y[rows], kind="stable")]
    values, y = features.values[rows].astype(np.float64), y[rows]
    if not (is_key := _sort_keys(values, y)).any():
        return False
    sketches = [_sketch(texts) for texts in features.texts[rows[:_N_TEXTS]].T]
    return not (
        _are_neighbours_alike(values[:, ~is_key], y)
        or any(_are_neighbours_alike(each, y[:_N_TEXTS]) for each in sketches)
    )


def _sketch(texts: NDArray[np.object_]) -> FloatArray:
    """Numbers that two texts share as often as they share words (MinHash)."""
    factors = np.random.default_rng(0).integers(2**31, size=_N_HASHES) | 1
    words = ([0, *hash_words(text)] for text in texts)
    return np.array(
        [(np.outer(own, factors) % 2**32).max(axis=0) for own in words], float
    )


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
