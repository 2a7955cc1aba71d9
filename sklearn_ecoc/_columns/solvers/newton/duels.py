"""Lay out the training rows of many duels, so that array operations serve them all.

A *table* has a line for each training row, sorted by class, and in it a cell for each
duel of that class. For one-vs-one that is n x (k - 1). Spare cells are padding. Here x
stands for a row times its label in the duel, so x @ w is above 0 on its own side.
"""

from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from scipy import sparse

from ...._runtime.types import Checked, FloatArray, IntArray, Matrix
from ...problems import BinaryProblems

LABELS = np.array([1, -1], dtype=np.int8)
# With so many cells to a class, a call for each beats a temporary table.
_LARGE_BLOCK = 4000


class Duels:
    """Some duels, as pairs of a positive and a negative class (or sub-class)."""

    def __init__(self, problems: BinaryProblems, X: Checked, pairs: IntArray) -> None:
        self._source, self.n_columns = (problems, X, pairs), len(pairs)
        groups, sides = np.unique(pairs, return_inverse=True)
        self.sides, self.sizes = (
            sides.reshape(pairs.shape),
            problems.group_sizes[groups],
        )
        ends = np.cumsum(self.sizes)
        self.starts = ends - self.sizes
        self.blocks = list(map(slice, self.starts.tolist(), ends.tolist()))
        lines = np.arange(ends[-1])
        shifts = np.repeat(problems.group_starts[groups] - self.starts, self.sizes)
        self.rows = problems.grouped_rows[lines + shifts]
        self.X = X[self.rows]
        entries = (np.ones(len(lines), np.float32), lines, np.append(0, ends))
        self.lines_of_classes = sparse.csr_array(entries)

        # Each side of each duel has the same place in all the lines of its class.
        counts = np.bincount(self.sides.ravel())
        places = np.empty(pairs.size, dtype=np.intp)
        in_order = np.arange(pairs.size) - np.repeat(np.cumsum(counts) - counts, counts)
        places[np.argsort(self.sides, axis=None, kind="stable")] = in_order
        self.places, self.width = places.reshape(pairs.shape), counts.max()
        self._cells = (self.sides * self.width + self.places).T.copy()
        self.columns = self.by_class(np.arange(self.n_columns)[:, None])
        self.labels = self.by_class(LABELS[None])

    def take(self, columns: IntArray) -> Self:
        problems, X, pairs = self._source
        return type(self)(problems, X, pairs[columns])

    def by_class(self, values: Any) -> Any:
        """A line for each class, from values by duel (l x 1) or by side (l x 2)."""
        lines = np.zeros(len(self.sizes) * self.width, dtype=values.dtype)
        lines[self._cells] = values.T
        return lines.reshape(-1, self.width)

    def table(self, values: Any) -> Any:
        """The same, with a line for each row."""
        return np.repeat(self.by_class(values), self.sizes, axis=0)

    def by_duel(self, by_class: FloatArray, *, signed: bool = False) -> FloatArray:
        """What a duel's two classes hold for it: the sum, or that times the labels."""
        cells = by_class.reshape(-1, *by_class.shape[2:])
        first, second = (cells.take(own, axis=0) for own in self._cells)
        return (np.subtract if signed else np.add)(first, second, out=first)

    def totals(self, table: FloatArray, *, signed: bool = False) -> FloatArray:
        """Each duel's sum over its cells."""
        return self.by_duel(self.lines_of_classes @ table, signed=signed)

    def dots(self, *tables: FloatArray, signed: bool = False) -> FloatArray:
        """The totals of the product of some tables."""
        if len(self.rows) * self.width < _LARGE_BLOCK * len(self.blocks):
            return self.totals(reduce(np.multiply, tables), signed=signed)
        formula = ",".join(["rc"] * len(tables)) + "->c"
        sums = [
            np.einsum(formula, *(t[block] for t in tables)) for block in self.blocks
        ]
        return self.by_duel(np.array(sums), signed=signed)

    def recut(self, table: FloatArray, other: "Duels", columns: IntArray) -> FloatArray:
        """This layout's table from the other's, where these duels are ``columns``."""
        shifts = np.empty(len(self.sizes), dtype=np.intp)
        shifts[self.sides] = (
            other.starts[other.sides[columns]] - self.starts[self.sides]
        )
        lines = np.arange(len(self.rows)) + np.repeat(shifts, self.sizes)
        cells = lines[:, None] * other.width + self.table(other.places[columns])
        return table.take(cells) * self.table(np.ones((1, 1), dtype=bool))

    def products(self, coef: FloatArray, features: FloatArray) -> FloatArray:
        """The table of x @ w for l x d coefficients, by one product for each class."""
        table = np.empty((len(self.rows), self.width), coef.dtype)
        own_coefs = coef.take(self.columns, axis=0)
        own_coefs *= self.labels[..., None].astype(coef.dtype)
        for block, own in zip(self.blocks, own_coefs, strict=True):
            np.matmul(features[block], own.T, out=table[block])
        return table

    def sums(self, table: FloatArray, features: FloatArray) -> FloatArray:
        """Each duel's sum of its cells times their x."""
        sums = np.empty((len(self.sizes), self.width, features.shape[1]), table.dtype)
        for block, own in zip(self.blocks, sums, strict=True):
            np.matmul(table[block].T, features[block], out=own)
        return self.by_duel(sums, signed=True)

    def coefficients(self, duals: FloatArray) -> Matrix:
        """The l x d coefficients, from a table of dual ones."""
        return self.sums(duals, self.X)

    def kernel_product(self, duals: FloatArray) -> FloatArray:
        """The table of x @ w, from a table of dual coefficients in either precision."""
        X = self.X if duals.dtype == np.float64 else self._single_X
        return self.products(self.sums(duals, X), X)

    @cached_property
    def _single_X(self) -> Any:
        return self.X.astype(np.float32)


