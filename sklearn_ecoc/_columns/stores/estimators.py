"""Keep each column's estimator, and ask each in turn."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..._inputs.frames.rows import take_rows
from ..._runtime.chunks import sample_of
from ..._runtime.sklearn_private import num_samples
from ..._runtime.types import Estimator, FloatArray, IntArray, Rows
from ..log_odds import BOUND, read_log_odds
from ..margin import (
    TINY_MARGIN,
    gives_log_odds,
    margin,
    predicted_bits,
    predicts_by_sign,
)
from ..problems import BinaryProblems
from .base import ColumnStore

_N_COLUMNS_CHECKED = 3


class EstimatorStore(ColumnStore):
    # Every estimator checks X anew on every call, which outweighs any cache.
    min_rows = 2**14
    #: Each column's margin at which ``predict`` changes sides, if that is not 0.
    thresholds: FloatArray | None = None

    def __init__(
        self, estimators: list[Estimator], kernel_columns: list[IntArray] | None = None
    ) -> None:
        self.estimators = estimators
        self.kernel_columns = kernel_columns

    @classmethod
    def checked(
        cls, estimators: list[Estimator], problems: BinaryProblems, columns: IntArray
    ) -> Self:
        """A store that has tried a few training rows to see what the outputs mean."""
        data = problems.data
        kernel_columns = [problems.column_rows(i) for i in columns if data.pairwise]
        store = cls(estimators, kernel_columns or None)

        def some_rows(index: int) -> Rows:
            rows = problems.column_rows(columns[index])
            own = data.X if not data.pairwise else data.X[:, rows]
            return take_rows(own, sample_of(rows))

        def agrees(estimator: Estimator, X: Rows) -> bool:
            margins = margin(estimator, X, store.bound)
            return not np.any(margins * predicted_bits(estimator, X) < 0)

        # In partial_fit, some columns have no rows in the batch.
        with_rows = np.flatnonzero(np.isin(columns, problems.trained))
        tried = [
            (estimators[index], some_rows(index))
            for index in sample_of(with_rows, _N_COLUMNS_CHECKED).tolist()
        ]
        if tried and all(_has_true_logarithms(*each) for each in tried):
            store.bound = None
        if not all(agrees(*each) for each in tried):
            store.thresholds = np.zeros(len(store))
            for index in with_rows.tolist():
                estimator, X = estimators[index], some_rows(index)
                store.thresholds[index] = _threshold(
                    margin(estimator, X, store.bound),
                    predicted_bits(estimator, X),
                )
        return store

    def estimator(self, index: int) -> Estimator:
        return self.estimators[index]

    def __len__(self) -> int:
        return len(self.estimators)

    def take(self, columns: IntArray) -> Self:
        store = super().take(columns)
        store.estimators = [self.estimators[i] for i in columns]
        if self.kernel_columns is not None:
            store.kernel_columns = [self.kernel_columns[i] for i in columns]
        if self.thresholds is not None:
            store.thresholds = self.thresholds[columns]
        return store

    def check_X(self, X: Rows) -> Rows:
        return X

    def _margins(self, X: Rows) -> FloatArray:
        margins = self._ask_each(lambda e, X: margin(e, X, self.bound), X)
        if self.thresholds is None:
            return margins
        sizes = np.abs(margins - self.thresholds)
        return self._ask_each(predicted_bits, X) * np.where(
            sizes == 0, TINY_MARGIN, sizes
        )

    def bits(self, X: Rows, margins: FloatArray) -> NDArray[np.int8]:
        if self.thresholds is None and not all(map(predicts_by_sign, self.estimators)):
            margins = self._ask_each(predicted_bits, X) * (margins != 0)
        return super().bits(X, margins)

    def log_odds(self, X: Rows) -> FloatArray:
        from_logs = self.bound is None
        odds = self._ask_each(lambda e, X: read_log_odds(e, X, from_logs=from_logs), X)
        return (self.bound or BOUND)(odds)

    def _ask_each(
        self, ask: Callable[[Estimator, Rows], FloatArray], X: Rows
    ) -> FloatArray:
        answers = np.empty((len(self.estimators), num_samples(X)))
        for index, estimator in enumerate(self.estimators):
            own = X if self.kernel_columns is None else X[:, self.kernel_columns[index]]
            answers[index] = ask(estimator, own)
        return answers.T


def _has_true_logarithms(estimator: Estimator, X: Rows) -> bool:
    """Whether the margins can come from ``predict_log_proba``.

    A tree's is only the logarithm of a share of votes, and is often infinite.
    """
    if not (gives_log_odds(estimator) and hasattr(estimator, "predict_log_proba")):
        return False
    return not np.isinf(read_log_odds(estimator, X, from_logs=True)).any()


def _threshold(margins: FloatArray, bits: FloatArray) -> float:
    """The margin that parts the predictions; 0 if that does, or if none does."""
    below, above = margins[bits < 0], margins[bits > 0]
    if not (below.size and above.size) or below.max() < 0 < above.min():
        return 0.0
    return float(below.max() + above.min()) / 2 if below.max() < above.min() else 0.0
