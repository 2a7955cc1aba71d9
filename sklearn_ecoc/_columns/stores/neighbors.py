"""Nearest neighbours: search each class once, and merge the results by column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors

from ..._runtime.sklearn_private import fitted_search
from ..._runtime.types import Checked, Estimator, FloatArray, IntArray
from ...codes._code import Code
from ..log_odds import log_ratio, made_finite
from ..margin import off_threshold
from .base import PooledStore


class NeighborsStore(PooledStore):
    """Holds the training rows, as each column would, and an index for each class."""

    min_rows = 2048

    def __init__(self, first: Estimator, code: Code, X: Checked, y: IntArray) -> None:
        self.side_classes, self.sides = code.distinct_sides()
        self.X, self.y = X, y
        self.unfitted = clone(first)
        self.feature_names = getattr(first, "feature_names_in_", None)

        params = first.get_params(deep=False) | {"algorithm": fitted_search(first)}
        del params["weights"]
        sizes = np.bincount(self.y, minlength=code.shape[0])
        self.searchers = [
            NearestNeighbors(**params).fit(self.X[self.y == j]) if size else None
            for j, size in enumerate(sizes)
        ]

    def estimator(self, index: int) -> Estimator:
        negative, positive = (
            np.isin(self.y, self.side_classes[side]) for side in self.sides[:, index]
        )
        rows = np.flatnonzero(negative | positive)
        estimator = clone(self.unfitted).fit(self.X[rows], positive[rows].astype(int))
        if self.feature_names is not None:
            estimator.feature_names_in_ = self.feature_names
        return estimator

    def _keep_sides(self, kept: IntArray) -> None:
        self.side_classes = [self.side_classes[side] for side in kept]
        classes = {j for members in self.side_classes for j in members}
        self.searchers = [
            searcher if j in classes else None
            for j, searcher in enumerate(self.searchers)
        ]
        is_kept = np.isin(self.y, list(classes))
        self.X, self.y = self.X[is_kept], self.y[is_kept]

    def scratch_size(self) -> int:
        n_lists = len(self.searchers) + len(self.side_classes)
        return 2 * self.unfitted.n_neighbors * n_lists

    def _margins(self, X: Checked) -> FloatArray:
        nearest = self._nearest_by_side(X)
        negative, positive = self.sides
        votes = np.zeros((2, len(positive), X.shape[0]))
        has_twin = (nearest[0].real == 0)[self.sides].any(axis=0)
        # Of two sorted lists of K, the K least overall are the lesser of each pair
        # formed by reading one list forwards and the other backwards.
        for forwards, backwards in zip(nearest, nearest[::-1], strict=True):
            ours, theirs = forwards[positive], backwards[negative]
            wins = ours < theirs
            weight: Any = 1.0
            if self.unfitted.weights == "distance":
                distances = np.minimum(ours.real, theirs.real)
                # Neighbours at distance 0 share all the votes among them.
                with np.errstate(divide="ignore"):
                    weight = np.where(has_twin, distances == 0, 1 / distances)
            votes[1] += wins * weight
            votes[0] += ~wins * weight
        log_odds = made_finite(log_ratio(votes[1], votes[0]), self.bound)
        return off_threshold(log_odds.T, -1)

    def _nearest_by_side(self, X: Checked) -> NDArray[np.complex128]:
        """Each side's K nearest rows, sorted, as K x sides x samples.

        A neighbour is its distance plus i times its row number. NumPy orders complex
        numbers by their real part first, so a tie goes to the earlier row, as in a
        search of all rows, and not to one of the sides.
        """
        K, n = self.unfitted.n_neighbors, X.shape[0]
        # scikit-learn's fast search, with its order of ties, needs a single float type.
        if self.X.dtype.kind == "f":
            X = X.astype(self.X.dtype, copy=False)
        by_class = np.full((n, len(self.searchers), K), np.inf, dtype=np.complex128)
        for j, searcher in enumerate(self.searchers):
            if searcher is not None:
                n_found = min(K, searcher.n_samples_fit_)
                distances, found = searcher.kneighbors(X, n_found)
                rows = np.flatnonzero(self.y == j)[found]
                by_class[:, j, :n_found] = distances + 1j * rows

        nearest = np.empty((K, len(self.side_classes), n), dtype=np.complex128)
        for side, members in enumerate(self.side_classes):
            pooled = np.partition(by_class[:, members].reshape(n, -1), K - 1)
            nearest[:, side] = np.sort(pooled[:, :K]).T
        return nearest
