"""Let a whole feature decide what one value cannot: 01/02/2024, or 1,200."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._runtime.types import BoolArray, FloatArray

# So many values that follow one convention outweigh one that follows the other.
_CLEAR_LEAD = 20


@dataclass
class Convention:
    """Which of two readings holds. An array has both for each value, or NaN."""

    choice: int | None = None
    has_exceptions: bool = False
    """Whether some training values could only be read the other way."""

    @classmethod
    def learn(cls, readings: FloatArray, likelier: int | None = None) -> Self:
        """``likelier`` decides where hardly a value shows the way."""
        is_valid = ~np.isnan(readings)
        votes = np.sum(is_valid & ~is_valid[:, ::-1], axis=0)
        n_open = are_open(readings).sum()
        if likelier is not None and _CLEAR_LEAD * votes[1 - likelier] <= n_open:
            return cls(likelier, bool(votes[1 - likelier]))
        is_clear = votes.max() > 0 and votes.max() >= _CLEAR_LEAD * votes.min()
        return cls(int(votes.argmax()) if is_clear else None, bool(votes.min()))

    def apply(
        self, readings: FloatArray, likelier: int | None = None
    ) -> tuple[FloatArray, BoolArray]:
        """Each value's reading, and whether it is in doubt."""
        # Where the training rows did not show the way, these rows may.
        own = self.learn(readings, likelier) if self == Convention() else self
        only = np.fmax(*readings.T)
        if own.choice is None:
            return only, are_open(readings)
        is_exception = np.isnan(readings[:, own.choice]) & ~np.isnan(only)
        values = np.where(is_exception, only, readings[:, own.choice])
        return values, is_exception & (not own.has_exceptions)


def are_open(readings: FloatArray) -> BoolArray:
    """The values that could be read either way, with different results."""
    first, second = readings.T
    return (first < second) | (first > second)
