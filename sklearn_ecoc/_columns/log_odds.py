"""Margins from probabilities: their log-odds, made finite."""

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.frames.rows import protected
from .._inputs.wrapped.class_scores import probabilities_of
from .._runtime.ranges import Bound
from .._runtime.types import Estimator, FloatArray, Rows

#: The usual bound on log-odds. Shares of votes need one, as they are often 0 or 1.
BOUND = Bound(16.0)
# Beyond the logarithm of any ratio of two probabilities in float64.
CERTAINTY = 750.0


def made_finite(log_odds: FloatArray, bound: Bound | None) -> FloatArray:
    """Works in place. Without a bound, finite log-odds stay as they are."""
    if bound is not None:
        return bound(log_odds)
    return np.clip(log_odds, -CERTAINTY, CERTAINTY, log_odds, where=np.isinf(log_odds))


def log_ratio(positive: ArrayLike, negative: ArrayLike) -> FloatArray:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.log(np.divide(positive, negative, dtype=np.float64))


def read_log_odds(estimator: Estimator, X: Rows, *, from_logs: bool) -> FloatArray:
    """A fitted binary estimator's log-odds, which may be infinite."""
    if from_logs:
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.asarray(estimator.predict_log_proba(protected(X)), np.float64)
            logs = logs.reshape(len(logs), -1)
            # Some estimators give only the positive side's.
            negative = (
                logs[:, 0] if logs.shape[1] > 1 else np.log(-np.expm1(logs[:, 0]))
            )
            return logs[:, -1] - negative
    chances = probabilities_of(estimator, X)
    if chances.min() < -1e-6:
        raise ValueError(
            f"predict_proba of {type(estimator).__name__} gave {chances.min()}, "
            "which is no probability. Choose settings under which it gives them."
        )
    negative, positive = np.abs(chances).T
    return log_ratio(positive, negative)
