"""DeLong's standard error of a multi-class AUC, for intervals and paired tests."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri
from sklearn.exceptions import UndefinedMetricWarning

from .._runtime.types import FloatArray
from ._auc import AverageAUC, auc_rows, check_scalar_average
from ._scored_samples import ScoredSamples, check_scored_samples

_SMALL_CLASS = 20
# A difference or a standard error below this is rounding error.
_ROUNDING = 1e-14


class AUCComparison(NamedTuple):
    """The difference between two AUCs, its interval, and the two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def multiclass_auc_interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    multi_class: str = "ovo",
    average: str = "macro",
    labels: ArrayLike | None = None,
    confidence: float = 0.95,
) -> tuple[float, float]:
    """Compute a confidence interval for :func:`multiclass_auc_score`.

    This is the normal interval of DeLong, DeLong and Clarke-Pearson (1988), extended
    to several classes. It reflects the random draw of test samples, for a fixed model
    and class sizes. It is too narrow when a class has under 20 samples, which
    gives a warning, and when hardly any samples are misranked.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        True classes of independent samples that the model was not trained on.
    y_score : array-like of shape (n_samples, n_classes) or (n_samples,)
        Any real scores. With two classes, the scores of the second will do.
    multi_class : {"ovo", "ovr"}, default="ovo"
        As in :func:`multiclass_auc_score`.
    average : {"macro", "weighted", "pairs"}, default="macro"
        As in :func:`multiclass_auc_score`.
    labels : array-like of shape (n_classes,), default=None
        The class of each score column, as in :func:`auc_matrix`.
    confidence : float, default=0.95
        The confidence level, strictly between 0 and 1.

    Returns
    -------
    low, high : float
        The bounds, cut off at 0 and 1. NaN if a class has just one sample, or if
        there is just one class.

    See Also
    --------
    compare_multiclass_auc : Test two models on the same samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_ecoc.metrics import multiclass_auc_interval
    >>> y = np.repeat([0, 1, 2], 100)
    >>> y_score = np.eye(3)[y] + np.random.RandomState(0).normal(size=(300, 3))
    >>> np.round(multiclass_auc_interval(y, y_score), 2)
    array([0.75, 0.81])
    """
    _check_average(multi_class, average)
    z = _normal_quantile(confidence)
    samples = check_scored_samples(y_true, y_score, labels)
    if len(samples.present) < 2:
        return np.nan, np.nan

    auc, placements = auc_and_placements(samples, multi_class, average)
    error = _standard_error(samples, placements)
    if error == 0:
        _warn_of_no_variance()
    low, high = np.clip([auc - z * error, auc + z * error], 0, 1).tolist()
    return low, high


def compare_multiclass_auc(
    y_true: ArrayLike,
    y_score_a: ArrayLike,
    y_score_b: ArrayLike,
    *,
    multi_class: str = "ovo",
    average: str = "macro",
    labels: ArrayLike | None = None,
    confidence: float = 0.95,
) -> AUCComparison:
    """Test whether two models differ in multi-class AUC on the same samples.

    The test is paired, so it can tell apart models whose own intervals overlap. It
    has the assumptions of :func:`multiclass_auc_interval`.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        True classes of independent samples that neither model was trained on.
    y_score_a, y_score_b : array-like of shape (n_samples, n_classes) or (n_samples,)
        The two models' scores, which need not be on one scale.
    multi_class : {"ovo", "ovr"}, default="ovo"
        As in :func:`multiclass_auc_score`.
    average : {"macro", "weighted", "pairs"}, default="macro"
        As in :func:`multiclass_auc_score`.
    labels : array-like of shape (n_classes,), default=None
        The class of each score column of both models, as in :func:`auc_matrix`.
    confidence : float, default=0.95
        The confidence level, strictly between 0 and 1.

    Returns
    -------
    comparison : named tuple of float
        ``difference`` is the AUC of a minus that of b, ``low`` and ``high`` bound it,
        and ``p_value`` is two-sided. The last three are NaN if a class has just one
        sample.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_ecoc.metrics import compare_multiclass_auc
    >>> y = np.repeat([0, 1, 2], 100)
    >>> noise = np.random.RandomState(0).normal(size=(300, 3))
    >>> result = compare_multiclass_auc(y, np.eye(3)[y] + noise, noise)
    >>> result.low > 0, result.p_value < 0.001
    (True, True)
    """
    _check_average(multi_class, average)
    z = _normal_quantile(confidence)
    a = check_scored_samples(y_true, y_score_a, labels, name="y_score_a")
    b = check_scored_samples(y_true, y_score_b, labels, name="y_score_b", warn=False)
    if len(a.present) < 2:
        return AUCComparison(np.nan, np.nan, np.nan, np.nan)

    auc_a, placements_a = auc_and_placements(a, multi_class, average)
    auc_b, placements_b = auc_and_placements(b, multi_class, average)
    difference = auc_a - auc_b
    error = _standard_error(a, placements_a - placements_b)
    if error != 0:
        p_value = float(2 * ndtr(-abs(difference) / error))
    elif abs(difference) < _ROUNDING:
        difference, p_value = 0.0, 1.0
    else:
        _warn_of_no_variance()
        p_value = 0.0
    bounds = [difference - z * error, difference + z * error]
    low, high = np.clip(bounds, -1, 1).tolist()
    return AUCComparison(difference, low, high, p_value)


