"""Measure the mix of classes that a classifier's probabilities assume.

Class weights, resampling and priors all multiply the probabilities by class factors.
The factors that undo them are those that fit labelled rows best.
"""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.frozen import FrozenEstimator

from .._classifiers.scores import ScoreClassifier
from .._folds.cross_fit import make_folds
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import is_sampler, unwrap
from .._inputs.wrapped.fitted import FittedClassifier, fit_classifier
from .._runtime.chunks import rows_by_group, sample_of
from .._runtime.ranges import log_of
from .._runtime.types import Estimator, FloatArray, IntArray, Labels
from .._tables.lost_features import allowing_lost_features

_ROWS_OF_A_CLASS = 5000
_N_FOLDS = 3
# Where the rows say little, log factors stay near 0, as if they had this variance.
_VARIANCE = 4.0
# A model knows its rows by heart if it makes under this share of the errors it expects.
_FEW_ERRORS = 0.7


def measure_prior(
    fitted: FittedClassifier,
    data: TrainingData,
    y: Labels,
    estimator: Estimator | None = None,
) -> FloatArray:
    """The assumed mix, with 0 for a class of no weight.

    If the training rows flatter the fit, ``estimator`` is fitted on folds, if given.
    """
    can_refit = not (estimator is None or isinstance(estimator, FrozenEstimator))
    if can_refit and _calibrates_itself(fitted.estimator):
        # It has just calibrated itself to these rows, on folds of its own.
        return data.class_totals() / data.class_totals().sum()
    rows = _sample(data, data.rows_to_fit())
    scores = fitted.scores(take_rows(data.X, rows), data.classes)
    offsets = _best_offsets(scores, rows, data)
    if can_refit and _is_flattered(scores + offsets, rows, data):
        try:
            offsets = _held_out_offsets(estimator, data, y, offsets)
        except (ValueError, IndexError) as error:
            warnings.warn(
                "The estimator's prior is measured on its own training rows, since it "
                f"cannot be fitted on part of them: {error}. Pass estimator_prior.",
                UserWarning,
                stacklevel=3,
            )
    return softmax(log_of(data.class_totals()) - offsets)


def _calibrates_itself(estimator: Estimator) -> bool:
    steps, last = unwrap(estimator)
    # A sampler changes the mix of classes that the last step sees.
    if any(is_sampler(step) for step in steps):
        return False
    return isinstance(last, ScoreClassifier) and last._assumes_training_prior()


def _sample(data: TrainingData, rows: IntArray) -> IntArray:
    by_class = (rows[own] for own in rows_by_group(data.y[rows]))
    parts = [sample_of(own, _ROWS_OF_A_CLASS) for own in by_class if len(own)]
    return np.sort(np.concatenate(parts))


def _weights(rows: IntArray, data: TrainingData) -> FloatArray:
    """Weights under which the rows have the mix of all rows."""
    y = data.y[rows]
    return data.weights[rows] * data.class_totals()[y] / data.class_totals(rows)[y]


def _best_offsets(scores: FloatArray, rows: IntArray, data: TrainingData) -> FloatArray:
    """The log factors under which the mean probabilities are the rows' own mix."""
    y, weights, totals = data.y[rows], _weights(rows, data), data.class_totals(rows)
    scores = np.where(totals > 0, scores, -np.inf)
    # So that all offsets have about the same curvature.
    scale = np.sqrt(data.class_totals() + 1)

    def loss(scaled: FloatArray) -> tuple[float, FloatArray]:
        offsets = scaled / scale
        logs = log_softmax(scores + offsets, axis=1)
        excess = weights @ np.exp(logs) - np.bincount(y, weights, len(totals))
        penalty = offsets @ offsets / (2 * _VARIANCE)
        value = penalty - weights @ logs[np.arange(len(y)), y]
        return value, (excess + offsets / _VARIANCE) / scale

    # No factor moves probabilities of 0 and 1, so the best one may be unbounded.
    limits = np.outer(scale, [-1, 1]) * np.log(len(data.y))
    found = minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", bounds=limits)
    return found.x / scale


def _is_flattered(scores: FloatArray, rows: IntArray, data: TrainingData) -> bool:
    weights = _weights(rows, data)
    expected = weights @ (1 - softmax(scores, axis=1).max(axis=1))
    made = weights @ (scores.argmax(axis=1) != data.y[rows])
    # The shortfall must also be more than chance gives.
    return bool(made < min(_FEW_ERRORS * expected, expected - 2 * np.sqrt(expected)))


@allowing_lost_features()
def _held_out_offsets(
    estimator: Estimator, data: TrainingData, y: Labels, in_sample: FloatArray
) -> FloatArray:
    parts = []
    for train, test in make_folds(_N_FOLDS, data):
        if np.ptp(data.y[train]):
            rows = _sample(data, test)
            fitted = fit_classifier(estimator, data, y, train)
            scores = fitted.scores(take_rows(data.X, rows), data.classes)
            is_known = data.class_totals(train)[data.y[rows]] > 0
            parts.append((scores[is_known], rows[is_known]))
    if not any(len(rows) for _, rows in parts):
        return in_sample
    scores, rows = map(np.concatenate, zip(*parts, strict=True))
    return _best_offsets(scores, rows, data)
