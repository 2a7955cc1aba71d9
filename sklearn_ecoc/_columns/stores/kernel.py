"""Kernel SVMs: each distinct support vector meets each sample once."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC, NuSVC
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ..._runtime.sklearn_private import fitted_gamma
from ..._runtime.types import Checked, Estimator, FloatArray, IntArray
from ..margin import off_threshold
from .base import ColumnStore, flat
from .estimators import EstimatorStore
from .stripped import StrippedEstimators

KERNEL_SVMS = (SVC, NuSVC)
KERNELS = ("linear", "poly", "rbf", "sigmoid")

# Distances from dot products lose about gamma * |x|^2 * 1e-16 in the exponent.
_MAX_EXPONENT = 1e6
_LOG2_E = float(1 / np.log(2))


class KernelStore(ColumnStore):
    """Holds each support vector once, however many columns rest on it."""

    min_rows = 512
    per_column = ("intercepts",)

    def __init__(self, estimators: Iterable[Estimator]) -> None:
        self.stripped = StrippedEstimators(("support_vectors_",))
        self.supports: list[IntArray] = []
        numbers: dict[bytes, int] = {}
        parts, duals, intercepts = [], [], []
        by_gamma = defaultdict(list)
        for index, svm in enumerate(estimators):
            n_known = len(numbers)
            keys = _row_keys(svm.support_vectors_)
            support = np.array(
                [numbers.setdefault(key, len(numbers)) for key in keys], np.intp
            )
            # A vector is new where its number exceeds all before it.
            highest = np.maximum.accumulate(np.concatenate([[n_known - 1], support]))
            parts.append(svm.support_vectors_[support > highest[:-1]])
            self.supports.append(support)
            self.stripped.add(svm)
            duals.append(flat(svm.dual_coef_))
            intercepts.append(svm.intercept_[0])
            by_gamma[1.0 if svm.kernel == "linear" else fitted_gamma(svm)].append(index)

        is_sparse = sparse.issparse(parts[0])
        self.vectors = sparse.vstack(parts, "csr") if is_sparse else np.vstack(parts)
        # Measured from the centre, dense features with a large offset lose no digits.
        self.centre = (
            None if is_sparse else self.vectors.sum(axis=0) / max(len(self.vectors), 1)
        )
        centred = self.vectors if is_sparse else self.vectors - self.centre
        self.squared_norms = row_norms(centred, squared=True)
        self.intercepts = np.array(intercepts)
        # Columns with the same gamma share the kernel's values too.
        self.groups = [
            (gamma, np.array(columns), *self._merge(columns, duals))
            for gamma, columns in by_gamma.items()
        ]

    def _merge(
        self, columns: list[int], duals: list[FloatArray]
    ) -> tuple[IntArray, Any]:
        """The vectors that some columns rest on, and the columns' weights on them."""
        if len(columns) == 1:
            return self.supports[columns[0]], duals[columns[0]][None]
        supports = [self.supports[index] for index in columns]
        used, positions = np.unique(np.concatenate(supports), return_inverse=True)
        ends = np.cumsum([0, *map(len, supports)])
        weights = np.concatenate([duals[index] for index in columns])
        shape = (len(columns), len(used))
        return used, sparse.csr_array((weights, positions, ends), shape)

    def estimator(self, index: int) -> Estimator:
        vectors = self.vectors[self.supports[index]]
        return self.stripped.build(index, support_vectors_=vectors)

    def take(self, columns: IntArray) -> Any:
        if not len(columns):
            return EstimatorStore([])
        return KernelStore(map(self.estimator, columns))

    def scratch_size(self) -> int:
        return self.vectors.shape[0]

    def _margins(self, X: Checked) -> FloatArray:
        svm = self.stripped.template
        X = X.astype(np.float64, copy=False)
        if svm.kernel == "rbf":
            shared = self._rbf_exponents(X)
        else:
            shared = safe_sparse_dot(self.vectors, X.T, dense_output=True)
        shared = np.ascontiguousarray(shared)

        margins = np.empty((len(self.intercepts), X.shape[0]))
        for gamma, columns, used, weights in self.groups:
            kernel = shared.take(used, axis=0)
            kernel *= gamma
            if svm.kernel == "rbf":
                np.exp2(kernel, out=kernel)
            elif svm.kernel == "poly":
                kernel = _power(kernel + svm.coef0, svm.degree)
            elif svm.kernel == "sigmoid":
                kernel = np.tanh(kernel + svm.coef0)
            margins[columns] = weights @ kernel
        return off_threshold(margins.T + self.intercepts, +1)

    def is_accurate(self) -> bool:
        if self.stripped.template.kernel != "rbf":
            return True
        gamma = max(group[0] for group in self.groups)
        return bool(gamma * self.squared_norms.max(initial=0) <= _MAX_EXPONENT)

    def _rbf_exponents(self, X: Checked) -> FloatArray:
        """-|v - x|^2 in base 2, whose powers are a little cheaper than e's."""
        shift = 0.0
        if self.centre is not None:
            X = (X.toarray() if sparse.issparse(X) else X) - self.centre
            shift = 2 * X @ self.centre
        result = safe_sparse_dot(self.vectors, 2 * _LOG2_E * X.T, dense_output=True)
        result -= _LOG2_E * (row_norms(X, squared=True) + shift)
        result -= _LOG2_E * self.squared_norms[:, None]
        return result


def _row_keys(vectors: Any) -> list[bytes]:
    # By value, since support_ counts only a column's own rows.
    if not sparse.issparse(vectors):
        return vectors.view(f"V{vectors.shape[1] * vectors.itemsize}").ravel().tolist()
    rows = (slice(*ends) for ends in pairwise(vectors.indptr))
    return [
        vectors.indices[row].tobytes() + vectors.data[row].tobytes() for row in rows
    ]


def _power(values: FloatArray, degree: int) -> FloatArray:
    """Repeated products, which are far faster than NumPy's general power."""
    result = np.ones_like(values)
    for _ in range(degree):
        result *= values
    return result
