"""What the classifiers of a given code share. Each of them adds one decoder."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from .._columns.columns import Columns
from .._columns.fit import fit_columns
from .._columns.problems import BinaryProblems
from .._folds.cross_fit import Split, cross_fit
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import draw_seeds
from .._runtime.types import CV, CodeSpec, FloatArray, IntArray, Labels, Rows, Value
from ..codes._code import Code
from ..decoding._losses import Loss
from .choose_code import choose_code
from .columns import ColumnClassifier


class DistanceParts(NamedTuple):
    """How a decoder measures the distance to a code word."""

    outputs: Callable[[Rows], FloatArray]
    """The margins or the words of one chunk of rows."""
    loss: Loss
    largest_tie_break: float = 0.0


class CodeClassifier(ColumnClassifier):
    """Labels become binary problems by a code; the columns' margins become scores.

    A subclass gives ``_decode``, and ``_fit`` too if its decoder learns anything.
    """

    _default_code = "ovo"

    code: CodeSpec
    code_size: float | None
    _columns_: Columns

    def _fit(self, problems: BinaryProblems) -> None:
        """Fit the columns, and whatever the decoder learns."""
        (self._columns_,) = fit_columns([problems], self.n_jobs, self.verbose)

    @abstractmethod
    def _decode(self, X: Rows) -> FloatArray:
        """The class scores for one chunk of rows, from the columns' outputs."""

    def _coded_columns(self) -> tuple[Code, Columns]:
        return self._code_, self._columns_

    def _learn(self, data: TrainingData, y: Labels, earlier: dict[str, Any]) -> None:
        self._choose_code(data, category_order(y))
        self._fit(BinaryProblems(self.estimator, data, self._code_, self._seeds_))

    def _choose_code(self, data: TrainingData, class_order: list[Value] | None) -> None:
        rng = self._rng()
        self._code_ = choose_code(
            self.code, self.code_size, self._default_code, data, class_order, rng
        )
        self._seeds_ = draw_seeds(self.estimator, rng, self._code_.shape[1])

    def _cross_fit(
        self, problems: BinaryProblems, cv: CV
    ) -> Iterator[tuple[Columns, Rows, IntArray, FloatArray]]:
        """Fit the columns, on all rows and on each fold, for a decoder that learns.

        It gives chunks of held-out rows: the fold's columns, X, the rows' numbers and
        their weights. If a fold's training rows lack one side of a column, the fold
        gets that column from the fit on all rows.
        """

        def fit_each(splits: list[Split]) -> Iterator[Columns]:
            folds = [replace(problems, rows=split.train) for split in splits[1:]]
            return fit_columns([problems, *folds], self.n_jobs, self.verbose)

        self._columns_, folds = cross_fit(fit_each, cv, problems.data)

        def in_chunks() -> Iterator[tuple[Columns, Rows, IntArray, FloatArray]]:
            for columns, (_, rows, weights) in folds:
                columns = columns.completed_by(self._columns_)
                held_out = take_rows(problems.data.X, rows)
                for part, X in columns.chunks(held_out, len(self.classes_)):
                    yield columns, X, rows[part], weights[part]

        return in_chunks()

    def _rng(self) -> np.random.RandomState | None:
        # Without a seed of ours, an estimator is left to its own randomness.
        unseeded = self.random_state is None
        return None if unseeded else check_random_state(self.random_state)

    def _scores(self, X: Rows) -> FloatArray:
        return self._map(self._chunk_scores, X)

    def _winners(self, X: Rows) -> IntArray:
        # Chunk by chunk, so that the scores of all rows are never held.
        return self._map(lambda X: self._chunk_scores(X).argmax(axis=1), X)

    def _map(self, function: Callable[[Any], Any], X: Rows) -> Any:
        return self._columns_.map(function, X, len(self.classes_))

    def _chunk_scores(self, X: Rows) -> FloatArray:
        scores = self._decode(X)
        scores[:, ~self._has_weight_] = -np.inf
        return scores
