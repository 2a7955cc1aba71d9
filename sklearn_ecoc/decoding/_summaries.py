"""What the calibrated decoder reads: a few numbers for each sample and class.

Margins come in units of their typical size, and z is a margin in a class's favour.
"""

import numpy as np

from .._runtime.ranges import soft_limit
from .._runtime.types import FloatArray, IntArray
from ..codes._code import Code

# So many typical sizes leave no doubt, and more would let one row decide the fit.
LARGEST_MARGIN = 1e3
# The slope of the softplus, and what keeps its logarithm finite.
STEEPNESS, SOFTPLUS_FLOOR = 3.0, 1e-6
# How quickly lost duels count against a sub-class.
SHORTFALL_SLOPE = 2.0
# The share of the mean distance that keeps the logarithm of a distance finite.
DISTANCE_FLOOR = 0.01


def margin_summaries(margins: FloatArray, code: Code) -> FloatArray:
    """Three summaries (3 x n x k) of z over each code word's non-zero entries.

    They are tanh(min z), -sqrt(mean max(0, -z)) and -log(mean softplus(-3z) + 1e-6).
    """
    sides, sizes = code.by_sign, code.row_sizes
    margins = soft_limit(margins.T, LARGEST_MARGIN)
    z = np.concatenate([margins, -margins])
    worst = np.zeros((len(sizes), z.shape[1]))
    for row in np.flatnonzero(sizes):
        worst[row] = z[sides.indices[sides.indptr[row] : sides.indptr[row + 1]]].min(
            axis=0
        )

    counts = np.maximum(sizes, 1)[:, None]
    shortfall = sides @ np.maximum(-z, 0) / counts
    # softplus(-3z) is 3 max(0, -z), plus a part that is the same for both signs.
    shared = np.log1p(np.exp(-STEEPNESS * np.abs(margins)))
    softplus = STEEPNESS * shortfall + sides @ np.concatenate([shared, shared]) / counts
    summaries = [
        np.tanh(worst),
        -np.sqrt(shortfall),
        -np.log(softplus + SOFTPLUS_FLOOR),
    ]
    return np.array(summaries).transpose(0, 2, 1)


def duel_summaries(
    first: IntArray,
    second: IntArray,
    margins: FloatArray,
    classes: IntArray,
    n_classes: int,
) -> FloatArray:
    """Three summaries (3 x n x k) of the duels among each sample's shortlist.

    ``classes`` (n x s) has the class of each shortlisted sub-class. Duel i is between
    the flat positions ``first[i]`` and ``second[i]`` in it, and its margin favours the
    first. A sub-class has 1 + tanh(min z), exp(-2 sqrt(mean max(0, -z))) and 1, with
    z = 0 if it has no duel. A class has the highest of each, or 0 if it is not listed.
    """
    places, z = np.concatenate([first, second]), np.concatenate([margins, -margins])
    counts = np.bincount(places, minlength=classes.size)
    worst = np.where(counts, np.inf, 0.0)
    np.minimum.at(worst, places, z)
    shortfall = np.bincount(places, np.maximum(-z, 0), classes.size) / np.maximum(
        counts, 1
    )

    cells = (np.arange(len(classes))[:, None] * n_classes + classes).ravel()
    summaries = np.zeros((3, len(classes) * n_classes))
    np.maximum.at(summaries[0], cells, 1 + np.tanh(worst))
    np.maximum.at(summaries[1], cells, np.exp(-SHORTFALL_SLOPE * np.sqrt(shortfall)))
    summaries[2, cells] = 1
    return summaries.reshape(3, -1, n_classes)


def distance_summary(distances: FloatArray) -> FloatArray:
    """-log(distance to a class + 1% of the mean such distance), up to a constant."""
    mean = distances.mean(axis=1, keepdims=True)
    return -np.log(distances / np.where(mean > 0, mean, 1) + DISTANCE_FLOOR)