def auc_and_placements(
    samples: ScoredSamples, multi_class: str, average: str
) -> tuple[float, FloatArray]:
    """The average AUC, and each sample's placement value.

    That is the share of its pairs that are ranked correctly, as a weighted sum over
    the entries of the AUC matrix in which its class takes part.
    """
    mean = AverageAUC(samples, multi_class, average)
    sizes = np.where(samples.class_totals > 0, samples.class_totals, 1)
    placements = np.zeros(len(samples.y))
    for i, ranking, auc in auc_rows(samples):
        pair_weights = mean.add(i, auc)
        if ranking is None:  # all tie, which adds no variance
            continue
        weights, own = pair_weights[ranking.y], samples.weights[ranking.order]
        ranked = weights * ranking.positives_above(own) / sizes[i]
        ranked[ranking.positives] = ranking.below_positives(
            own * weights / sizes[ranking.y]
        )
        placements[ranking.order] += ranked
    return mean.overall(), placements / mean.totals.sum()


def _standard_error(samples: ScoredSamples, placements: FloatArray) -> float:
    """Add up, class by class, the variance of the mean placement value."""
    sizes = samples.class_totals
    if (single := np.flatnonzero(sizes == 1)).size:
        warnings.warn(
            f"Classes {samples.names(single)} have one sample each, which shows no "
            "variance, so the interval is NaN. Drop or merge those classes.",
            UndefinedMetricWarning,
            stacklevel=3,
        )
        return np.nan
    if (small := np.flatnonzero((sizes > 0) & (sizes < _SMALL_CLASS))).size:
        warnings.warn(
            f"Classes {samples.names(small)} have under {_SMALL_CLASS} samples each, "
            "so the interval may be too narrow.",
            UserWarning,
            stacklevel=3,
        )
    by_class = (placements[samples.y == i] for i in samples.present)
    error = np.sqrt(sum(values.var(ddof=1) / len(values) for values in by_class))
    return float(error) if error > _ROUNDING else 0.0


def _check_average(multi_class: str, average: str) -> None:
    if average == "micro":
        raise ValueError(
            "average='micro' has no interval or test here, since it ranks a sample's "
            "scores against each other. Use 'macro' or 'weighted', or bootstrap "
            "multiclass_auc_score."
        )
    check_scalar_average(multi_class, average)


def _normal_quantile(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(
            "confidence must be strictly between 0 and 1, such as 0.95; "
            f"got {confidence!r}."
        )
    return float(ndtri((1 + confidence) / 2))


def _warn_of_no_variance() -> None:
    warnings.warn(
        "The samples of each class are all ranked equally well, as with perfect or "
        "constant scores. The interval has no width, and understates the uncertainty.",
        UserWarning,
        stacklevel=3,
    )
