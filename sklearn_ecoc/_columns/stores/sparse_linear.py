"""Linear models of sparse X, in which most features matter to only a few columns."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..._runtime.chunks import chunks
from ..._runtime.types import Checked, Estimator, FloatArray, IntArray, Matrix
from .base import ColumnStore, flat
from .linear import LinearStore, sparse_product

# A feature that more of the columns use is faster to hold densely.
_COMMON_SHARE = 0.25


class SparseLinearStore(LinearStore):
    """``weights`` has the common features and a row of zeros, and ``rare`` the rest.

    ``slots`` has each feature's row in ``weights``, which is the last for a rare one.
    """

    @classmethod
    def collect(
        cls, fitted: Iterable[Estimator], n_columns: int, is_regressor: bool
    ) -> Self:
        fitted = iter(fitted)
        store, values, features = cls(first := next(fitted), 0, is_regressor), [], []
        store.intercepts = np.empty(n_columns)
        for index, estimator in enumerate(chain([first], fitted)):
            coef = flat(estimator.coef_)
            features.append(np.flatnonzero(coef))
            values.append(coef[features[-1]])
            store.intercepts[index] = flat(estimator.intercept_)[0]
            store.stripped.add(estimator)
        ends = np.cumsum([0, *map(len, values)])
        entries = (np.concatenate(values), np.concatenate(features), ends)
        return store._holding(sparse.csr_array(entries, (n_columns, len(coef))))

    @classmethod
    def of_parts(
        cls,
        example: Estimator,
        n_columns: int,
        parts: Iterable[tuple[IntArray, Matrix, FloatArray]],
    ) -> Self:
        """From batches of column numbers, sparse coefficients and intercepts."""
        store = cls.like(example, 0, is_regressor=False)
        numbers, coefs, intercepts = zip(*parts, strict=True)
        columns, coef = np.concatenate(numbers), sparse.vstack(coefs, "coo")
        store.intercepts = np.zeros(n_columns)
        store.intercepts[columns] = np.concatenate(intercepts)
        entries = (coef.data, (columns[coef.row], coef.col))
        return store._holding(sparse.coo_array(entries, (n_columns, coef.shape[1])))

    def _holding(self, coef: Any) -> Self:
        """Take these l x d coefficients."""
        by_feature = sparse.csr_array(coef.T, dtype=self.weights.dtype)
        by_feature.indices, by_feature.indptr = _narrow(by_feature)
        is_common = np.diff(by_feature.indptr) > _COMMON_SHARE * coef.shape[0]
        self.slots = np.where(
            is_common, np.cumsum(is_common) - 1, is_common.sum()
        ).astype(np.int32)
        self.weights = np.pad(by_feature[is_common].toarray(), ((0, 1), (0, 0)))
        by_feature.data[np.repeat(is_common, np.diff(by_feature.indptr))] = 0
        by_feature.eliminate_zeros()
        self.rare = by_feature
        return self

    def coefficients(self) -> Matrix:
        return (sparse.csr_array(self.weights)[self.slots] + self.rare).T.tocsr()

    def _coef(self, columns: Any) -> FloatArray:
        return (
            self.weights[:, columns][self.slots] + self.rare[:, columns].toarray()
        ).T

    def take(self, columns: IntArray) -> Self:
        store = super().take(columns)
        store.weights, store.rare = (
            np.ascontiguousarray(store.weights),
            self.rare[:, columns],
        )
        return store

    def _join_weights(self, first: Any, second: Any) -> None:
        self._holding(sparse.vstack([first.coefficients(), second.coefficients()]))

    def margins(self, X: Checked, columns: IntArray | None = None) -> FloatArray:
        return ColumnStore.margins(self, X, columns)

    def margins_at(self, X: Checked, rows: IntArray, columns: IntArray) -> FloatArray:
        margins = np.empty(len(rows))
        for part in chunks(X.shape[0], len(self), at_least=self.min_rows):
            own = np.flatnonzero((part.start <= rows) & (rows < part.stop))
            margins[own] = self.margins(X[part])[rows[own] - part.start, columns[own]]
        return margins

    def _margins(self, X: Checked) -> FloatArray:
        X = X if sparse.issparse(X) else sparse.csr_array(X)
        shape = (X.shape[0], len(self.weights))
        common = sparse.csr_array((X.data, self.slots[X.indices], X.indptr), shape)
        products = sparse_product(common, self.weights)
        # Few of the rare features' entries are met, so they are added one by one.
        starts = self.rare.indptr[X.indices]
        counts = self.rare.indptr[X.indices + 1] - starts
        ends = np.append(0, np.cumsum(counts))
        met = np.arange(ends[-1]) + np.repeat(starts - ends[:-1], counts)
        cells = np.repeat(
            np.arange(0, products.size, len(self)), np.diff(ends[X.indptr])
        )
        cells += self.rare.indices[met]
        np.add.at(
            products.reshape(-1), cells, self.rare.data[met] * np.repeat(X.data, counts)
        )
        return self._to_margins(products, self.intercepts)


def _narrow(matrix: Any) -> tuple[IntArray, IntArray]:
    """Its indices, in 32 bits if they fit."""
    dtype = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    return matrix.indices.astype(dtype), matrix.indptr.astype(dtype)
