"""The model of a column that had nothing to learn from."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from .._runtime.sklearn_private import num_samples
from .._runtime.types import FloatArray, IntArray, Labels, Rows


class ConstantColumn(ClassifierMixin, BaseEstimator):
    """Gives every sample the margin +1 or -1 (its only side), or 0 (it has none)."""

    def __init__(self, margin: float = 0.0) -> None:
        self.margin = margin

    def fit(self, X: Rows | None = None, y: Labels | None = None) -> "ConstantColumn":
        self.classes_ = np.array([0, 1])
        return self

    def decision_function(self, X: Rows) -> FloatArray:
        return np.full(num_samples(X), self.margin)

    def predict(self, X: Rows) -> IntArray:
        return (self.decision_function(X) > 0).astype(int)
