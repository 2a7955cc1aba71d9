"""Take rows of X, whatever its type, and never let the user's copy change."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, indexable
from sklearn.utils.validation import validate_data

from ..._runtime.sklearn_private import safe_indexing
from ..._runtime.types import Estimator, IntArray, Rows
from .headers import batch_as_table, is_arrow


def as_rows(X: Rows, *, pairwise: bool) -> Rows:
    """X as it came, except where its rows could not be taken or safely shared."""
    if pairwise:
        X = check_array(X, accept_sparse=True, ensure_all_finite=False, input_name="X")
    if isinstance(X, np.ndarray):
        return X
    if X is None:
        raise ValueError("Expected array-like X, got None.")
    (X,) = indexable(batch_as_table(X))
    if sparse.issparse(X) and not X.has_canonical_format:
        # Estimators sort indices in place, which fails on joblib's read-only arrays.
        X = X.copy()
        X.sum_duplicates()
    return X


def take_rows(X: Rows, rows: IntArray | slice) -> Rows:
    if isinstance(X, np.ndarray):
        return X[rows]
    if is_arrow(X):  # which scikit-learn 1.6 cannot index
        return X[rows] if isinstance(rows, slice) else X.take(rows)
    return safe_indexing(X, rows)


def protected(X: Rows) -> Rows:
    """A read-only view or a copy of X, for an estimator that may work in place."""
    if isinstance(X, np.ndarray) and _has_finite_sum(X):
        view = X.view()
        view.flags.writeable = False
        return view
    return X.copy() if hasattr(X, "copy") else X


def _has_finite_sum(X: Rows) -> bool:
    # Otherwise scikit-learn's trees look for NaN with code that needs a writable array.
    with np.errstate(over="ignore", invalid="ignore"):
        return X.dtype.kind != "f" or bool(np.isfinite(X.sum()))


def record_features(model: Estimator, X: Rows, fitted: Iterator[Estimator]) -> None:
    """Set ``n_features_in_`` and ``feature_names_in_`` where X has features."""
    # A list of lists is a table only if the estimator says so: it may hold tokens.
    if not isinstance(X, list | tuple) or hasattr(next(fitted, None), "n_features_in_"):
        validate_data(model, X, skip_check_array=True)


def check_features(model: Estimator, X: Rows) -> None:
    """Check that X has the features that the model was fitted on."""
    n_features = getattr(model, "n_features_in_", None)
    shape = getattr(X, "shape", ())
    if n_features is not None and len(shape) == 1:
        raise ValueError(
            f"Expected a 2D X with {n_features} features, got shape {shape}. Reshape "
            "your data with X.reshape(1, -1) if it holds one sample."
        )
    # scikit-learn's check would take longer than the whole prediction of one row.
    is_plain_match = isinstance(X, np.ndarray) and shape[1:] == (n_features,)
    if not is_plain_match or hasattr(model, "feature_names_in_"):
        validate_data(model, X, reset=False, skip_check_array=True)
