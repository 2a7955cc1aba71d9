"""Figures with 95% intervals, for weighted rows that were drawn independently."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from .._inputs.weights import effective_rows
from .._runtime.chunks import rows_by_group
from .._runtime.types import BoolArray, FloatArray, IntArray
from ._calibration import Reliability
from ._delong import auc_and_placements
from ._scored_samples import ScoredSamples

_Z = float(ndtri(0.975))
# The calibration error cannot lie below 0, so most of the 5% goes to its lower bound.
_Z_OF_LOW, _Z_OF_HIGH = float(ndtri(0.96)), float(ndtri(0.99))
# A sample may miss a kind of error that would be three of its rows (the rule of three).
# This is their log loss if each gives its class a probability of 0.1.
_UNSEEN_LOSS = -3 * np.log(0.1)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def mean_of_shares(
    is_hit: BoolArray, groups: IntArray, weights: FloatArray
) -> Estimate:
    """The mean over groups of their share of hits (Price and Bonett 2004).

    With one group, this is the interval of Agresti and Coull.
    """
    parts = [rows for rows in rows_by_group(groups) if len(rows)]
    shares = np.array(
        [np.average(is_hit[rows], weights=weights[rows]) for rows in parts]
    )
    sizes = np.array([effective_rows(weights[rows]) for rows in parts])
    added = _Z**2 / len(parts)
    shrunk = (shares * sizes + added / 2) / (sizes + added)
    margin = _Z * np.sqrt(np.sum(shrunk * (1 - shrunk) / (sizes + added))) / len(parts)
    return _around(shares.mean(), shrunk.mean() - margin, shrunk.mean() + margin)


def mean_loss(losses: FloatArray, weights: FloatArray) -> Estimate:
    """Losses have a long tail, so the interval is found for the log of their mean."""
    mean = float(np.average(losses, weights=weights))
    factor = np.exp(_Z * np.sqrt(_variance_of_mean(losses, weights)) / (mean or 1))
    high = mean + np.hypot(mean * (factor - 1), _UNSEEN_LOSS / effective_rows(weights))
    return Estimate(mean, float(mean / factor), float(high))


def hand_till_auc(samples: ScoredSamples) -> Estimate:
    """DeLong's interval, found for the log-odds, since an AUC near 1 is skewed."""
    if len(samples.present) < 2:
        return UNKNOWN
    auc, placements = auc_and_placements(samples, "ovo", "macro")
    parts = [rows for rows in rows_by_group(samples.y) if len(rows) > 1]
    variances = [
        _variance_of_mean(placements[rows], samples.weights[rows]) for rows in parts
    ]
    # A class of one row shows no variance, so it takes that of a row of the others.
    of_a_row = [
        variance * len(rows) for variance, rows in zip(variances, parts, strict=True)
    ]
    n_single = len(samples.present) - len(parts)
    error = np.sqrt(sum(variances) + n_single * np.mean(of_a_row or np.nan))
    margin = _Z * error / (auc * (1 - auc)) if 0 < auc < 1 else 0
    low, high = expit(logit(auc) + np.array([-margin, margin]))
    # Few errors show too little variance, so allow for one more row ranked at chance.
    unseen = 1 / (len(samples.present) * np.bincount(samples.y)[samples.present].min())
    return _around(auc, min(low, auc - unseen), high)


def calibration(curve: Reliability, n_rows: float) -> Estimate:
    """Noise alone makes a binned error positive. So the interval holds each true error
    under which the measured one would be no surprise."""
    sureness, frequency, share = curve
    middle = (sureness + frequency) / 2
    # Probabilities near 0 and 1 have little room to be off.
    shape = np.sqrt(middle * (1 - middle)) + 1e-9
    errors = np.linspace(0, 1, 2001)
    gaps = np.outer(errors, shape / (share @ shape))
    true = np.clip(sureness + np.copysign(gaps, share @ (frequency - sureness)), 0, 1)
    spreads = np.sqrt(true * (1 - true) / (n_rows * share)) + 1e-9
    # The moments of a normal's absolute value.
    z = gaps / spreads
    means = spreads * np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2) + gaps * (
        2 * ndtr(z) - 1
    )
    noise = np.sqrt(np.maximum(gaps**2 + spreads**2 - means**2, 0) @ share**2)
    low = errors[np.argmax(means @ share + _Z_OF_LOW * noise >= curve.error)]
    high = errors[means @ share - _Z_OF_HIGH * noise <= curve.error].max(initial=0)
    return _around(curve.error, low, high)


def _variance_of_mean(values: FloatArray, weights: FloatArray) -> float:
    shares = weights / weights.sum()
    correction = len(values) / max(len(values) - 1, 1)
    return float(correction * np.sum((shares * (values - shares @ values)) ** 2))


def _around(value: float, low: float, high: float) -> Estimate:
    return Estimate(
        float(value), float(np.clip(low, 0, value)), float(np.clip(high, value, 1))
    )
