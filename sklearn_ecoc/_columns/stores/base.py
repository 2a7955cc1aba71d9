"""What every store offers, and two general kinds of store."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from ..._inputs.frames.rows import take_rows
from ..._runtime.ranges import Bound
from ..._runtime.types import Estimator, FloatArray, IntArray, Matrix, Rows
from ..log_odds import BOUND


class ColumnStore(ABC):
    """The fitted models of some columns, numbered from 0.

    The defaults suit a store that does its own arithmetic: X is numeric, and a margin's
    sign is the prediction.
    """

    #: The fewest rows that are worth a call to ``margins``.
    min_rows = 64
    accepts_sparse = True
    #: The arrays whose last axis has an entry for each column.
    per_column: tuple[str, ...] = ()
    #: What keeps margins that are log-odds finite; None for true log-probabilities.
    bound: Bound | None = BOUND

    @abstractmethod
    def estimator(self, index: int) -> Estimator:
        """One column as a fitted scikit-learn estimator."""

    @abstractmethod
    def _margins(self, X: Rows) -> FloatArray:
        """A new n x l array of float64, in which no margin is exactly 0."""

    def __len__(self) -> int:
        return getattr(self, self.per_column[0]).shape[-1]

    def __iter__(self) -> Iterator[Estimator]:
        return map(self.estimator, range(len(self)))

    def margins(self, X: Rows, columns: IntArray | None = None) -> FloatArray:
        """The margins of all columns, or of some, for X from ``check_X``."""
        return (self if columns is None else self.take(columns))._margins(X)

    def margins_at(self, X: Rows, rows: IntArray, columns: IntArray) -> FloatArray:
        """The tempered margin of ``columns[i]`` on row ``rows[i]``, for each i."""
        margins, order = np.empty(len(rows)), np.argsort(columns, kind="stable")
        distinct, starts = np.unique(columns[order], return_index=True)
        for column, own in zip(
            distinct[:, None], np.split(order, starts)[1:], strict=True
        ):
            margins[own] = self.take(column).tempered_margins(take_rows(X, rows[own]))[
                :, 0
            ]
        return margins

    def take(self, columns: IntArray) -> Self:
        """A store of some of the columns, in the given order."""
        store = copy.copy(self)
        for name in self.per_column:
            setattr(store, name, getattr(self, name)[..., columns])
        return store

    def join(self, other: "ColumnStore") -> "ColumnStore":
        """A store of these columns, and then the other's."""
        return JoinedStore(self, other) if len(self) else other

    def bits(self, X: Rows, margins: FloatArray) -> NDArray[np.int8]:
        """The columns' predictions as +1 and -1, and 0 where the margin is 0."""
        return (margins > 0).view(np.int8) - (margins < 0).view(np.int8)

    def log_odds(self, X: Rows) -> FloatArray:
        """The logit of each column's ``predict_proba``."""
        return (self.bound or BOUND)(self.margins(X))

    def tempered_margins(self, X: Rows) -> FloatArray:
        """The margins, for a decoder to learn from.

        Log-odds beyond 16 grow only as a logarithm. Those of naive Bayes reach 1e8, and
        would leave no say to the rows near the boundary.
        """
        margins, limit = self.margins(X), BOUND.limit
        if self.bound is not None:
            return margins
        excess = np.log1p(np.maximum(np.abs(margins) - limit, 0))
        return np.clip(margins, -limit, limit) + np.copysign(excess, margins)

    def scratch_size(self) -> int:
        """The floats that ``margins`` needs for each row, besides its result."""
        return 0

    def check_X(self, X: Rows) -> Rows:
        # check_array would take longer than the whole prediction of one row.
        is_csr = self.accepts_sparse and sparse.issparse(X) and X.format == "csr"
        is_ready = (is_csr or type(X) is np.ndarray) and X.ndim == 2 and all(X.shape)
        if (
            is_ready
            and X.dtype == np.float64
            and np.isfinite(X.data if is_csr else X).all()
        ):
            return X
        accept_sparse = self.accepts_sparse and "csr"
        return check_array(X, accept_sparse=accept_sparse, input_name="X")

    def stacked(self, attribute: str) -> FloatArray:
        """An attribute of the estimators, with a row for each; else AttributeError."""
        return np.array([flat(getattr(e, attribute)) for e in self])

    def coefficients(self) -> Matrix:
        """``stacked("coef_")``, but sparse if the store holds it so."""
        return self.stacked("coef_")


class JoinedStore(ColumnStore):
    """The columns of two stores of any kinds. Its column i is their ``order[i]``."""

    def __init__(self, first: ColumnStore, second: ColumnStore) -> None:
        self.stores = [first, second]
        self.order = np.arange(len(first) + len(second))
        self.min_rows = max(first.min_rows, second.min_rows)

    def __len__(self) -> int:
        return len(self.order)

    def estimator(self, index: int) -> Estimator:
        (first, second), at = self.stores, self.order[index]
        return (
            first.estimator(at)
            if at < len(first)
            else second.estimator(at - len(first))
        )

    def take(self, columns: IntArray) -> Any:
        first, second = self.stores
        kept, order = np.unique(self.order[columns], return_inverse=True)
        of_first, of_second = np.split(kept, [kept.searchsorted(len(first))])
        if not of_second.size:
            return first.take(of_first[order])
        if not of_first.size:
            return second.take(of_second[order] - len(first))
        store = JoinedStore(first.take(of_first), second.take(of_second - len(first)))
        store.order = order
        return store

    def check_X(self, X: Rows) -> Rows:
        return X

    def coefficients(self) -> Matrix:
        parts = [sparse.csr_array(store.coefficients()) for store in self.stores]
        return sparse.vstack(parts, "csr")[self.order]

    def scratch_size(self) -> int:
        return len(self) + max(store.scratch_size() for store in self.stores)

    def _margins(self, X: Rows) -> FloatArray:
        return self._ask_both("margins", X)

    def log_odds(self, X: Rows) -> FloatArray:
        return self._ask_both("log_odds", X)

    def tempered_margins(self, X: Rows) -> FloatArray:
        return self._ask_both("tempered_margins", X)

    def _ask_both(self, method: str, X: Rows) -> FloatArray:
        parts = [getattr(store, method)(store.check_X(X)) for store in self.stores]
        return np.hstack(parts)[:, self.order]

    def bits(self, X: Rows, margins: FloatArray) -> NDArray[np.int8]:
        first, second = self.stores
        in_order = np.empty((len(margins), len(first) + len(second)))
        in_order[:, self.order] = margins
        ours, theirs = np.hsplit(in_order, [len(first)])
        return np.hstack([first.bits(X, ours), second.bits(X, theirs)])[:, self.order]


class PooledStore(ColumnStore):
    """Holds each set of classes once, however many columns have it as a side."""

    per_column: tuple[str, ...] = ("sides",)
    #: The numbers of each column's negative and positive side, 2 x l.
    sides: IntArray

    @abstractmethod
    def _keep_sides(self, kept: IntArray) -> None:
        """Drop the data of all other sides, so that rows which are gone do not stay."""

    def take(self, columns: IntArray) -> Self:
        store = super().take(columns)
        kept, sides = np.unique(store.sides.ravel(), return_inverse=True)
        store.sides = sides.reshape(2, -1)
        store._keep_sides(kept)
        return store


def flat(values: Any) -> FloatArray:
    """A binary model's dense or sparse coefficients as a vector."""
    return np.ravel(values.toarray() if hasattr(values, "toarray") else values)
