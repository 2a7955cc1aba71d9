"""A member can be fitted on some rows, and then gives summaries of other rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .._folds.cross_fit import Split
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._runtime.chunks import rows_by_group, sample_of
from .._runtime.parallel import run_jobs
from .._runtime.types import FloatArray, IntArray, MemberInput

#: What keeps the logarithm of a probability finite.
FLOOR = 1e-4
#: What brings probabilities to about the scale of their logarithms.
SHARE_SCALE = 4.0


def probability_summaries(shares: FloatArray, floor: float = FLOOR) -> FloatArray:
    """The logarithms of probabilities, and the probabilities on a like scale."""
    return np.array([np.log(shares + floor), SHARE_SCALE * shares])


class FittedMember(ABC):
    """What a member has learned from some rows."""

    @abstractmethod
    def summaries(self, X: MemberInput) -> FloatArray:
        """n_summaries x n x k numbers. A higher one speaks for its class."""

    @property
    @abstractmethod
    def known_classes(self) -> IntArray:
        """The classes that it has learned about."""

    @property
    def row_size(self) -> int:
        """About how many floats ``summaries`` takes for each row."""
        return 2 * len(self.known_classes)

    @property
    def min_rows(self) -> int:
        """The fewest rows that are worth a call to ``summaries``."""
        return 2048


@dataclass
class Member(ABC):
    """A way to fit ``data``, whose X is in the form that this member reads."""

    data: TrainingData
    seed: int = 0
    n_jobs: int | None = None
    verbose: int = 0
    most_rows: int | None = field(default=None, kw_only=True)
    all_folds: list[Split] = field(default_factory=list, init=False)
    """Those of the plan, of which the last may be spare."""
    reads: "Member | None" = field(default=None, kw_only=True)
    """Another member, whose fits this one builds on."""

    @abstractmethod
    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedMember:
        """Fit on these rows: all of them, or the training rows of a ``fold``."""

    @property
    @abstractmethod
    def usual_slopes(self) -> list[float]:
        """A sensible slope for each summary, where no held-out rows say better."""

    def prepare(self, folds: list[Split]) -> None:
        self.all_folds = folds
        if self.reads is not None:
            self.reads.prepare(folds)

    def inputs(self, rows: IntArray) -> MemberInput:
        """What its fits' ``summaries`` take for these rows."""
        return take_rows(self.data.X, rows)

    def training_data(self, rows: IntArray) -> TrainingData:
        """The data of the rows, thinned to about ``most_rows``."""
        if self.most_rows is not None and len(rows) > self.most_rows:
            rows = rows[_thinned(self.data.y[rows], self.most_rows)]
        return self.data.take(rows)

    def fit_folds(self, folds: list[Split]) -> Iterable[FittedMember | None]:
        """A fit for each fold, or None where there is nothing to tell apart."""
        return run_jobs(_fit_fold, self, folds, self.n_jobs)

    @cached_property
    def full_fit(self) -> FittedMember:
        """The fit on all rows. It comes after the folds, and may learn from them."""
        return self.fit(self.data.rows_to_fit())


def _fit_fold(member: Member, fold: Split) -> FittedMember | None:
    n_classes = np.count_nonzero(member.data.class_totals(fold.train))
    return member.fit(fold.train, fold) if n_classes > 1 else None


def _thinned(y: IntArray, n_rows: int) -> IntArray:
    """About so many rows: all of the small classes, and equally many of the others."""
    sizes = np.sort(np.append(0, np.bincount(y)))
    # How many rows are left if no class may be larger than each of these.
    totals = np.cumsum(sizes) + sizes * np.arange(len(sizes))[::-1]
    most = int(np.interp(n_rows, totals, sizes))
    return np.sort(np.concatenate([sample_of(own, most) for own in rows_by_group(y)]))
