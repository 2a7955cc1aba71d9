"""Naive Bayes: each set of classes that is a side of some column is held once."""

import numpy as np

from ..._runtime.types import Checked, Estimator, FloatArray, IntArray
from ..log_odds import made_finite
from ..margin import off_threshold
from .base import PooledStore
from .stripped import StrippedEstimators


class GaussianStore(PooledStore):
    min_rows = 512
    accepts_sparse = False
    per_column = ("sides", "epsilons")
    bound = None

    def __init__(
        self,
        example: Estimator,
        sides: IntArray,
        moments: tuple[FloatArray, ...],
        epsilons: FloatArray,
    ) -> None:
        self.stripped = StrippedEstimators(("theta_", "var_"))
        self.stripped.add(example)
        self.sides, self.epsilons = sides, epsilons
        self.totals, self.means, self.variances = moments

    def estimator(self, index: int) -> Estimator:
        sides, epsilon = self.sides[:, index], self.epsilons[index]
        return self.stripped.build(
            index,
            theta_=self.means[sides],
            var_=self.variances[sides] + epsilon,
            epsilon_=epsilon,
            class_count_=self.totals[sides],
            class_prior_=self.totals[sides] / self.totals[sides].sum(),
        )

    def _keep_sides(self, kept: IntArray) -> None:
        moments = self.totals, self.means, self.variances
        self.totals, self.means, self.variances = (moment[kept] for moment in moments)

    def scratch_size(self) -> int:
        return self.means.shape[1]

    def _margins(self, X: Checked) -> FloatArray:
        n_columns = len(self.epsilons)
        flat_sides = self.sides.ravel()
        uses = np.split(np.argsort(flat_sides), np.cumsum(np.bincount(flat_sides))[:-1])
        log_joint = np.empty((2 * n_columns, len(X)))
        # Side by side: one expanded quadratic for all would cancel badly wherever a
        # feature is constant within a class.
        for side in np.unique(flat_sides):
            slots = uses[side]
            variances = self.variances[side] + self.epsilons[slots % n_columns, None]
            constant = np.log(self.totals[side]) - np.log(variances).sum(axis=1) / 2
            squares = np.square(X - self.means[side])
            log_joint[slots] = constant[:, None] - (0.5 / variances) @ squares.T
        log_odds = log_joint[n_columns:] - log_joint[:n_columns]
        return off_threshold(made_finite(log_odds.T, self.bound), -1)


class MultinomialStore(PooledStore):
    bound = None

    def __init__(
        self,
        example: Estimator,
        sides: IntArray,
        totals: FloatArray,
        counts: FloatArray,
    ) -> None:
        self.stripped = StrippedEstimators(("feature_count_", "feature_log_prob_"))
        self.stripped.add(example)
        self.sides, self.totals, self.counts = sides, totals, counts
        smoothed = counts + example.alpha
        log_probs = np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True))
        # d x sides, since SciPy would copy the transpose for every sparse product.
        self.log_probs = np.ascontiguousarray(log_probs.T)

    def estimator(self, index: int) -> Estimator:
        sides = self.sides[:, index]
        log_priors = self._log_totals()[sides]
        return self.stripped.build(
            index,
            class_count_=self.totals[sides],
            class_log_prior_=log_priors - np.logaddexp(*log_priors),
            feature_count_=self.counts[sides],
            feature_log_prob_=self.log_probs.T[sides],
        )

    def _keep_sides(self, kept: IntArray) -> None:
        self.totals, self.counts = self.totals[kept], self.counts[kept]
        self.log_probs = self.log_probs.take(kept, axis=1)

    def scratch_size(self) -> int:
        return len(self.totals)

    def _margins(self, X: Checked) -> FloatArray:
        log_joint = np.ascontiguousarray((X @ self.log_probs + self._log_totals()).T)
        negative, positive = self.sides
        log_odds = log_joint[positive] - log_joint[negative]
        return off_threshold(made_finite(log_odds.T, self.bound), -1)

    def _log_totals(self) -> FloatArray:
        return np.log(self.totals) * self.stripped.template.fit_prior
