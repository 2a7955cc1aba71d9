"""A linear SVM for each class against the rest."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from .._folds.cross_fit import Split, plan_folds
from .._inputs.training_data import TrainingData
from .._runtime.chunks import sample_of
from .._runtime.types import FloatArray, IntArray, Matrix
from .._tables.encoders import SparseEncoder
from .base import FittedMember
from .task import Candidate, NamedMember, Task

# The softmax weighs the margins by how they do, so they need not be exact. A pass
# over so many entries for all classes is slow enough to stop sooner still.
_TOLERANCE, _ROUGH_TOLERANCE, _MANY_ENTRIES = 0.05, 1.0, 10**7
# C is chosen on the columns of so many classes.
_N_CLASSES_TRIED = 8
# The mean of folds that each train on this share of the rows is as good as a last fit.
_MOST_OF_THE_ROWS = 0.7
UNSEEN_MARGIN = -1.0
# One class against the rest comes into question at about this margin.
DOUBTFUL_MARGIN = -0.5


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

    def margins(self, X: Matrix) -> FloatArray:
        """A class that it has not seen is on the wrong side."""
        margins = np.full((X.shape[0], self.n_classes), UNSEEN_MARGIN)
        margins[:, self.classes] = X @ self.weights + self.intercepts
        return margins

    def summaries(self, X: Matrix) -> FloatArray:
        margins = self.margins(X)
        return np.array([margins, np.tanh(margins - DOUBTFUL_MARGIN)])

    @property
    def known_classes(self) -> IntArray:
        return self.classes


@dataclass
class LinearMember(NamedMember):
    name = "linear"
    views = (
        "dense numbers",
        "levels",
        "texts",
        "sparse numbers",
    )

    strengths: tuple[float, ...] = (0.03, 0.1, 0.3, 1.0)
    """The values of C to try."""
    has_subjects: bool = False
    """Folds that lack a subject would favour a low C, and dilute its weights."""
    _fits: dict[bytes, Any] = field(default_factory=dict)

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        # The other members see all of a table that is not sparse.
        if task.table.is_sparse:
            return None
        return "there is no text, sparse X or large category"

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        encoder = SparseEncoder.learn(task.table, task.n_classes)
        if task.has_subjects:
            # At the high C that subjects need, splines would follow noise.
            encoder.knots = encoder.knots[:0]
        # Reading texts takes too long to do it again in each fold.
        data = replace(task.data, X=encoder(task.table))
        member = cls(data, task.seed, task.n_jobs, has_subjects=task.has_subjects)
        return Candidate(cls.name, member, encoder)

    @property
    def usual_slopes(self) -> list[float]:
        return [2.0, 2.0]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedLinear:
        return self._fit(self.training_data(rows), self._C)

    def fit_folds(self, folds: list[Split]) -> Iterable[Any]:
        """Each fold is fitted once, though the boosting on its margins asks too."""
        new = {fold.key: fold for fold in folds if fold.key not in self._fits}
        # The workers need C, but not the earlier fits.
        worker = replace(self, _fits={})
        worker._C = self._C
        self._fits |= zip(
            new, NamedMember.fit_folds(worker, [*new.values()]), strict=True
        )
        return [self._fits[fold.key] for fold in folds]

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
        """Each row's margins from a fit that has not seen it."""
        n, k = len(self.data.y), len(self.data.classes)
        margins, is_done = np.full((n, k), UNSEEN_MARGIN), np.zeros(n, bool)

        def fill_in(folds: list[Split]) -> None:
            for fold, fit in zip(folds, self.fit_folds(folds), strict=True):
                # A fold may test only a sample of the rows that it holds out.
                rows = np.setdiff1d(np.flatnonzero(~is_done), fold.train)
                rows = np.union1d(rows, fold.test)
                if fit is not None:
                    margins[rows], is_done[rows] = fit.margins(self.inputs(rows)), True

        fill_in(self.all_folds)
        if not is_done.all():
            # The user's folds train on some rows every time.
            own = margins[is_done]
            was_done = is_done.copy()
            fill_in(plan_folds(None, self.data).folds)
            margins[was_done] = own
        return margins

    @cached_property
    def _C(self) -> float:
        """The one whose squared hinge loss is least on the first fold."""
        if not self.all_folds or self.has_subjects:
            return 1.0
        train, test, weights = self.all_folds[0]
        known = np.unique(self.data.y[train])
        if len(known) < 2:
            return 1.0
        tried, data = sample_of(known, _N_CLASSES_TRIED), self.training_data(train)
        # The classes that are not tried are merged into one, which is far quicker.
        rest = np.setdiff1d(known, tried)
        if len(rest):
            data = replace(data, y=np.where(np.isin(data.y, rest), rest[0], data.y))
        X, signs = self.inputs(test), np.where(self.data.y[test, None] == tried, 1, -1)

        def loss(C: float) -> float:
            shortfalls = np.maximum(
                1 - signs * self._fit(data, C).margins(X)[:, tried], 0
            )
            return float(weights @ np.sum(shortfalls**2, axis=1))

        return min(self.strengths, key=loss)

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
