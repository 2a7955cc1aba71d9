"""Nearest neighbours: index each class once, where that finds the same neighbours."""

from functools import cached_property

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import get_tags

from ..._runtime.sklearn_private import fitted_search
from ..._runtime.types import BoolArray, Estimator
from ..stores.neighbors import NeighborsStore
from .base import Solver


class NeighborsSolver(Solver):
    name = "neighbours"
    estimators = (KNeighborsClassifier,)

    @cached_property
    def example(self) -> Estimator:
        return self._fit_example(self.sizes.argmax())

    @property
    def is_minkowski(self) -> bool:
        return self.estimator.metric in ("minkowski", "euclidean", "manhattan")

    def _obstacle(self) -> str | None:
        knn, class_sizes = self.estimator, self.problems.group_sizes
        tags = get_tags(knn).input_tags
        if self.problems.groups is not None:
            return "the columns are between sub-classes"
        if callable(knn.weights):
            return "the weights are a function"
        if tags.pairwise or tags.allow_nan:
            return f"the metric is {knn.metric!r}"
        # The example is fitted first, so the estimator itself refuses a bad number.
        if self.example.n_neighbors > self.sizes.min():
            return "a column has fewer rows than n_neighbors"

        is_brute = fitted_search(self.example) == "brute"
        # Merging classes beats searching their union only if that would visit every
        # row, and their neighbours are a small part of those rows.
        merging_pays = is_brute and 4 * knn.n_neighbors <= class_sizes.mean()
        if self.code.column_sizes.max() > 2 and not merging_pays:
            return "searching each column's classes together is faster"
        # Of many tied rows, this search returns the earliest. Others return any, which
        # would hide how many of them each class has.
        if is_brute and self.is_minkowski:
            return None
        fingerprints = self.X @ np.random.default_rng(0).random(self.X.shape[1])
        is_varied = len(np.unique(fingerprints)) >= 0.99 * len(fingerprints)
        return None if is_varied else "over 1% of the rows are repeats"

    def solve(self) -> tuple[NeighborsStore, BoolArray]:
        used = np.flatnonzero(self.code.row_sizes)
        rows = np.sort(
            np.concatenate([self.problems.group_rows(j) for j in used.tolist()])
        )
        X, y = self.X[rows], self.problems.data.y[rows]
        if self.is_minkowski or X.dtype.kind == "f":
            # Queries are cast to this type, which must not round them.
            X = X.astype(np.float64, copy=False)
        store = NeighborsStore(self.example, self.code, X, y)
        return store, np.ones(len(store), dtype=bool)
