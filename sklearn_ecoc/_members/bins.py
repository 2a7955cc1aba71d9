"""Put numbers into the bins of histogram boosting, once for all its fits.

scikit-learn would find them again in each fit, which is slow with weights, and fails on
a feature that a fold lacks.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._runtime.types import FloatArray
from .trees import Trees

_N_BINS = 255
# Each split tries every bin, so each of many features gets fewer.
_BINS_IN_ALL, _FEWEST_BINS = 8000, 32
# scikit-learn looks at a sample of the rows, which must not miss a feature.
_LEAST_PRESENT = 1e-4


@dataclass
class Bins:
    edges: FloatArray
    """For each feature, the highest value of each bin; infinity after the last."""

    @classmethod
    def learn(cls, X: FloatArray, n_categories: int) -> Self:
        """X starts with the codes of so many categories, which are their own bins."""
        edges = np.full((X.shape[1], _N_BINS), np.inf)
        edges[:n_categories, :-1] = np.arange(_N_BINS - 1) + 0.5
        n_bins = int(np.clip(_BINS_IN_ALL // X.shape[1], _FEWEST_BINS, _N_BINS))
        for own, values in zip(edges[n_categories:], X.T[n_categories:], strict=True):
            values = np.sort(values[~np.isnan(values)])
            steps = np.flatnonzero(values[1:] > values[:-1])
            if len(steps) >= n_bins:
                quantiles = np.arange(1, n_bins) * len(values) / n_bins
                steps = np.unique(steps[np.searchsorted(steps[:-1], quantiles - 1)])
            own[: len(steps)] = values[steps] / 2 + values[steps + 1] / 2
        return cls(edges)

    def __call__(self, X: FloatArray) -> FloatArray:
        """Each value's bin, with NaN for a gap."""
        bins = [np.searchsorted(*pair) for pair in zip(self.edges, X.T, strict=True)]
        return np.where(np.isnan(X), np.nan, np.transpose(bins))

    def on_values(self, trees: Trees) -> Trees:
        """Trees that were grown on bins, made to read the values."""
        places = np.clip(trees.thresholds, 0, _N_BINS - 1).astype(int)
        return replace(trees, thresholds=self.edges[trees.features, places])


def without_empty_features(X: FloatArray) -> FloatArray:
    is_empty = np.isnan(X).mean(axis=0) >= 1 - _LEAST_PRESENT
    return np.where(is_empty, 0, X) if is_empty.any() else X