class SparseDuels(Duels):
    """The same for sparse X. Each feature that occurs in a class gets a *slot*.

    ``X`` has a column for each slot, so that one sparse product serves all classes.
    """

    def __init__(self, problems: BinaryProblems, X: Checked, pairs: IntArray) -> None:
        super().__init__(problems, X, pairs)
        X, self.n_features, k = self.X, X.shape[1], len(self.sizes)
        classes = np.repeat(np.repeat(np.arange(k), self.sizes), np.diff(X.indptr))
        keys, slots = np.unique(
            classes * self.n_features + X.indices, return_inverse=True
        )
        self.X = sparse.csr_array((X.data, slots, X.indptr), (X.shape[0], len(keys)))
        self.slot_classes, self.slot_features = np.divmod(keys, self.n_features)

        # Two slots share a coefficient if they are one feature in a duel's two classes.
        entries = (
            np.ones(len(keys), bool),
            self.slot_features,
            np.arange(len(keys) + 1),
        )
        features = sparse.csr_array(entries, (len(keys), self.n_features))
        first, second = (features @ features.T).nonzero()
        place_of = np.full((k, k), -1, dtype=np.int32)
        place_of[self.sides, self.sides[:, ::-1]] = self.places
        own, other = self.slot_classes[first], self.slot_classes[second]
        here, there = place_of[own, other], place_of[other, own]
        self._shared = (first.astype(np.intp) * self.width + here)[here >= 0]
        self._partners = (second.astype(np.intp) * self.width + there)[here >= 0]

    def coefficients(self, duals: FloatArray) -> Matrix:
        labels = self.labels[self.slot_classes]
        sums = np.where(labels == 0, 0, self.X.T @ duals * labels)
        features = np.repeat(self.slot_features, self.width)
        entries = (sums.ravel(), (features, self.columns[self.slot_classes].ravel()))
        coef = sparse.csc_array(entries, (self.n_features, self.n_columns)).T
        coef.eliminate_zeros()
        return coef

    def kernel_product(self, duals: FloatArray) -> FloatArray:
        X = self.X if duals.dtype == np.float64 else self._single_X
        sums = X.T @ duals
        cells = sums.reshape(-1)
        cells[self._shared] = cells.take(self._shared) - cells.take(self._partners)
        return X @ sums
