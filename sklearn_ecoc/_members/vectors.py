"""Vectors, such as a pretrained model gives: a linear SVM, and the nearest examples."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.metrics import euclidean_distances

from .._folds.cross_fit import Split
from .._runtime.chunks import rows_by_group, sample_of
from .._runtime.types import FloatArray, IntArray, Matrix
from .._tables.vectors import VectorEncoder
from ..decoding._summaries import distance_summary
from .base import FittedMember
from .linear import FittedLinear, LinearMember
from .subclasses.rescaling import group_means
from .task import Candidate, NamedMember, Task

# With few rows of a class, its nearest one says much that a plane cannot.
_N_EXEMPLARS = 50
# Vectors lie closer together than texts' terms do, so they need a higher C.
_STRENGTHS = (0.3, 1.0, 3.0)


@dataclass
class FittedVectors(FittedMember):
    linear: FittedLinear
    means: Matrix
    """One for each known class."""
    exemplars: Matrix
    starts: IntArray
    """Where each known class's exemplars begin."""

    def summaries(self, X: Matrix) -> FloatArray:
        nearest = np.minimum.reduceat(
            _distances(X, self.exemplars), self.starts, axis=1
        )
        nearness = np.zeros((2, X.shape[0], self.linear.n_classes))
        for own, distances in zip(
            nearness, (_distances(X, self.means), nearest), strict=True
        ):
            own[:, self.known_classes] = distance_summary(distances)
        return np.concatenate([self.linear.summaries(X), nearness])

    @property
    def known_classes(self) -> IntArray:
        return self.linear.known_classes

    @property
    def row_size(self) -> int:
        return int(self.exemplars.shape[0])


def _distances(X: Matrix, points: Matrix) -> FloatArray:
    return euclidean_distances(X.astype(np.float64), points.astype(np.float64))


@dataclass
class VectorsMember(NamedMember):
    name = "vectors"
    views = ("vectors",)

    reads: LinearMember = field(kw_only=True)

    @classmethod
    def lacks(cls, task: Task) -> str | None:
        lack = super().lacks(task)
        return lack and f"{lack}, nor texts with a text_encoder"

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        encoder = VectorEncoder.learn(task.table, task.text_encoder)
        data = replace(task.data, X=encoder(task.table))
        linear = LinearMember(data, task.seed, task.n_jobs, strengths=_STRENGTHS)
        return Candidate(cls.name, cls(data, reads=linear), encoder)

    @property
    def usual_slopes(self) -> list[float]:
        return [1.0, 1.0, 2.0, 2.0]

    def fit_folds(self, folds: list[Split]) -> Iterable[FittedVectors | None]:
        pairs = zip(self.reads.fit_folds(folds), folds, strict=True)
        return [fit and self._with_examples(fit, fold.train) for fit, fold in pairs]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedVectors:
        return self._with_examples(self.reads.full_fit, rows)

    def _with_examples(self, linear: FittedLinear, rows: IntArray) -> FittedVectors:
        data = self.training_data(rows)
        groups = np.searchsorted(linear.classes, data.y)
        kept = [sample_of(own, _N_EXEMPLARS) for own in rows_by_group(groups)]
        starts = np.cumsum([0, *map(len, kept[:-1])])
        means = group_means(data.X, groups, data.weights)
        return FittedVectors(linear, means, data.X[np.concatenate(kept)], starts)
