"""A linear SVM for each class against the rest."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from .._folds.cross_fit import Split
from .._runtime.types import FloatArray, IntArray
from .._tables.encoders import SparseEncoder
from .base import FittedMember
from .task import Candidate, NamedMember, Task


@dataclass
class FittedLinear(FittedMember):
    weights: FloatArray
    intercepts: FloatArray
    classes: IntArray
    n_classes: int

    def summaries(self, X: Any) -> FloatArray:
        margins = np.zeros((X.shape[0], self.n_classes))
        margins[:, self.classes] = X @ self.weights + self.intercepts
        return np.array([margins, np.tanh(margins + 0.5)])

    @property
    def known_classes(self) -> IntArray:
        return self.classes


class LinearMember(NamedMember):
    name = "linear"
    views = ("dense numbers", "levels", "texts", "sparse numbers")

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        # The other members see all of a table that is not sparse.
        if task.table.is_sparse:
            return None
        return "there is no text, sparse X or large category"

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        encoder = SparseEncoder.learn(task.table, task.n_classes)
        # Reading texts takes too long to do it again in each fold.
        data = replace(task.data, X=encoder(task.table))
        return Candidate(cls.name, cls(data, task.seed, task.n_jobs), encoder)

    @property
    def usual_slopes(self) -> list[float]:
        return [2.0, 2.0]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedLinear:
        data = self.training_data(rows)
        # The softmax weighs these margins by how they do, so they need not be exact.
        svm = LinearSVC(dual=True, tol=0.01, random_state=self.seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm.fit(data.X, data.y, data.sample_weight)
        # Two classes share one column.
        signs = np.array([-1, 1] if len(svm.classes_) == 2 else [1], np.float32)
        weights = np.ascontiguousarray(svm.coef_.T, np.float32) * signs
        return FittedLinear(
            weights, svm.intercept_ * signs, svm.classes_, len(data.classes)
        )
