"""Turn a table into the matrix that each kind of member learns best from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._runtime.chunks import sample_of
from .._runtime.types import BoolArray, FloatArray, IntArray, Matrix, Rows, Sparse
from .levels import RARE
from .table import N_INDICATORS, Table
from .terms import Terms, learn_terms

# Histogram boosting takes no higher code.
_HIGHEST_CODE = 254
# Halfway to infinity there is no threshold for a tree.
LARGEST_NUMBER = 1e300
# Medians and spreads are learned from so many rows.
_N_ROWS_MEASURED = 100_000
# A number's curve bends at so many of its quantiles. Beyond so many numbers, curves
# cost more than they add.
N_KNOTS, _MOST_CURVES = 9, 200
# The most weights that a linear model holds for one kind of term.
_MOST_WEIGHTS = 2**25


@dataclass
class Encoded:
    """A table that is encoded only as rows are taken, so that a large one fits."""

    table: Table
    encode: Callable[[Table], Matrix]

    @property
    def shape(self) -> tuple[int]:
        return (len(self.table),)

    def __getitem__(self, rows: Any) -> Any:
        return self.encode(self.table[rows])

    def copy(self) -> Any:
        return self.encode(self.table)


@dataclass
class NumberEncoder:
    """Standardises numbers after pulling in their tails. A gap gets 0 and a flag."""

    medians: FloatArray
    widths: FloatArray
    limits: FloatArray
    means: FloatArray
    spreads: FloatArray
    has_gaps: BoolArray

    @classmethod
    def learn(cls, table: Table) -> Self:
        numbers = table.numbers[sample_of(np.arange(len(table)), _N_ROWS_MEASURED)]
        learned = np.array([_measure(values) for values in numbers.T]).reshape(-1, 6).T
        has_gaps: Any = np.isnan(table.numbers).any(axis=0)
        return cls(
            learned[0], learned[1], learned[2:4], learned[4], learned[5], has_gaps
        )

    def __call__(self, table: Table) -> FloatArray:
        with np.errstate(over="ignore"):
            pulled = np.arcsinh((table.numbers - self.medians) / self.widths)
        values = (np.clip(pulled, *self.limits) - self.means) / self.spreads
        is_gap = np.isnan(values)
        values[is_gap] = 0
        return np.hstack([values, is_gap[:, self.has_gaps]], dtype=np.float32)


def _measure(values: FloatArray) -> list[float]:
    """One number's fields of a ``NumberEncoder``."""
    finite = values[np.isfinite(values)]
    finite = finite if finite.size else np.zeros(1)
    low, median, high = np.quantile(finite, [0.1, 0.5, 0.9])
    width = (high - low) / 2 or np.abs(finite - median).mean() or 1.0
    pulled = np.arcsinh((finite - median) / width)
    # Infinity, and any other far value, counts as just beyond the training rows.
    limits = pulled.min() - 1, pulled.max() + 1
    return [median, width, *limits, pulled.mean(), pulled.std() or 1.0]


@dataclass
class DenseEncoder:
    """Numbers, and an indicator for each common level."""

    numbers: NumberEncoder
    categories: IntArray
    levels: IntArray
    """Indicator i is for the code ``levels[i]`` of the category ``categories[i]``."""

    @classmethod
    def learn(cls, table: Table, most_levels: int = N_INDICATORS) -> Self:
        n_levels = table.codes.max(axis=0, initial=0)
        categories, places = np.nonzero(np.arange(most_levels) < n_levels[:, None])
        return cls(NumberEncoder.learn(table), categories, places + 1)

    def __call__(self, table: Table) -> FloatArray:
        indicators = table.codes[:, self.categories] == self.levels
        return np.hstack([self.numbers(table), indicators], dtype=np.float32)


@dataclass
class CodeEncoder:
    """The codes of the categories, and then the numbers as they are."""

    highest_code: int = _HIGHEST_CODE
    """Less common levels count as rare."""

    def __call__(self, table: Table) -> FloatArray:
        codes = np.where(table.codes > self.highest_code, RARE, table.codes)
        numbers = np.clip(table.numbers, -LARGEST_NUMBER, LARGEST_NUMBER)
        return np.hstack([codes, numbers])


