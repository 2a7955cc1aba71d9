"""A small boosting on a table's numbers and the linear member's margins.

Only the linear member sees words and large categories. This learns how they bear on the
numbers.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._folds.cross_fit import Split
from .._runtime.types import FloatArray, IntArray, Matrix, MemberInput
from .._tables.encoders import CodeEncoder
from .._tables.table import N_INDICATORS, Table
from .base import FittedMember
from .boosting import FEW_LEAVES, RATE, BoostingMember, FittedBoosting
from .linear import FittedLinear, LinearMember
from .task import Candidate, Encoder, NamedMember, Task

# The margins give it a head start, so it needs fewer rounds than plain boosting. With
# few classes, it can afford smaller steps.
_MOST_CLASSES, _FEW_CLASSES = 100, 15
# With more classes times features, it would mostly repeat the work of plain boosting.
_MOST_CELLS = 2000


@dataclass
class PairEncoder:
    """The matrix of boosting, and that of the linear member."""

    dense: CodeEncoder
    linear: Encoder

    def __call__(self, table: Table) -> tuple[FloatArray, Matrix]:
        return self.dense(table), table.encoded(self.linear)


@dataclass
class FittedMarginBoosting(FittedMember):
    linear: FittedLinear
    boosting: FittedBoosting

    def summaries(self, X: tuple[FloatArray, Matrix]) -> FloatArray:
        return self.boosting.summaries(np.hstack([X[0], self.linear.margins(X[1])]))

    @property
    def known_classes(self) -> IntArray:
        return self.boosting.known_classes


@dataclass
class MarginBoostingMember(NamedMember):
    name = "margin_boosting"

    task: Task = field(kw_only=True)
    reads: LinearMember = field(kw_only=True)

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        return LinearMember.obstacle(task) or BoostingMember.obstacle(
            task, _MOST_CLASSES, _MOST_CELLS
        )

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        _, linear, of_linear = task.candidate(LinearMember)
        assert of_linear is not None
        assert isinstance(linear, LinearMember)
        encoder = PairEncoder(CodeEncoder(N_INDICATORS), of_linear)
        member = cls(task.encoded(encoder.dense), task=task, reads=linear)
        return Candidate(cls.name, member, encoder)

    @property
    def usual_slopes(self) -> list[float]:
        return [1.0]

    def inputs(self, rows: IntArray) -> MemberInput:
        return super().inputs(rows), self.reads.inputs(rows)

    @cached_property
    def _boosting(self) -> BoostingMember:
        # On its own training rows, the linear member would seem never to be wrong.
        X = np.hstack([self.data.X.copy(), self.reads.held_out_margins()])
        rate = RATE / 2 if self.task.n_classes <= _FEW_CLASSES else RATE
        return BoostingMember.on(replace(self.data, X=X), self.task, FEW_LEAVES, rate)

    def fit_folds(self, folds: list[Split]) -> Iterable[FittedMarginBoosting | None]:
        pairs = zip(
            self._boosting.fit_folds(folds), self.reads.fit_folds(folds), strict=True
        )
        return [own and FittedMarginBoosting(linear, own) for own, linear in pairs]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedMarginBoosting:
        boosting = self._boosting.fit(rows)
        return FittedMarginBoosting(self.reads.full_fit, boosting)
