"""How far probabilities are from the frequencies that they claim."""

from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from .._inputs.classes.labels import encode_labels
from .._runtime.options import check_option
from .._runtime.types import BoolArray, FloatArray, Labels, Value
from ._scored_samples import ScoredSamples, check_scored_samples

# Leaves room for probabilities that were rounded when they were saved.
_SUM_TOLERANCE = 0.02
_ROUNDING = 1e-9


class Reliability(NamedTuple):
    """Each bin's mean probability, how often it came true, and its share of weight."""

    probability: FloatArray
    frequency: FloatArray
    share: FloatArray

    @property
    def error(self) -> float:
        return float(self.share @ abs(self.probability - self.frequency))


def calibration_error(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    kind: str = "top",
    n_bins: int = 15,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Give the mean gap between probabilities and how often they come true.

    The samples are sorted by probability into bins of equal weight, and equal
    probabilities share a bin. See :ref:`calibration_error`.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true labels.
    y_proba : array-like of shape (n_samples, n_classes) or (n_samples,)
        The probabilities; with two classes, those of the second will do.
    kind : {"top", "classwise"}, default="top"
        "top" judges each sample's highest probability. "classwise" judges each class's
        own, and averages over the classes.
    n_bins : int, default=15
        The most bins.
    labels : array-like of shape (n_classes,), default=None
        The class of each column of ``y_proba``. By default, those that head a frame,
        or else the sorted classes of ``y_true``. A class without a column has
        probability 0.
    sample_weight : array-like of shape (n_samples,), default=None
        Non-negative weights.

    Returns
    -------
    error : float
        From 0 to 1; lower is better.

    See Also
    --------
    sklearn_ecoc.inspection.ReliabilityDisplay : Draws the bins.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import calibration_error
    >>> y_proba = [[0.6, 0.4], [0.6, 0.4], [0.9, 0.1], [0.1, 0.9]]
    >>> round(calibration_error([1, 0, 0, 1], y_proba, n_bins=2), 3)
    0.1
    """
    curves = reliability_curves(y_true, y_proba, kind, n_bins, labels, sample_weight)
    return float(np.mean([curve.error for curve in curves.values()]))


def reliability_curves(
    y_true: Labels,
    y_proba: ArrayLike,
    kind: str,
    n_bins: int,
    labels: Labels,
    sample_weight: ArrayLike | None,
) -> dict[Value, Reliability]:
    """A curve for each class, or one for the highest probability under the key None."""
    check_option("kind", kind, ("top", "classwise"))
    check_scalar(n_bins, "n_bins", Integral, min_val=1)
    samples, proba = _check_probabilities(y_true, y_proba, labels, sample_weight)
    y, weights = samples.y, samples.weights
    if kind == "top":
        is_right = proba.argmax(axis=1) == y
        return {None: _reliability(proba.max(axis=1), is_right, weights, n_bins)}
    own = [*proba.T, *[np.zeros(len(y))] * (len(samples.classes) - samples.n_scored)]
    return {
        label: _reliability(own[j], y == j, weights, n_bins)
        for j, label in enumerate(samples.classes)
        if j < samples.n_scored or samples.class_totals[j]
    }


def _reliability(
    proba: FloatArray, came_true: BoolArray, weights: FloatArray, n_bins: int
) -> Reliability:
    kept = weights > 0
    proba, came_true, weights = proba[kept], came_true[kept], weights[kept]
    ties = np.unique(proba, return_inverse=True)[1]
    shares = np.bincount(ties, weights) / weights.sum()
    # Equal probabilities all go to the bin that holds the middle of their weight.
    places = np.floor(n_bins * (np.cumsum(shares) - shares / 2) + _ROUNDING)
    bins = np.unique(np.minimum(places, n_bins - 1), return_inverse=True)[1][ties]
    totals = np.bincount(bins, weights)
    return Reliability(
        np.bincount(bins, weights * proba) / totals,
        np.bincount(bins, weights * came_true) / totals,
        totals / totals.sum(),
    )


def _check_probabilities(
    y_true: Labels, y_proba: ArrayLike, labels: Labels, sample_weight: ArrayLike | None
) -> tuple[ScoredSamples, FloatArray]:
    if labels is None and len(encode_labels(y_true, "y_true")[0]) == 1:
        raise ValueError(
            "y_true has one class, so it does not tell which column of y_proba is "
            "whose. Name them with labels, such as labels=estimator.classes_."
        )
    samples = check_scored_samples(
        y_true, y_proba, labels, sample_weight, name="y_proba", warn=False
    )
    proba = samples.scores.astype(np.float64)
    if np.shape(y_proba) != proba.shape:
        proba[:, 0] = 1 - proba[:, 1]
    is_valid = np.all((proba >= 0) & (proba <= 1 + _ROUNDING), axis=1)
    is_valid &= abs(proba.sum(axis=1) - 1) <= _SUM_TOLERANCE
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(
            "y_proba must hold probabilities, from 0 to 1 and summing to 1 in each "
            f"row, but row {row} is {proba[row]}. Pass the output of predict_proba."
        )
    return samples, proba
