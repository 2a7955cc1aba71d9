"""Linear models: all margins come from one matrix product."""

import copy
from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import linear_model
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import LinearSVC, LinearSVR

from ..._inputs.frames.rows import protected
from ..._runtime.chunks import chunks
from ..._runtime.types import Checked, Estimator, FloatArray, IntArray
from ..margin import off_threshold
from .base import ColumnStore, flat
from .stripped import StrippedEstimators

LINEAR_MODELS = (
    LinearDiscriminantAnalysis,
    LinearSVC,
    LinearSVR,
    linear_model.ElasticNet,
    linear_model.ElasticNetCV,
    linear_model.HuberRegressor,
    linear_model.Lasso,
    linear_model.LassoCV,
    linear_model.LinearRegression,
    linear_model.LogisticRegression,
    linear_model.LogisticRegressionCV,
    linear_model.Perceptron,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    linear_model.SGDRegressor,
)


class LinearStore(ColumnStore):
    """Holds the only copy of the coefficients; starts with room for them all."""

    per_column: tuple[str, ...] = ("weights", "intercepts")

    def __init__(self, first: Estimator, n_columns: int, is_regressor: bool) -> None:
        # d x l, with each column's together, so that a few columns are quick to read.
        shape = (flat(first.coef_).size, n_columns)
        self.weights = np.zeros(shape, first.coef_.dtype, order="F")
        self.intercepts = np.zeros(n_columns)
        self.shapes = (first.coef_.shape, np.shape(first.intercept_))
        self.is_regressor = is_regressor
        self.stripped = StrippedEstimators(("coef_", "intercept_"))

    @classmethod
    def collect(
        cls, fitted: Iterable[Estimator], n_columns: int, is_regressor: bool
    ) -> Self:
        fitted = iter(fitted)
        first = next(fitted)
        store = cls(first, n_columns, is_regressor)
        for index, estimator in enumerate(chain([first], fitted)):
            store.weights[:, index] = flat(estimator.coef_)
            store.intercepts[index] = flat(estimator.intercept_)[0]
            store.stripped.add(estimator)
        return store

    @classmethod
    def like(cls, example: Estimator, n_columns: int, is_regressor: bool) -> Self:
        """A store for a solver to fill, whose estimators are otherwise the example."""
        store = cls(example, n_columns, is_regressor)
        store.stripped.add(example)
        return store

    def set_planes(
        self, columns: Any, coef: FloatArray, points: FloatArray, values: FloatArray
    ) -> None:
        """Set some columns by their coefficients, and their value at one point each."""
        self.weights[:, columns] = coef.T
        # From the stored coefficients: float32 rounding must not move the boundary.
        self.intercepts[columns] = values - np.vecdot(
            points, self.weights[:, columns].T
        )

    def absorb_rescaling(self, offsets: FloatArray, factors: FloatArray) -> None:
        """Make columns that were fitted on (X - offsets) * factors take X itself."""
        self.weights *= factors[:, None]
        self.intercepts -= offsets @ self.weights

    def join(self, other: ColumnStore) -> ColumnStore:
        if not (
            isinstance(other, LinearStore) and type(self) is type(other) and len(self)
        ):
            return super().join(other)
        store = copy.copy(self)
        store._join_weights(self, other)
        store.intercepts = np.concatenate([self.intercepts, other.intercepts])
        store.stripped = self.stripped.join(len(self), other.stripped, len(other))
        return store

    def _join_weights(self, first: Any, second: Any) -> None:
        self.weights = np.vstack([first.weights.T, second.weights.T]).T

    def _coef(self, columns: Any) -> FloatArray:
        return self.weights.T[columns]

    def margins(self, X: Checked, columns: IntArray | None = None) -> FloatArray:
        if columns is None or sparse.issparse(X):
            return super().margins(X, columns)
        return self._to_margins(X @ self._coef(columns).T, self.intercepts[columns])

    def margins_at(self, X: Checked, rows: IntArray, columns: IntArray) -> FloatArray:
        if sparse.issparse(X):
            return super().margins_at(X, rows, columns)
        products = np.empty(len(rows))
        for part in chunks(len(rows), 4 * X.shape[1]):
            coef = self._coef(columns[part])
            products[part] = np.einsum("id,id->i", X.take(rows[part], axis=0), coef)
        return self._to_margins(products, self.intercepts[columns])

    def take(self, columns: IntArray) -> Self:
        store = super().take(columns)
        store.stripped = self.stripped.take(columns)
        return store

    def estimator(self, index: int) -> Estimator:
        coef_shape, intercept_shape = self.shapes
        coef = self._coef([index]).reshape(coef_shape)
        intercept = np.full(intercept_shape, self.intercepts[index], coef.dtype)
        return self.stripped.build(index, coef_=coef, intercept_=intercept[()])

    def stacked(self, attribute: str) -> FloatArray:
        if attribute == "coef_":
            return protected(self._coef(slice(None)))
        if attribute == "intercept_":
            return protected(self.intercepts[:, None])
        return super().stacked(attribute)

    def _margins(self, X: Checked) -> FloatArray:
        if sparse.issparse(X):
            product = sparse_product(X, self.weights)
        else:
            # Laid out column by column, as the decoders read it.
            product = (self.weights.T @ X.T).T
        return self._to_margins(product, self.intercepts)

    def _to_margins(self, products: FloatArray, intercepts: FloatArray) -> FloatArray:
        margins = products.astype(np.float64, copy=False)
        margins += intercepts
        if self.is_regressor:
            margins *= 2
            margins -= 1
        return off_threshold(margins, -1)


def sparse_product(X: Checked, weights: FloatArray) -> Any:
    if np.can_cast(X.dtype, weights.dtype) and weights.flags.c_contiguous:
        return X @ weights
    # SciPy would copy all coefficients at once, into X's type and its own order.
    used = np.unique(X.indices)
    parts = np.array_split(used, 1 + 20 * len(used) // len(weights))
    return sum(X[:, part] @ weights[part] for part in parts)


class LinearRegressionStore(LinearStore):
    """Also keeps the singular values that ``LinearRegression`` reports."""

    per_column = (*LinearStore.per_column, "singular_values")
    singular_values: FloatArray

    def _join_weights(self, first: Any, second: Any) -> None:
        super()._join_weights(first, second)
        self.singular_values = np.hstack(
            [first.singular_values, second.singular_values]
        )

    def estimator(self, index: int) -> Estimator:
        estimator = super().estimator(index)
        estimator.singular_ = self.singular_values[:, index].copy()
        return estimator
