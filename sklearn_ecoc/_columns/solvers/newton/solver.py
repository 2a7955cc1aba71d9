"""Logistic regression, linear SVMs and sparse ridge, for a code of duels.

It cannot repeat the digits at which scikit-learn stops. It solves the same problem to a
tighter tolerance, and hands any duel that does not converge to the estimator.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import row_norms

from ...._runtime.chunks import rows_by_group, sample_of
from ...._runtime.sklearn_private import BALANCES_BY_WEIGHT
from ...._runtime.types import BoolArray, Estimator, FloatArray, IntArray, Matrix
from ...stores.linear import LinearStore
from ...stores.sparse_linear import SparseLinearStore
from ..base import Solver
from . import losses
from .duels import Duels, SparseDuels
from .hessian import HessianNewton
from .kernel import KernelNewton
from .method import Objective

# Beyond this, a Hessian costs more than the estimator's own iterations.
_MAX_HESSIAN_FEATURES = 128
# Beyond this, conjugate gradients in single precision get nowhere.
_MAX_KERNEL_SIZE = 1e6
# Steps on so few rows of duels cost next to nothing, so they go to full precision.
_FEW_CELLS = 1000
# About the most numbers that a batch of duels has in any one array.
_BATCH_SIZE = 2**20

# For each estimator, the settings under which it solves the problem that we do.
_SUPPORTED: dict[type, dict[str, tuple[Any, ...]]] = {
    LogisticRegression: {
        "penalty": ("l2", "deprecated"),
        "l1_ratio": (0, None),
        "warm_start": (False,),
        "multi_class": ("auto", "ovr", "deprecated"),
    },
    LinearSVC: {
        "penalty": ("l2",),
        "loss": ("squared_hinge",),
        "multi_class": ("ovr",),
    },
    RidgeClassifier: {"positive": (False,), "max_iter": (None,)},
}


class NewtonSolver(Solver):
    name = "Newton"
    estimators = tuple(_SUPPORTED)

    @cached_property
    def example(self) -> Estimator:
        with warnings.catch_warnings():
            # Its coefficients are not kept.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return self._fit_example(self.sizes.argmin())

    @cached_property
    def is_tall(self) -> bool:
        """Whether steps come from Hessians, and not from conjugate gradients."""
        return not sparse.issparse(self.X) and self.sizes.mean() > self.X.shape[1]

    def _obstacle(self) -> str | None:
        estimator, kind, d = self.estimator, type(self.estimator), self.X.shape[1]
        if kind is RidgeClassifier and not sparse.issparse(self.X):
            return "it takes ridge only on sparse X"
        if self.code.column_sizes.max() > 2:
            return "some columns have more than two classes"
        for name, values in _SUPPORTED[kind].items():
            if (value := getattr(estimator, name, values[0])) not in values:
                return f"{name} is {value!r}"

        if self.is_tall and d > _MAX_HESSIAN_FEATURES:
            return f"X is tall, and has over {_MAX_HESSIAN_FEATURES} features"
        checked, default = self.example, kind()
        has_fewer_steps = (checked.max_iter or 0) < (default.max_iter or 0)
        if checked.tol > default.tol or has_fewer_steps:
            return "tol or max_iter asks for an early stop"
        if not np.isfinite(self._cost()):
            return "there is no penalty"
        size = self._cost() * row_norms(self.X, squared=True).max()
        if not self.is_tall and size > _MAX_KERNEL_SIZE:
            return "the rows are too large for conjugate gradients; scale them"
        return None

    def solve(self) -> tuple[LinearStore, BoolArray]:
        members, signs = self.code.padded_members(slice(None))
        costs = self._cost() * self._class_factors(
            members, signs, self._balanced_sizes()
        )
        # The positive side first.
        order = np.argsort(-signs, axis=1)
        pairs, costs = (
            np.take_along_axis(members, order, 1),
            np.take_along_axis(costs, order, 1),
        )

        objective, X = self._objective(), self.X.astype(np.float64, copy=False)
        is_sparse, origin = sparse.issparse(X), np.zeros(X.shape[1])
        if (
            not is_sparse
            and objective.has_intercept
            and not objective.intercept_penalty
        ):
            # A free intercept lets us centre X, so that an offset costs no digits.
            origin = np.median(X[sample_of(np.arange(len(X)))], axis=0)
            X = X - origin

        layout = SparseDuels if is_sparse else Duels
        method = HessianNewton if self.is_tall else KernelNewton

        def solutions() -> Iterator[tuple[IntArray, Matrix, FloatArray]]:
            for batch in self._batches(pairs):
                duels = layout(self.problems, X, pairs[batch])
                # A duel whose numbers overflow is not done, and goes to the estimator.
                with np.errstate(all="ignore"):
                    solved = method(
                        objective, duels, self.weights, costs[batch]
                    ).solve()
                for numbers, coef, intercepts in solved:
                    # With a class weight of 0 there is no optimum to find.
                    is_solved[batch[numbers]] = costs[batch[numbers]].all(axis=1)
                    yield batch[numbers], coef, intercepts

        is_solved = np.zeros(len(pairs), dtype=bool)
        if is_sparse:
            return SparseLinearStore.of_parts(
                self.example, len(pairs), solutions()
            ), is_solved
        store = LinearStore.like(self.example, len(pairs), is_regressor=False)
        for columns, coef, intercepts in solutions():
            store.set_planes(columns, coef, origin, intercepts)
        return store, is_solved

    def _cost(self) -> float:
        """What the summed loss is multiplied by."""
        if not isinstance(self.estimator, RidgeClassifier):
            return self.estimator.C
        alpha = np.asarray(self.estimator.alpha).item()
        return 1 / (2 * alpha) if alpha else np.inf

    def _objective(self) -> Objective:
        estimator = self.estimator
        loss = {
            LogisticRegression: losses.logistic,
            LinearSVC: losses.squared_hinge,
            RidgeClassifier: losses.squared,
        }[type(estimator)]
        # liblinear penalises the intercept as the weight of a constant feature.
        is_liblinear = getattr(estimator, "solver", "liblinear") == "liblinear"
        is_penalised = is_liblinear and estimator.fit_intercept
        penalty = float(estimator.intercept_scaling) ** -2 if is_penalised else 0.0
        # For one tol, scikit-learn's ridge ends nearer to the optimum than the others.
        tolerance = max(
            (0.1 if loss is losses.squared else 10) * estimator.tol**2, 1e-15
        )
        if not self.is_tall and self.sizes.sum() < _FEW_CELLS:
            tolerance = 1e-15
        return Objective(loss, estimator.fit_intercept, penalty, tolerance)

    def _balanced_sizes(self) -> Any:
        """Each class's total weight, if class_weight="balanced" goes by that."""
        if isinstance(self.estimator, RidgeClassifier) or not BALANCES_BY_WEIGHT:
            return None
        problems = self.problems
        weights = self.weights[problems.grouped_rows]
        return np.bincount(problems.row_groups, weights, len(problems.group_sizes))

    def _batches(self, pairs: IntArray) -> list[IntArray]:
        """The duels between each two blocks of classes, of a size that fits memory."""
        (n, d), size = self.X.shape, self.sizes.sum()
        # Roughly: slots for a part of X's entries, or coefficients, or Hessians.
        if sparse.issparse(self.X):
            size *= self.X.nnz / n / 8
        else:
            size += len(pairs) * d * (d / 4 if self.is_tall else 1)
        # Each batch of Hessians reads the rows anew, so it may be as large as X twice.
        room = max(_BATCH_SIZE, 2 * n * d if self.is_tall else 0)
        n_blocks = int(np.ceil(np.sqrt(size / room)))
        blocks = np.sort(pairs * np.int64(n_blocks) // self.code.shape[0], axis=1)
        tiles = np.unique(blocks @ [n_blocks, 1], return_inverse=True)[1]
        return rows_by_group(tiles)
