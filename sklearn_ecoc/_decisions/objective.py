"""What ``ReweightedArgmax`` maximises: a cost matrix, or a scorer on labels."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import check_scoring

from .._inputs.classes.costs import read_costs
from .._inputs.classes.labels import listed
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import labels_for
from .._runtime.types import FloatArray, IntArray
from .class_weights import grid_offsets, sweep_offsets
from .swept_metrics import Hits, NegatedCost, SummedF1, SweptMetric

#: From scores, class numbers and positive weights to each class's log weight.
Search: TypeAlias = Callable[[FloatArray, IntArray, FloatArray], FloatArray]


def choose_search(
    scoring: Any, cost_matrix: Any, data: TrainingData, order: list[Any] | None = None
) -> Search:
    """``order`` is the one that y states, if any."""
    if cost_matrix is None:
        search = _search_for(scoring, data)
    else:
        search = _sweep(NegatedCost(_class_costs(cost_matrix, data.classes, order)))
    has_rows = np.bincount(data.y, minlength=len(data.classes)) > 0
    is_weightless = has_rows & (data.class_totals() == 0)
    if not is_weightless.any():
        return search
    # Such a class is never predicted, so the search must not count on it.
    return lambda scores, y, weights: search(
        np.where(is_weightless, -np.inf, scores), y, weights
    )


def _search_for(scoring: Any, data: TrainingData) -> Search:
    k = len(data.classes)
    if scoring == "accuracy":
        return _sweep(Hits(np.ones(k)))
    if scoring == "f1_macro":
        return _sweep(SummedF1(k))
    if scoring in ("balanced_accuracy", "recall_macro"):
        return lambda scores, y, weights: sweep_offsets(
            scores, y, weights, Hits(_recall_gains(y, weights, k))
        )
    return _grid(scoring, data)


def _class_costs(
    cost_matrix: Any, classes: NDArray[Any], order: list[Any] | None
) -> FloatArray:
    costs, actions = read_costs(cost_matrix, classes, order)
    if extra := actions[len(classes) :]:
        raise ValueError(
            f"The columns {listed(extra)} of cost_matrix label no row, so they are not "
            "classes, and ReweightedArgmax predicts only classes. Drop those columns, "
            "or add their rows."
        )
    return costs


def _sweep(metric: SweptMetric) -> Search:
    return lambda scores, y, weights: sweep_offsets(scores, y, weights, metric)


def _recall_gains(y: IntArray, weights: FloatArray, k: int) -> FloatArray:
    totals = np.bincount(y, weights, k)
    return 1 / np.where(totals > 0, totals, np.inf)


def _grid(scoring: Any, data: TrainingData) -> Search:
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be a scorer or its name; got {scoring!r}.")
    labels = labels_for(None, data.classes, np.arange(len(data.classes)))
    model = _GivenPredictions(labels)
    scorer = check_scoring(scoring=scoring)

    def score(predicted: IntArray, y: IntArray, weights: FloatArray) -> float:
        params = {} if data.sample_weight is None else {"sample_weight": weights}
        return float(scorer(model, predicted, labels[y], **params))

    # Tried once now, so that an unfit scorer fails before the folds are fitted.
    try:
        score(data.y, data.y, data.weights)
    except AttributeError as error:
        raise ValueError(
            f"scoring={scoring!r} must judge predicted labels alone; it cannot use "
            "probabilities, scores or X."
        ) from error
    return lambda scores, y, weights: grid_offsets(
        scores, y, weights, lambda predicted: score(predicted, y, weights)
    )


class _GivenPredictions(ClassifierMixin, BaseEstimator):
    """Lets a scorer judge given predictions: X holds their class numbers."""

    def __init__(self, classes_: NDArray[Any]) -> None:
        self.classes_ = classes_

    def predict(self, X: IntArray) -> NDArray[Any]:
        return self.classes_[X]
