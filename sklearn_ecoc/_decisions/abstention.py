"""The least sureness at which answers keep to an error (Geifman and El-Yaniv 2017)."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv
from scipy.stats import binom

from .._inputs.weights import effective_rows
from .._runtime.types import BoolArray, FloatArray, IntArray

_N_THRESHOLDS = 127
# With more rows than this, the risk that each test may take hardly changes.
_MANY_ROWS = 20_000


class Threshold(NamedTuple):
    sureness: float
    coverage: float
    error_bound: float


def sureness_of(scores: FloatArray, *, are_probabilities: bool) -> FloatArray:
    """The highest probability, or else the lead of the best score."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best if are_probabilities else best - second


def is_answered(sureness: FloatArray, threshold: float) -> BoolArray:
    """A sureness of minus infinity marks a sample that no threshold lets through."""
    return (sureness >= threshold) & (sureness > -np.inf)


def least_typical(typicality: FloatArray, weights: FloatArray, share: float) -> float:
    """What all but that share of the rows reach; minus infinity if there are none."""
    if not len(weights):
        return -np.inf
    return float(np.quantile(typicality, share, weights=weights, method="inverted_cdf"))


def fewest_rows(max_error: float, confidence: float) -> int:
    """How many answers it takes to make the promise, if none of them is wrong."""
    if max_error == 1:
        return 1
    return math.ceil(math.log1p(-confidence) / math.log1p(-max_error))


def effective_size(units: IntArray, weights: FloatArray) -> float:
    """How many independent rows of equal weight would be as informative (Kish).

    The rows of a unit may all be right or wrong together, so they count as one.
    """
    if not weights.any():
        return 0.0
    totals = np.bincount(units, weights / weights.max()).astype(np.float64)
    return round(effective_rows(totals), 6)


def choose_threshold(
    sureness: FloatArray,
    is_wrong: BoolArray,
    weights: FloatArray,
    units: IntArray,
    max_error: float,
    confidence: float,
) -> Threshold | None:
    """The lowest threshold that passes, if any does."""
    n_rows, least = effective_size(units, weights), fewest_rows(max_error, confidence)
    if n_rows < least:
        return None
    order = np.argsort(-sureness)
    totals = np.cumsum(weights[order])
    shares = np.linspace(1, least / n_rows, _N_THRESHOLDS)
    thresholds = sureness[order][np.searchsorted(totals, shares * totals[-1])]
    thresholds[0] = -np.inf
    risk = _risk_of_each_test(int(n_rows), max_error, confidence)

    for threshold in np.unique(thresholds):
        answered = weights * is_answered(sureness, threshold)
        if not answered.any():
            break
        error = (answered * is_wrong).sum() / answered.sum()
        if error > max_error:
            continue
        size = effective_size(units, answered)
        n_wrong = size * error
        # The upper bound of Clopper and Pearson; NaN if every answer is wrong.
        bound = float(np.fmin(betaincinv(n_wrong + 1, size - n_wrong, 1 - risk), 1))
        if bound <= max_error:
            coverage = float(answered.sum() / weights.sum())
            return Threshold(float(threshold), coverage, bound)
    return None


@lru_cache
def _risk_of_each_test(n_rows: int, max_error: float, confidence: float) -> float:
    """The highest risk at which all thresholds together keep to the confidence.

    At worst, every answer is wrong with a chance just above ``max_error``, so that any
    pass breaks the promise. Thresholds share most of their rows, which makes the chance
    of some pass far less than the sum of their risks.
    """
    least = fewest_rows(max_error, confidence)
    n_rows = min(n_rows, max(_MANY_ROWS, _N_THRESHOLDS * least))
    sizes = np.unique(np.linspace(least, n_rows, _N_THRESHOLDS).round())
    errors = np.arange(binom.ppf(1 - confidence, n_rows, max_error) + 1)
    steps = binom.pmf(errors, np.diff(sizes, prepend=0)[:, None], max_error)

    def chance_of_a_pass(risk: float) -> float:
        # The chance of each number of errors so far, with no pass yet.
        chances, passed = np.ones(1), 0.0
        limits = binom.ppf(risk, sizes, max_error).astype(np.intp)
        for step, limit in zip(steps, limits, strict=True):
            chances = np.convolve(chances, step)[: len(errors)]
            passed += chances[:limit].sum()
            chances[:limit] = 0
        return passed

    low, high = (1 - confidence) / len(sizes), 1 - confidence
    if max_error == 1 or chance_of_a_pass(high) <= 1 - confidence:
        return high
    while high > 1.02 * low:
        middle = math.sqrt(low * high)
        is_safe = chance_of_a_pass(middle) <= 1 - confidence
        low, high = (middle, high) if is_safe else (low, middle)
    return low
