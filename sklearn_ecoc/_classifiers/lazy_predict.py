"""Predict one-vs-one with linear columns, without reading every duel."""

from typing import Any

import numpy as np
from scipy import sparse

from .._columns.columns import Columns
from .._columns.stores.linear import LinearStore
from .._runtime.chunks import chunks
from .._runtime.types import FloatArray, IntArray, Rows
from ..codes._code import Code
from ..decoding._lazy import lazy_winners

# With fewer, one product for all duels is as fast.
_LEAST_CLASSES = 32
# Reading one class's duels for a group of rows costs about as much as so many margins.
_COST_OF_A_READ = 12_000
# Two ways to compute a margin differ by less than this many rounding errors.
_ROUNDING = 1000


def can_be_lazy(columns: Columns, code: Code) -> bool:
    k, n_columns = code.shape
    is_linear = type(columns.store) is LinearStore and len(columns.store) == n_columns
    return is_linear and k >= _LEAST_CLASSES and code.round_robin is not None


def gains_from_laziness(X: Rows, code: Code) -> bool:
    (k, n_columns), n_samples = code.shape, X.shape[0]
    # The search itself costs about as much as eight reads.
    n_reads = 8 + min(n_samples, 2 * k)
    pays = n_samples * n_columns >= _COST_OF_A_READ * n_reads
    return pays and not sparse.issparse(X)


def predict_lazily(columns: Columns, code: Code, X: FloatArray) -> IntArray:
    """Each row's class of least perceptron loss, or ``UNDECIDED``."""
    store: Any = columns.store
    round_robin: Any = code.round_robin
    (duels, signs), k = round_robin, code.shape[0]
    coef, intercepts = columns.summed_planes(code)
    precision = _ROUNDING * np.finfo(np.result_type(X, store.weights)).eps

    def winners(X: FloatArray) -> IntArray:
        def leads_of(j: int, rows: IntArray) -> FloatArray:
            return store.margins(X[rows], duels[j]) * signs[j]

        return lazy_winners(X @ coef + intercepts, leads_of, precision)

    # A row has up to k / 25 candidates at once, each with k leads.
    parts = chunks(len(X), k * (1 + k // 200), at_least=100 * k)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.concatenate([winners(X[part]) for part in parts])
