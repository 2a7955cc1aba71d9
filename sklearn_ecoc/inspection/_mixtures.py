"""Score rows of numbers that lie between a baseline and a sample."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.frames.headers import column_names, is_frame
from .._runtime.types import FloatArray, IntArray, Rows, Sparse
from .._tables.mixing import mix_rows
from ._shapley import Mixtures


def number_mixtures(
    score: Callable[[Rows], FloatArray], X: Rows, background: Rows
) -> list[Mixtures]:
    """One for each row of the background."""
    if is_frame(X) and is_frame(background):
        background = background[column_names(X)]
    # Sparse rows are mixed by adding, which a gap would spoil.
    values, others = (
        check_array(
            each,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite=sparse.issparse(X) or "allow-nan",
            input_name=name,
        )
        for name, each in (("X", X), ("background", background))
    )
    rows = (sparse.csr_array(others[[at]]) for at in range(others.shape[0]))
    if sparse.issparse(values):
        return [_of_sparse(score, sparse.csr_array(values), row) for row in rows]
    return [_of_dense(score, X, values, row.toarray()) for row in rows]


def _of_dense(
    score: Callable[[Rows], FloatArray],
    X: Rows,
    values: FloatArray,
    baseline: FloatArray,
) -> Mixtures:
    def scores(samples: IntArray, masks: Sparse) -> FloatArray:
        if is_frame(X):
            return score(
                mix_rows(X, dict(enumerate(baseline.T)), samples, masks.toarray())
            )
        return score(np.where(masks.toarray(), values[samples], baseline))

    return Mixtures(sparse.csr_array(values != baseline), scores, baseline.size)


def _of_sparse(score: Callable[[Rows], FloatArray], X: Rows, baseline: Any) -> Mixtures:
    def scores(samples: IntArray, masks: Sparse) -> FloatArray:
        rows = baseline[np.zeros_like(samples)] + changes[samples].multiply(masks)
        rows = rows.tocsr().sorted_indices()
        # Some estimators take no wider indices.
        rows.indices = rows.indices.astype(np.int32)
        rows.indptr = rows.indptr.astype(np.int32)
        return score(rows)

    changes = X - baseline[np.zeros(X.shape[0], int)]
    differs = changes != 0
    return Mixtures(differs, scores, np.diff(differs.indptr).max() + baseline.nnz)
