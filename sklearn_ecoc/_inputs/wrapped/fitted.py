"""Fit a multi-class estimator on some rows, and read its class scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator

from ..._runtime.ranges import Bound, log_of
from ..._runtime.types import Estimator, FloatArray, IntArray, Labels, Rows
from ..frames.cells import category_order
from ..frames.rows import protected, take_rows
from ..training_data import TrainingData
from .class_params import class_params_for
from .class_scores import class_scores, in_order_of_scores
from .estimators import labels_for, unfitted_copy

# Trees and neighbours give many probabilities of 0, which no weight could move. They
# count as 1e-50.
LOG_BOUND = Bound(-float(np.log(1e-50)))


class FittedClassifier(NamedTuple):
    estimator: Estimator
    seen_classes: IntArray
    kernel_columns: IntArray | None
    bound: Bound = LOG_BOUND
    """What keeps its log probabilities finite."""

    def scores(
        self,
        X: Rows,
        classes: NDArray[Any],
        *,
        verify: bool = False,
        as_logs: bool = True,
    ) -> FloatArray:
        """Log probabilities or margins, n x k, with -inf for an unseen class.

        Without ``as_logs``, probabilities are given as they are.
        """
        X = X if self.kernel_columns is None else X[:, self.kernel_columns]
        own: FloatArray
        if not hasattr(self.estimator, "predict_proba"):
            own = class_scores(self.estimator, X, verify=verify).astype(np.float64)
            own = np.column_stack([np.zeros(len(own)), own]) if own.ndim == 1 else own
        elif not as_logs:
            own = class_scores(self.estimator, X).astype(np.float64)
        elif hasattr(self.estimator, "predict_log_proba"):
            with np.errstate(divide="ignore"):
                logs = self.estimator.predict_log_proba(protected(X))
            own = self.bound(np.array(logs, np.float64))
        else:
            own = self.bound(log_of(class_scores(self.estimator, X)))
        return self.by_class(own, len(classes))

    def by_class(self, own: FloatArray, n_classes: int) -> FloatArray:
        """The estimator's scores in their classes' places, and -inf in the others."""
        if own.shape[1:] != self.seen_classes.shape or not np.all(own < np.inf):
            raise ValueError(
                f"{self.estimator!r} must give a score for each of its "
                f"{len(self.seen_classes)} classes, with no NaN or infinity; got "
                f"shape {own.shape} and a largest value of {own.max()}."
            )
        scores = np.full((len(own), n_classes), -np.inf)
        scores[:, self.seen_classes] = own
        return scores


def fit_classifier(
    estimator: Estimator, data: TrainingData, y: Labels, rows: IntArray | None = None
) -> FittedClassifier:
    """One fit, by default on all rows. y has the labels as they were given."""
    if isinstance(estimator, FrozenEstimator):
        return FittedClassifier(estimator, np.arange(len(data.classes)), None)
    rows = data.rows_to_fit(rows)
    seen = np.unique(data.y[rows])
    if len(seen) == 1:
        # Few estimators take a single class, and any would answer with it.
        constant = DummyClassifier().fit(data.X_at(rows), data.y[rows])
        return FittedClassifier(constant, seen, rows if data.pairwise else None)
    labels = labels_for(estimator, data.classes, seen)

    estimator = unfitted_copy(
        estimator, class_params_for(estimator, data.classes, seen, labels)
    )
    # An ordered categorical goes on as it is, for the sake of an ordinal code.
    keeps_order = labels is data.classes and category_order(y)
    y = take_rows(y, rows) if keeps_order else labels[data.y[rows]]
    estimator.fit(data.X_at(rows), y, **data.params_at(rows, seen, labels))
    seen = in_order_of_scores(estimator, seen)
    return FittedClassifier(estimator, seen, rows if data.pairwise else None)
