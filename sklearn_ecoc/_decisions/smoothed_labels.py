"""Share each held-out row among the classes that it might have had.

A metric on a few labels jumps at every row, and its peak is mostly luck. A smooth model
of the labels pools all rows, so the metric that it expects is steadier.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from .._runtime.chunks import chunks
from .._runtime.types import FloatArray, IntArray
from ..decoding._scale import typical_size

# With this many rows, a class's labels need no help from the model.
_ENOUGH_ROWS = 300
# The spread expected of a class's own bias, in log odds.
_BIAS = 0.5
# The share of labels taken to be unrelated to the scores, so that one wild score
# cannot flatten the model.
_STRAYS = 0.01


def plain_labels(scores: FloatArray, y: IntArray, weights: FloatArray) -> FloatArray:
    """The weight that each row gives to each class, n x k: all to its own."""
    shares = np.zeros_like(scores)
    shares[np.arange(len(y)), y] = weights
    return shares


def smoothed_labels(scores: FloatArray, y: IntArray, weights: FloatArray) -> FloatArray:
    """The same, mixed with a model of the labels. Weights count as rows."""
    totals = np.bincount(y, weights, scores.shape[1]).astype(np.float64)
    trust = np.minimum(totals / _ENOUGH_ROWS, 1)
    if trust[y].min() == 1:
        return plain_labels(scores, y, weights)
    shares = _calibrated(scores, y, weights, totals)
    shares *= weights[:, None]
    shares *= 1 - trust
    shares[np.arange(len(y)), y] += trust[y] * weights
    return shares


def _calibrated(
    scores: FloatArray, y: IntArray, weights: FloatArray, totals: FloatArray
) -> FloatArray:
    """softmax(a * scores + b * log prior + biases), with the likeliest a, b and biases.

    All rows speak for a and b. A bias stays near 0 until its class has many.
    """
    prior = totals / totals.sum()
    log_prior = np.log(np.where(prior > 0, prior, 1))
    lags = _lags(scores, weights, prior > 0)
    is_open = lags > -np.inf
    lags[~is_open] = 0
    strays = _STRAYS * prior[y]
    # So that all parameters have about the same curvature.
    scale = np.sqrt(1 + np.r_[totals.sum(), totals.sum(), _BIAS**2 * totals] / 4)

    def probabilities(at: FloatArray, part: slice) -> FloatArray:
        logits = np.exp(at[0]) * lags[part] + (at[1] * log_prior + _BIAS * at[2:])
        return softmax(np.where(is_open[part], logits, -np.inf), axis=1)

    def loss(scaled: FloatArray) -> tuple[float, FloatArray]:
        at = scaled / scale
        value, slope = at @ at / 2, at.copy()
        for part in chunks(*lags.shape):
            errors = probabilities(at, part)
            own = np.arange(len(errors)), y[part]
            likelihoods = errors[own] + strays[part]
            value -= weights[part] @ np.log(likelihoods)
            pull = weights[part] * errors[own] / likelihoods
            errors[own] -= 1
            by_class = pull @ errors
            slope[0] += np.exp(at[0]) * pull @ np.einsum("ij,ij->i", errors, lags[part])
            slope[1] += by_class @ log_prior
            slope[2:] += _BIAS * by_class
        return value, slope / scale

    limits = np.outer(scale, [-30, 30])
    found = minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", bounds=limits)
    for part in chunks(*lags.shape):
        lags[part] = probabilities(found.x / scale, part)
    return lags


def _lags(
    scores: FloatArray, weights: FloatArray, has_rows: NDArray[np.bool_]
) -> FloatArray:
    """Each score less its row's best, in units of a typical lead."""
    lags = np.where(has_rows, scores, -np.inf)
    # A fold may have seen none of the classes that are held out.
    lags[lags.max(axis=1) == -np.inf] = np.where(has_rows, 0, -np.inf)
    lags -= lags.max(axis=1, keepdims=True)
    lags /= typical_size(np.partition(lags, -2, axis=1)[:, -2], weights)
    return lags
