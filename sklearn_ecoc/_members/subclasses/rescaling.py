"""Rescale features, so that distances follow what tells the classes apart."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._runtime.chunks import rows_by_group, sample_of
from ..._runtime.nearest import distance_chunks, take_nearest
from ..._runtime.ranges import varies
from ..._runtime.types import FloatArray, IntArray

_N_PROBES = 500
_N_NEIGHBOURS = 3
_MANY_FEATURES = 100
# A value is far if it lies so many widths of the usual range beyond that range.
_REACH = 4
# The square of a rescaled value must fit into single precision.
FARTHEST = 1e15


class Rescaling(NamedTuple):
    """A value beyond ``lows`` or ``highs`` counts as that limit."""

    offsets: FloatArray
    factors: FloatArray
    lows: FloatArray
    highs: FloatArray

    def clipped(self, X: FloatArray) -> FloatArray:
        return np.clip(X, self.lows, self.highs)

    def __call__(self, X: FloatArray) -> FloatArray:
        return (self.clipped(X) - self.offsets) * self.factors


def learn_rescaling(X: FloatArray, y: IntArray, weights: FloatArray) -> Rescaling:
    """Standardise each feature, and weigh it by the fourth root of its relevance."""
    limits = _limits(X, y)
    X = np.clip(X, *limits)
    means = np.average(X, axis=0, weights=weights)
    spreads = np.sqrt(np.average((X - means) ** 2, axis=0, weights=weights))
    is_used = varies(X) & (spreads > 0)
    standardise = Rescaling(means, is_used / np.where(is_used, spreads, 1), *limits)
    if not is_used.any():
        return standardise

    Z = rounded(standardise(X))
    shares = np.maximum(share_between_classes(Z, y, weights), _local_share(Z, y))
    factors = is_used * np.maximum(shares, 1 / len(y)) ** 0.25
    factors /= np.sqrt(np.mean(factors[is_used] ** 2))
    return standardise._replace(factors=standardise.factors * factors)


def _limits(X: FloatArray, y: IntArray) -> tuple[FloatArray, FloatArray]:
    """Each feature's range without its far values, such as -999 for a gap.

    Values that are usual for some class are not far, however rare the class.
    """
    bulk = np.quantile(X, [0.1, 0.9], axis=0)
    medians = [np.median(X[own], axis=0) for own in rows_by_group(y) if len(own) > 2]
    usual = np.vstack([bulk, *medians])
    low, high = usual.min(axis=0), usual.max(axis=0)
    reach = np.where(varies(usual), _REACH * (high - low), np.inf)
    is_near = (low - reach <= X) & (high + reach >= X)
    return (
        X.min(axis=0, where=is_near, initial=np.inf),
        X.max(axis=0, where=is_near, initial=-np.inf),
    )


def is_wide(X: FloatArray) -> bool:
    """Whether there are so many features that single precision is worth its errors."""
    return X.shape[1] > _MANY_FEATURES


def rounded(Z: FloatArray) -> FloatArray:
    """Without the last digits, which depend on the features' units and break ties."""
    single = np.clip(Z, -FARTHEST, FARTHEST).astype(np.float32)
    return single if is_wide(Z) else single.astype(np.float64)


def group_means(Z: FloatArray, groups: IntArray, weights: FloatArray) -> FloatArray:
    """The weighted mean of each of the groups 0, 1 and so on; 0 for an empty one."""
    shares = weights / np.bincount(groups, weights)[groups]
    return sparse.csr_array((shares, (groups, np.arange(len(groups))))) @ Z


def share_between_classes(
    Z: FloatArray, y: IntArray, weights: FloatArray
) -> FloatArray:
    """The share of each standardised feature's variance that lies between classes."""
    return np.bincount(y, weights) @ group_means(Z, y, weights) ** 2 / weights.sum()


def _local_share(Z: FloatArray, y: IntArray) -> FloatArray:
    """How much closer, in each feature, near rows of one class are than of two.

    Unlike the class means, this sees features that matter only together.
    """
    probes = sample_of(np.arange(len(y)), _N_PROBES)
    own, others = [], []
    for part, distances in distance_chunks(Z[probes], Z):
        distances[np.arange(len(distances)), probes[part]] = np.inf
        is_own = y[probes[part], None] == y
        own.append(take_nearest(np.where(is_own, distances, np.inf), _N_NEIGHBOURS))
        distances[is_own] = np.inf
        others.append(take_nearest(distances, _N_NEIGHBOURS))

    def mean_squared_gap(parts: list[IntArray]) -> FloatArray:
        nearest = np.concatenate(parts)
        gaps = (Z[nearest] - Z[probes, None])[nearest >= 0]
        return np.sum(gaps**2, axis=0) / max(len(gaps), 1)

    within, across = mean_squared_gap(own), mean_squared_gap(others)
    return np.divide(across - within, across, np.zeros(len(across)), where=across > 0)
