"""Least squares: every column is solved from each class's mean and scatter."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from ..._runtime.chunks import chunks, sample_of
from ..._runtime.types import BoolArray, Checked, Estimator, FloatArray, IntArray
from ..problems import BinaryProblems
from ..stores.linear import LinearRegressionStore, LinearStore
from .base import Solver
from .systems import solve_positive

# Beyond this, the answer depends on the solver, so the estimator's own must give it.
MAX_CONDITION = 1e10
# Up to here a solve costs less than scikit-learn's input checks, whatever the rows.
_FEW_FEATURES = 64


class _ClassStatistics(NamedTuple):
    totals: FloatArray
    means: FloatArray
    scatters: FloatArray


class LeastSquaresSolver(Solver):
    name = "least-squares"
    estimators = (LinearRegression, Ridge, RidgeClassifier)
    # On sparse X these estimators iterate, and stop short of the exact answer.
    accepts_sparse = False

    def _obstacle(self) -> str | None:
        estimator = self.estimator
        is_ridge = type(estimator) is not LinearRegression
        if obstacle := direct_ridge_obstacle(estimator):
            return obstacle
        is_cheap = is_ridge and self.X.shape[1] <= _FEW_FEATURES
        if not (self.scatters_are_small() or is_cheap):
            return "the classes have too few rows for so many features"
        cuts_early = self.X.dtype == np.float32 or getattr(estimator, "tol", 0) > 1e-6
        if cuts_early and not is_ridge:
            return "LinearRegression drops singular values under float32 or a large tol"
        return None

    def solve(self) -> tuple[LinearStore, BoolArray]:
        problems, estimator, X = self.problems, self.estimator, self.X
        d, n_columns = X.shape[1], self.code.shape[1]
        has_no_penalty = type(estimator) is LinearRegression
        kind = LinearRegressionStore if has_no_penalty else LinearStore
        store = kind.like(self.example, n_columns, problems.is_regressor)
        if isinstance(store, LinearRegressionStore):
            store.singular_values = np.zeros((d, n_columns))

        alpha = np.asarray(getattr(estimator, "alpha", 0.0)).item()
        # Measured from a typical row, features with a large offset lose no digits.
        typical = X[sample_of(np.arange(len(X)))].astype(np.float64)
        origin = np.median(typical, axis=0) * estimator.fit_intercept
        classes = _class_statistics(problems, X, self.weights, origin)
        is_solved = np.empty(n_columns, dtype=bool)
        for part in chunks(n_columns, d * (d + self.code.column_sizes.max())):
            members, signs = self.code.padded_members(part)
            factors = self._class_factors(members, signs)
            targets = (signs + 1) / 2 if problems.is_regressor else signs
            gram, moment, mean, mean_target = _normal_equations(
                classes, members, factors, targets, estimator.fit_intercept
            )
            np.einsum("cii->ci", gram)[...] += alpha
            is_sound = np.isfinite(gram).all(axis=(1, 2))
            gram[~is_sound] = np.eye(d)
            # The trace bounds the largest eigenvalue, and alpha the least.
            if np.einsum("cii->c", gram).max() >= alpha * MAX_CONDITION:
                eigenvalues = np.linalg.eigvalsh(gram)
                is_sound &= eigenvalues[:, -1] < eigenvalues[:, 0] * MAX_CONDITION
                gram[~is_sound] = np.eye(d)
                if isinstance(store, LinearRegressionStore):
                    store.singular_values[:, part] = np.sqrt(abs(eigenvalues.T[::-1]))

            moment[~is_sound] = 0
            coef = solve_positive(gram, moment[..., None])[..., 0]
            store.set_planes(part, coef, mean + origin, mean_target)
            is_solved[part] = is_sound
        return store, is_solved


def direct_ridge_obstacle(estimator: Estimator) -> str | None:
    is_direct = getattr(estimator, "solver", "auto") in ("auto", "cholesky", "svd")
    if estimator.positive or not is_direct:
        return "the estimator's own solver is iterative"
    return None


def _class_statistics(
    problems: BinaryProblems, X: Checked, weights: FloatArray, origin: FloatArray
) -> _ClassStatistics:
    k, d = len(problems.group_sizes), X.shape[1]
    totals, means, scatters = np.zeros(k), np.zeros((k, d)), np.zeros((k, d, d))
    for j in np.flatnonzero(problems.group_sizes).tolist():
        rows = problems.group_rows(j)
        own, points = weights[rows], X[rows] - origin
        totals[j] = own.sum()
        means[j] = own @ points / totals[j]
        points -= means[j]
        points *= np.sqrt(own)[:, None]
        scatters[j] = points.T @ points
    return _ClassStatistics(totals, means, scatters)


def _normal_equations(
    classes: _ClassStatistics,
    members: IntArray,
    factors: FloatArray,
    targets: Any,
    centre: bool,
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Each column's X'WX and X'Wt, and the means of X and t that they are about."""
    (n_columns, width), (k, d) = members.shape, classes.means.shape
    totals = factors * classes.totals[members]
    with np.errstate(invalid="ignore"):
        shares = centre * totals / totals.sum(axis=1, keepdims=True)
    mean = np.einsum("cm,cmd->cd", shares, classes.means[members])
    mean_target = np.vecdot(shares, targets)

    # The scatter of a union is that within its classes plus that between them.
    picks = sparse.csr_array(
        (factors.ravel(), members.ravel(), np.arange(n_columns + 1) * width),
        shape=(n_columns, k),
    )
    gram = (picks @ classes.scatters.reshape(k, -1)).reshape(-1, d, d)
    offsets = classes.means[members] - mean[:, None]
    weighted = totals[..., None] * offsets
    gram += weighted.mT @ offsets
    moment = np.einsum("cm,cmd->cd", targets - mean_target[:, None], weighted)
    return gram, moment, mean, mean_target
