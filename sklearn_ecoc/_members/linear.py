"""A linear SVM for each class against the rest: on all features, or on vectors."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from .._folds.cross_fit import Split
from .._inputs.training_data import TrainingData
from .._runtime.chunks import sample_of
from .._runtime.types import FloatArray, IntArray
from .._tables.encoders import SparseEncoder
from .._tables.vectors import VectorEncoder
from .base import FittedMember
from .task import Candidate, Encoder, NamedMember, Task

# The softmax weighs the margins by how they do, so they need not be exact. A pass
# over so many entries for all classes is slow enough to stop sooner still.
_TOLERANCE, _ROUGH_TOLERANCE, _MANY_ENTRIES = 0.05, 1.0, 10**7
# C is chosen among these, on the columns of so many classes.
_STRENGTHS, _N_CLASSES_TRIED = (0.03, 0.1, 0.3, 1.0), 8
# The mean of folds that each train on this share of the rows is as good as a last fit.
_MOST_OF_THE_ROWS = 0.7
UNSEEN_MARGIN = -1.0


@dataclass
class FittedLinear(FittedMember):
    weights: FloatArray
    intercepts: FloatArray
    classes: IntArray
    n_classes: int

    @classmethod
    def mean_of(cls, fits: Sequence[Self]) -> Self:
        """Each class's column is the mean of those of the fits that know it."""
        classes, counts = np.unique(
            np.hstack([fit.classes for fit in fits]), return_counts=True
        )
        weights = np.zeros((len(fits[0].weights), len(classes)), np.float32)
        intercepts = np.zeros(len(classes))
        for fit in fits:
            is_known = np.isin(classes, fit.classes)
            own = slice(None) if is_known.all() else is_known
            weights[:, own] += fit.weights
            intercepts[own] += fit.intercepts
        weights /= counts
        return cls(weights, intercepts / counts, classes, fits[0].n_classes)

    def margins(self, X: Any) -> FloatArray:
        """A class that it has not seen is on the wrong side."""
        margins = np.full((X.shape[0], self.n_classes), UNSEEN_MARGIN)
        margins[:, self.classes] = X @ self.weights + self.intercepts
        return margins

    def summaries(self, X: Any) -> FloatArray:
        margins = self.margins(X)
        return np.array([margins, np.tanh(margins + 0.5)])

    @property
    def known_classes(self) -> IntArray:
        return self.classes


@dataclass
class LinearMember(NamedMember):
    name = "linear"
    views: ClassVar[tuple[str, ...]] = (
        "dense numbers",
        "levels",
        "texts",
        "sparse numbers",
    )

    has_subjects: bool = False
    """Folds that lack a subject would favour a low C, and dilute its weights."""
    _fits: dict[int, Any] = field(default_factory=dict)
    """By the number of the fold."""

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        # The other members see all of a table that is not sparse.
        if task.table.is_sparse:
            return None
        return "there is no text, sparse X or large category"

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        encoder = cls._encoder(task)
        # Reading texts takes too long to do it again in each fold.
        data = replace(task.data, X=encoder(task.table))
        member = cls(data, task.seed, task.n_jobs, has_subjects=task.has_subjects)
        return Candidate(cls.name, member, encoder)

    @classmethod
    def _encoder(cls, task: Task) -> Encoder:
        encoder = SparseEncoder.learn(task.table, task.n_classes)
        # At the high C that subjects need, splines would follow noise.
        return (
            replace(encoder, knots=encoder.knots[:0]) if task.has_subjects else encoder
        )

    @property
    def usual_slopes(self) -> list[float]:
        return [2.0, 2.0]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedLinear:
        return self._fit(self.training_data(rows), self._C)

    def fit_folds(self, folds: list[Split]) -> Iterable[Any]:
        numbers = {id(fold): number for number, fold in enumerate(self.all_folds)}
        new = [fold for fold in folds if numbers[id(fold)] not in self._fits]
        # The workers need C, but not the earlier fits.
        worker = replace(self, _fits={})
        worker._C = self._C
        for fold, fit in zip(new, NamedMember.fit_folds(worker, new), strict=True):
            self._fits[numbers[id(fold)]] = fit
        return [self._fits[numbers[id(fold)]] for fold in folds]

    @cached_property
    def full_fit(self) -> FittedLinear:
        rows, folds = self.data.rows_to_fit(), self.all_folds
        can_average = (
            len(folds) > 1
            and not self.has_subjects
            and len(self._fits) >= len(folds) - 1
            and all(len(fold.train) >= _MOST_OF_THE_ROWS * len(rows) for fold in folds)
            and np.isin(rows, np.hstack([fold.train for fold in folds])).all()
        )
        if can_average and all(fits := list(self.fit_folds(folds))):
            return FittedLinear.mean_of(fits)
        return self.fit(rows)

    def held_out_margins(self) -> FloatArray:
        """Each row's margins from a fold that holds it out, if any does."""
        y, k = self.data.y, len(self.data.classes)
        margins = np.full((len(y), k), np.nan)
        for fold, fit in zip(
            self.all_folds, self.fit_folds(self.all_folds), strict=True
        ):
            if fit is not None:
                # A fold may test only a sample of the rows that it holds out.
                rows = np.union1d(
                    fold.test, np.setdiff1d(np.arange(len(y)), fold.train)
                )
                margins[rows] = fit.margins(self.inputs(rows))
        if len(rows := np.flatnonzero(np.isnan(margins[:, 0]))):
            margins[rows] = self.full_fit.margins(self.inputs(rows))
        return margins

    @cached_property
    def _C(self) -> float:
        """The one whose squared hinge loss is least on the first fold."""
        if not self.all_folds or self.has_subjects:
            return _STRENGTHS[-1]
        train, test, weights = self.all_folds[0]
        known = np.unique(self.data.y[train])
        if len(known) < 2:
            return _STRENGTHS[-1]
        tried, data = sample_of(known, _N_CLASSES_TRIED), self.training_data(train)
        rest = np.setdiff1d(known, tried)
        data = replace(data, y=np.where(np.isin(data.y, rest), rest[:1].sum(), data.y))
        X, signs = self.inputs(test), np.where(self.data.y[test, None] == tried, 1, -1)

        def loss(C: float) -> float:
            shortfalls = np.maximum(
                1 - signs * self._fit(data, C).margins(X)[:, tried], 0
            )
            return float(weights @ np.sum(shortfalls**2, axis=1))

        return min(_STRENGTHS, key=loss)

    def _fit(self, data: TrainingData, C: float) -> FittedLinear:
        is_slow = self.data.X.size * len(data.classes) > _MANY_ENTRIES
        tolerance = _ROUGH_TOLERANCE if is_slow else _TOLERANCE
        svm = LinearSVC(C=C, dual=True, tol=tolerance, random_state=self.seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm.fit(data.X, data.y, data.sample_weight)
        # Two classes share one column.
        signs = np.array([-1, 1] if len(svm.classes_) == 2 else [1], np.float32)
        weights = np.ascontiguousarray(svm.coef_.T, np.float32) * signs
        return FittedLinear(
            weights, svm.intercept_ * signs, svm.classes_, len(data.classes)
        )


class VectorsMember(LinearMember):
    name = "vectors"
    views = ("vectors",)

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        return None

    @classmethod
    def _encoder(cls, task: Task) -> Encoder:
        return VectorEncoder.learn(task.table, task.text_encoder)
