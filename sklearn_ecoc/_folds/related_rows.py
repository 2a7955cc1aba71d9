"""Find the rows that say the same thing: groups, copies, and a subject's rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils import check_consistent_length

from .._inputs.frames.cells import MISSING, as_cells, encode_objects
from .._inputs.training_data import TrainingData
from .._runtime.chunks import rows_by_group
from .._runtime.types import BoolArray, IntArray, Labels
from .._tables.clues import act_as_codes
from .._tables.subjects import come_in_runs, distinct_numbers, names_subjects
from .features import Features
from .hashes import row_digests

# A class was oversampled if at least the first share of its rows are repeats, while
# another class, at least half as large, has at most the second.
_MANY_REPEATS, _FEW_REPEATS = 0.15, 0.05
# Fewer distinct rows may not repeat, or all repeat alike, by chance.
_MANY_ROWS = 20
# In a table of counts, nearly all entries are listed equally often, and this share of
# all combinations of the features occurs.
_NEARLY_ALL, _FILLED_SHARE = 0.9, 0.25


def group_numbers(groups: Labels, data: TrainingData, rows: IntArray) -> IntArray:
    """The groups of these rows, numbered from 0."""
    check_consistent_length(data.y, groups)
    numbers = encode_objects(as_cells(groups).ravel()[rows].tolist())[1]
    if (numbers == MISSING).any():
        raise ValueError("groups has gaps. Give each row a group, if only its own.")
    return numbers


@dataclass
class RelatedRows:
    """What X shows of some rows. Its results number them from 0."""

    data: TrainingData
    rows: IntArray

    @cached_property
    def features(self) -> Features:
        return Features.of_rows(self.data, self.rows)

    @cached_property
    def y(self) -> IntArray:
        return self.data.y[self.rows]

    @cached_property
    def _cells(self) -> IntArray:
        """A number that rows share if their features are the same."""
        return distinct_numbers(row_digests(self.features.values).view(np.int64)[:, 0])

    @property
    def _entries(self) -> IntArray:
        """One that they share if their class is the same too."""
        return self._cells * (self.y.max() + 1) + self.y

    @cached_property
    def leaders(self) -> IntArray:
        """For each row, the first row of its subject, or the one that it copies."""
        distinct, places = np.unique(self._originals, return_inverse=True)
        if self.data.pairwise or (subjects := self._subjects(distinct)) is None:
            return self._originals
        return distinct[np.unique(subjects, return_index=True)[1]][subjects][places]

    def some_rows_of_subjects(self, share: float) -> BoolArray:
        """A random share of each subject's rows after its first. Copies go together."""
        draws = np.random.default_rng(0).random(len(self.rows))[self._originals]
        return (draws < share) & (self.leaders != self._originals)

    @cached_property
    def _originals(self) -> IntArray:
        """Rows that repeat by nature will do so in new data too, and are no copies."""
        y = self.y
        _, firsts, kinds, counts = np.unique(
            self._entries, return_index=True, return_inverse=True, return_counts=True
        )
        sizes = np.bincount(y)
        repeats = 1 - np.bincount(y[firsts]) / np.maximum(sizes, 1)
        # A small class has few chances to repeat, so its lack of repeats says little.
        is_plain = (repeats <= _FEW_REPEATS) & (sizes >= _MANY_ROWS)
        largest_plain = sizes[is_plain].max(initial=0)
        is_oversampled = (repeats >= _MANY_REPEATS) & (sizes <= 2 * largest_plain)
        is_multiplied = len(counts) >= _MANY_ROWS and counts.min() == counts.max()
        is_copy = is_oversampled[y] | is_multiplied
        return np.where(is_copy, firsts[kinds], np.arange(len(y)))

    def _subjects(self, rows: IntArray) -> IntArray | None:
        """By the feature with the fewest subjects whose rows come in runs."""
        if not self.features.are_dense or len(rows) < 2:
            return None
        values, found = self.features.values[rows], []
        is_named = np.arange(values.shape[1]) >= values.shape[1] - self.features.n_named
        for at in np.flatnonzero(
            np.mean(values[1:] == values[:-1], axis=0) > _FEW_REPEATS
        ):
            keys, y = distinct_numbers(values[:, at]), self.y[rows]
            # Where the next value tells the class too, a number is a measurement.
            if (
                come_in_runs(keys)
                and names_subjects(keys, y)
                and (is_named[at] or act_as_codes(1.0 * keys, y))
            ):
                found.append(keys)
        return min(found, key=np.max, default=None)

    def are_counted(self) -> BoolArray:
        """Whether each row stands for many, as in a table of counts.

        Such a table has a weighted row for each cell of a grid and each class. Holding
        it out would take all of that class from its cell.
        """
        weights, cells = self.data.weights[self.rows], self._cells
        n_rows = np.unique(self._entries, return_counts=True)[1]
        is_counts = (
            any(np.ptp(weights[own]) for own in rows_by_group(self.y) if len(own))
            and np.mean(n_rows == np.median(n_rows)) >= _NEARLY_ALL
            and (
                np.all(weights % 1 == 0) or np.mean(np.bincount(cells)[cells] > 1) > 0.5
            )
            and self._fill_a_grid()
        )
        # The least weight is one row only if counts of two and three occur too.
        has_single_rows = np.isin([1, 2, 3], weights).all()
        return is_counts & ((weights > 1) | ~has_single_rows)

    def _fill_a_grid(self) -> bool:
        """Whether the features are so discrete that new rows will be in these cells."""
        if not self.features.are_dense:
            return False
        values, n_cells = self.features.values, self._cells.max() + 1
        sizes = np.array([len(np.unique(own)) for own in values.T], np.float64)
        if np.sum(sizes > 1) == 1:
            return bool(np.all(np.nan_to_num(1.0 * values) % 1 == 0))
        return bool(np.log(sizes).sum() <= np.log(n_cells / _FILLED_SHARE))
