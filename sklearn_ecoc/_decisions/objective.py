"""What ``ReweightedArgmax`` maximises: a cost matrix, or a scorer on labels."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import check_scoring

from .._inputs.classes.costs import read_costs
from .._inputs.classes.labels import listed
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import labels_for
from .._runtime.types import CostSpec, FloatArray, IntArray, Value
from .class_weights import Metric, grid_offsets, sweep_offsets
from .smoothed_labels import plain_labels, smoothed_labels
from .swept_metrics import SummedF1, SummedGain, SweptMetric

#: From scores, class numbers and positive weights to each class's log weight.
Search: TypeAlias = Callable[[FloatArray, IntArray, FloatArray], FloatArray]

# Weights must save at least so many errors, or they are as likely to do harm.
_FEW_ERRORS = 2
# A scorer that takes no weights gets at least this many rows, to keep rounding small.
_FEWEST_COPIES = 5000


def choose_search(
    scoring: str | Callable[..., float],
    cost_matrix: CostSpec,
    data: TrainingData,
    order: list[Value] | None = None,
) -> Search:
    """``order`` is the one that y states, if any."""
    if cost_matrix is None:
        search = _search_for(scoring, data)
    else:
        costs = _class_costs(cost_matrix, data.classes, order)
        search = _sweep(lambda shares: SummedGain(shares @ -costs))
    has_rows = np.bincount(data.y, minlength=len(data.classes)) > 0
    is_weightless = has_rows & (data.class_totals() == 0)
    if not is_weightless.any():
        return search
    # Such a class is never predicted, so the search must not count on it.
    return lambda scores, y, weights: search(
        np.where(is_weightless, -np.inf, scores), y, weights
    )


def _search_for(scoring: str | Callable[..., float], data: TrainingData) -> Search:
    if scoring == "accuracy":
        return _sweep(SummedGain)
    if scoring == "f1_macro":
        return _sweep(SummedF1)
    if scoring in ("balanced_accuracy", "recall_macro"):
        return _sweep(partial(_summed_recall, data.class_totals()))
    return _grid(scoring, data)


def _class_costs(
    cost_matrix: CostSpec, classes: NDArray[Any], order: list[Value] | None
) -> FloatArray:
    costs, actions = read_costs(cost_matrix, classes, order)
    if extra := actions[len(classes) :]:
        raise ValueError(
            f"The columns {listed(extra)} of cost_matrix label no row, so they are not "
            "classes, and ReweightedArgmax predicts only classes. Drop those columns, "
            "or add their rows."
        )
    return costs


def _sweep(metric_on: Callable[[FloatArray], SweptMetric]) -> Search:
    def search(scores: FloatArray, y: IntArray, weights: FloatArray) -> FloatArray:
        ids = np.arange(len(y))
        metric = metric_on(smoothed_labels(scores, y, weights))
        offsets = sweep_offsets(scores, y, weights, metric)
        seen = partial(metric_on(plain_labels(scores, y, weights)), ids)
        return _if_supported(offsets, scores, y, weights, partial(metric, ids), seen)

    return search


def _if_supported(
    offsets: FloatArray,
    scores: FloatArray,
    y: IntArray,
    weights: FloatArray,
    expected: Metric,
    seen: Metric,
) -> FloatArray:
    """The offsets, or 0 if they promise little or the labels speak against them."""
    before, after = scores.argmax(axis=1), (scores + offsets).argmax(axis=1)
    margin = _FEW_ERRORS * _cheapest_error(scores, y, weights, seen)
    is_slight = expected(after) < expected(before) + margin
    is_refuted = seen(after) < seen(before) - margin
    return np.zeros_like(offsets) if is_slight or is_refuted else offsets


def _cheapest_error(
    scores: FloatArray, y: IntArray, weights: FloatArray, metric: Metric
) -> float:
    """What a row costs that goes to its best rival, in the class where it is least."""
    others = scores.copy()
    others[np.arange(len(y)), y] = -np.inf
    rivals, totals, perfect = others.argmax(axis=1), np.bincount(y, weights), metric(y)
    prices = [
        (perfect - metric(np.where(y == j, rivals, y))) / totals[j]
        for j in np.flatnonzero(totals)
    ]
    return min((price for price in prices if 0 < price < np.inf), default=0.0)


def _summed_recall(totals: FloatArray, shares: FloatArray) -> SweptMetric:
    """Recalls as if each class had one more row.

    Plain recalls would give up most of a large class to win a class of two rows.
    """
    return SummedGain(shares / (totals + 1))


def _grid(scoring: str | Callable[..., float], data: TrainingData) -> Search:
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be a scorer or its name; got {scoring!r}.")
    labels = labels_for(None, data.classes, np.arange(len(data.classes)))
    model = _GivenPredictions(labels)
    scorer = check_scoring(scoring=scoring)

    def score(y: IntArray, predicted: IntArray, weights: FloatArray | None) -> float:
        params = {} if weights is None else {"sample_weight": weights}
        return float(scorer(model, predicted, labels[y], **params))

    # Tried once now, so that an unfit scorer fails before the folds are fitted.
    try:
        score(data.y, data.y, None if data.sample_weight is None else data.weights)
    except AttributeError as error:
        raise ValueError(
            f"scoring={scoring!r} must judge predicted labels alone; it cannot use "
            "probabilities, scores or X."
        ) from error
    heeds_weights = _heeds_weights(score, len(labels))

    def expected_score(shares: FloatArray, predicted: IntArray) -> float:
        n, k = shares.shape
        said = csc_array((np.ones(n), predicted, np.arange(n + 1)), shape=(k, n))
        confusion = (said @ shares).T
        cells = np.nonzero(confusion)
        if heeds_weights:
            return score(cells[0], cells[1], confusion[cells])
        copies = confusion[cells] * max(n, _FEWEST_COPIES) / confusion.sum()
        y, predicted = np.repeat(cells, copies.round().astype(np.intp), axis=1)
        return score(y, predicted, None)

    def search(scores: FloatArray, y: IntArray, weights: FloatArray) -> FloatArray:
        metric = partial(expected_score, smoothed_labels(scores, y, weights))
        offsets = grid_offsets(scores, y, weights, metric)
        seen = partial(expected_score, plain_labels(scores, y, weights))
        return _if_supported(offsets, scores, y, weights, metric, seen)

    return search


def _heeds_weights(
    score: Callable[[IntArray, IntArray, FloatArray], float], k: int
) -> bool:
    """Whether the score changes as right answers are given more weight."""
    y = np.tile(np.arange(k), 2)
    predicted = np.r_[y[:k], np.roll(y[:k], 1)]
    try:
        return score(y, predicted, np.ones(2 * k)) != score(
            y, predicted, np.repeat([3.0, 1.0], k)
        )
    except (TypeError, ValueError):
        return False


class _GivenPredictions(ClassifierMixin, BaseEstimator):
    """Lets a scorer judge given predictions: X holds their class numbers."""

    def __init__(self, classes_: NDArray[Any]) -> None:
        self.classes_ = classes_

    def predict(self, X: IntArray) -> NDArray[Any]:
        return self.classes_[X]
