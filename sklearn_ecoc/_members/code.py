"""The columns of a fixed code."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from .._columns.columns import Columns
from .._columns.fit import fit_columns
from .._columns.problems import BinaryProblems
from .._folds.cross_fit import Split
from .._runtime.types import FloatArray, IntArray, Rows
from ..codes._code import Code
from ..decoding._scale import typical_size
from ..decoding._summaries import margin_summaries
from .base import FittedMember, Member


@dataclass
class FittedCode(FittedMember):
    code: Code
    columns: Columns
    margin_scale: float
    classes: IntArray

    def summaries(self, X: Rows) -> FloatArray:
        columns = self.columns
        with np.errstate(over="ignore"):
            margins = columns.tempered_margins(columns.store.check_X(X))
            margins = margins / self.margin_scale
        return margin_summaries(margins, self.code.take(columns.trained))

    @property
    def known_classes(self) -> IntArray:
        return self.classes

    @property
    def row_size(self) -> int:
        return len(self.columns) + len(self.classes) + self.columns.store.scratch_size()

    @property
    def min_rows(self) -> int:
        return self.columns.store.min_rows


@dataclass
class CodeMember(Member):
    problems: BinaryProblems = field(kw_only=True)

    @property
    def usual_slopes(self) -> list[float]:
        return [0.7, 1.2, 1.5]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedCode:
        problems = replace(self.problems, rows=rows)
        (columns,) = fit_columns([problems], self.n_jobs, self.verbose)
        return self._fitted(columns)

    def fit_folds(self, folds: list[Split]) -> Iterable[FittedCode]:
        # The columns of all fits share one pool of jobs, and one progress bar.
        problems = [replace(self.problems, rows=fold.train) for fold in folds]
        fits = fit_columns([self.problems, *problems], self.n_jobs, self.verbose)
        self.full_fit = full = self._fitted(next(fits))
        return (
            replace(full, columns=columns, classes=np.flatnonzero(own.group_sizes))
            for columns, own in zip(fits, problems, strict=True)
        )

    def _fitted(self, columns: Columns) -> FittedCode:
        scale = typical_size(*columns.own_margins(self.problems))
        classes = np.flatnonzero(self.problems.group_sizes)
        return FittedCode(self.problems.code, columns, scale, classes)