@dataclass
class SparseEncoder:
    """All features side by side, with each kind's rows of about unit length."""

    numbers: NumberEncoder
    n_codes: IntArray
    terms: list[tuple[int, Terms]]
    """Each with the number of its text."""
    factors: FloatArray
    """Those of sparse numbers."""
    knots: FloatArray
    """A row for each number that gets a spline: all of them, or none."""

    @classmethod
    def learn(cls, table: Table, n_classes: int) -> Self:
        terms = [
            (at, each)
            for at, texts in enumerate(table.texts.T)
            for each in learn_terms(texts, _MOST_WEIGHTS // n_classes)
        ]
        n_codes = table.codes.max(axis=0, initial=0) + 1
        factors = sparse_factors(table.sparse_numbers)
        numbers = NumberEncoder.learn(table)
        knots: FloatArray = np.empty((0, N_KNOTS))
        if 0 < (width := table.numbers.shape[1]) <= _MOST_CURVES:
            some = table[sample_of(np.arange(len(table)), _N_ROWS_MEASURED)]
            shares = np.linspace(0, 1, N_KNOTS)
            knots = np.quantile(numbers(some)[:, :width], shares, axis=0).T.astype(
                float
            )
        return cls(numbers, n_codes, terms, factors, knots)

    def __call__(self, table: Table) -> Sparse:
        blocks = [each(table.texts[:, at]) for at, each in self.terms]
        if table.sparse_numbers.shape[1]:
            blocks.append(table.sparse_numbers @ sparse.diags_array(self.factors))
        if (numbers := self.numbers(table)).size:
            blocks.append(sparse.csr_array(numbers / np.sqrt(numbers.shape[1])))
        if len(self.knots):
            blocks.append(self._splines(numbers[:, : len(self.knots)]))
        if table.codes.size:
            blocks.append(self._indicators(table.codes))
        return side_by_side(blocks)

    def _splines(self, numbers: FloatArray) -> Sparse:
        """Linear B-splines: a number is shared between the two knots around it."""
        (n, width), widths = numbers.shape, knot_widths(self.knots)
        places = sum(
            np.clip((numbers - start) / size, 0, 1)
            for start, size in zip(self.knots.T, widths.T, strict=False)
        )
        lower = np.minimum(places, N_KNOTS - 2).astype(int)
        shares = np.dstack([lower + 1 - places, places - lower]) * spline_scale(width)
        columns = (lower + N_KNOTS * np.arange(width))[..., None] + [0, 1]
        entries = shares.ravel(), columns.ravel(), 2 * width * np.arange(n + 1)
        return sparse.csr_array(entries, (n, N_KNOTS * width))

    def _indicators(self, codes: IntArray) -> Sparse:
        n, width = codes.shape
        places = codes + (np.cumsum(self.n_codes) - self.n_codes)
        entries = (
            np.full(codes.size, width**-0.5),
            places.ravel(),
            width * np.arange(n + 1),
        )
        return sparse.csr_array(entries, (n, self.n_codes.sum()))


def side_by_side(blocks: list[Matrix]) -> sparse.csr_array:
    X = sparse.hstack([*map(sparse.csr_array, blocks)], format="csr", dtype=np.float32)
    # liblinear takes no wider indices.
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X


def knot_widths(knots: FloatArray) -> FloatArray:
    """Two equal knots are taken to lie a little apart."""
    return np.maximum(np.diff(knots), 1e-4)


def spline_scale(n_numbers: int) -> float:
    return min(1, 2 / np.sqrt(n_numbers))


def sparse_factors(X: Rows) -> FloatArray:
    """They bring each feature within 1, and then the rows to a mean length of 1."""
    if not (X := sparse.csr_array(X)).nnz:
        return np.ones(X.shape[1])
    factors = 1 / np.maximum(abs(X).max(axis=0).toarray().ravel(), 1)
    mean_square = np.sum((X.data * factors[X.indices]) ** 2) / X.shape[0]
    return factors / (np.sqrt(mean_square) or 1)
