"""Check sample weights, and free them of their overall scale."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from .._runtime.types import FloatArray

# Beyond this, any ratio of two weights is a whole number but for rounding.
_LARGEST_COUNT = 1e7


def check_weights(sample_weight: ArrayLike | None, n_samples: int) -> FloatArray:
    """One finite, non-negative weight for each sample; ones by default."""
    weights = np.asarray(1 if sample_weight is None else sample_weight, np.float64)
    if weights.shape not in {(), (n_samples,), (n_samples, 1)}:
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but there are {n_samples} "
            "samples. Pass one weight for each."
        )
    weights = weights.ravel() if weights.ndim else np.full(n_samples, weights)
    weights = check_array(weights, ensure_2d=False, input_name="sample_weight")
    if weights.min() < 0:
        raise ValueError(
            f"sample_weight holds the negative weight {weights.min()}. "
            "Use 0 to leave a sample out."
        )
    if not weights.any():
        raise ValueError("All sample weights are zero. Give some a non-zero weight.")
    return weights


def as_counts(weights: FloatArray) -> FloatArray:
    """How many rows each one counts as, which does not depend on the weights' scale.

    Whole multiples of the least weight are counts. Other weights get a mean of 1.
    """
    weights = weights / weights.max()
    positive = weights[weights > 0]
    if positive.min() * _LARGEST_COUNT >= 1:
        counts = weights / positive.min()
        if np.allclose(counts, counts.round(), rtol=1e-10, atol=1e-6):
            return counts.round()
    return weights / positive.mean()


def effective_rows(weights: FloatArray) -> float:
    """How many rows of equal weight would be as informative (Kish)."""
    weights = weights / weights.max()
    return float(weights.sum() ** 2 / (weights @ weights))
