"""Let a whole feature decide what one value cannot: 01/02/2024, or 1,200.

``readings`` has a row for each value, with its two readings, or NaN for one that makes
no sense. A convention is the number of the reading that holds.
"""

import numpy as np

from ..._runtime.types import BoolArray, FloatArray

#: So many values of one sort outweigh one of another.
CLEAR_LEAD = 20


def find_convention(readings: FloatArray, likelier: int | None = None) -> int | None:
    """None if the values do not say. ``likelier`` decides where hardly any does."""
    is_valid = ~np.isnan(readings)
    votes = np.sum(is_valid & ~is_valid[:, ::-1], axis=0)
    n_open = are_open(readings).sum()
    if likelier is not None and CLEAR_LEAD * votes[1 - likelier] <= n_open:
        return likelier
    return clear_winner(votes)


def clear_winner(votes: np.ndarray) -> int | None:
    is_clear = votes.max() > 0 and votes.max() >= CLEAR_LEAD * votes.min()
    return int(votes.argmax()) if is_clear else None


def follow(
    readings: FloatArray, convention: int | None
) -> tuple[FloatArray, BoolArray]:
    """Each value's reading, and whether it breaks the convention or needs one."""
    either = np.fmax(*readings.T)
    if convention is None:
        return either, are_open(readings)
    chosen = readings[:, convention].copy()
    return chosen, np.isnan(chosen) & ~np.isnan(either)


def are_open(readings: FloatArray) -> BoolArray:
    """The values that could be read either way, with different results."""
    first, second = readings.T
    return (first < second) | (first > second)
