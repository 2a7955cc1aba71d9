"""What a plain number of folds means: held-out rows that are like new ones.

A fold must not hold out a row whose group, copy or related neighbour it trains on. Nor
must it hold out one end of a sorted table.
"""

from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils import check_consistent_length

from .._inputs.frames.cells import MISSING, as_cells, encode_objects
from .._inputs.training_data import TrainingData
from .._runtime.chunks import rows_by_group
from .._runtime.types import IntArray
from .hashes import row_digests
from .row_order import are_merely_sorted

# Few subjects have more rows in a run than this.
_SHORTEST_RUN = 200
# A class was oversampled if at least the first share of its rows are repeats, while
# another class, at least half as large, has at most the second.
_MANY_REPEATS, _FEW_REPEATS = 0.15, 0.05
# Fewer distinct rows may not repeat, or all repeat alike, by chance.
_MANY_ROWS = 20


def deal_folds(n_folds: int, data: TrainingData) -> list[tuple[IntArray, IntArray]]:
    """Stratified folds of the rows with weight; fewer, if no class has so many."""
    rows, groups = data.rows_to_fit(), data.params.splitter.get("groups")
    if groups is None:
        originals = original_rows(data, rows)
        distinct = np.unique(originals)
        folds = _in_runs(n_folds, data, distinct)[np.searchsorted(distinct, originals)]
    else:
        folds = _by_group(n_folds, data.y[rows], group_numbers(groups, data, rows))
    if not folds.any():
        return []
    return [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]


def group_numbers(groups: Any, data: TrainingData, rows: IntArray) -> IntArray:
    """The groups of these rows, numbered from 0."""
    check_consistent_length(data.y, groups)
    numbers = encode_objects(as_cells(groups).ravel()[rows].tolist())[1]
    if (numbers == MISSING).any():
        raise ValueError("groups has gaps. Give each row a group, if only its own.")
    return numbers


def _by_group(n_folds: int, y: IntArray, groups: IntArray) -> IntArray:
    if not groups.any():
        raise ValueError(
            "All rows are in one group, so none can be held out. Pass two or more "
            "groups, or leave groups out."
        )
    folds = np.zeros(len(y), np.intp)
    if (n_folds := min(n_folds, groups.max() + 1, np.bincount(y).max())) > 1:
        splits = StratifiedGroupKFold(n_folds).split(y, y, groups)
        for number, (_, test) in enumerate(splits):
            folds[test] = number
    return folds


def _in_runs(n_folds: int, data: TrainingData, rows: IntArray) -> IntArray:
    """Each row's fold. A class is cut into runs, which the folds take in turn."""
    y, folds = data.y[rows], np.zeros(len(rows), np.intp)
    if (n_folds := min(n_folds, np.bincount(y).max())) == 1:
        return folds
    is_sorted = not data.pairwise and are_merely_sorted(_features(data), rows, data.y)
    turns = np.empty(len(rows), np.intp)
    for own in filter(len, rows_by_group(y)):
        n_rounds = max(len(own) // (n_folds * _SHORTEST_RUN), 1)
        n_runs = len(own) if is_sorted else n_folds * n_rounds
        turns[own] = np.arange(len(own)) * n_runs // len(own) % n_folds
    # The splitter cuts each class into consecutive parts, and evens out their sizes.
    order = np.argsort(turns, kind="stable")
    for number, (_, test) in enumerate(StratifiedKFold(n_folds).split(y, y[order])):
        folds[order[test]] = number
    return folds


def _features(data: TrainingData) -> Any:
    return data.X if data.as_read is None else data.as_read


def original_rows(data: TrainingData, rows: IntArray) -> IntArray:
    """For each row, the one that it was copied from, or else itself.

    Rows that repeat by nature will do so in new data too, and do not count as copies.
    """
    y = data.y[rows]
    keys = np.column_stack([row_digests(_features(data)).view(np.int64)[rows, 0], y])
    _, firsts, kinds, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True, axis=0
    )
    sizes = np.bincount(y)
    repeats = 1 - np.bincount(y[firsts]) / np.maximum(sizes, 1)
    # A small class has few chances to repeat, so its lack of repeats says little.
    is_plain = (repeats <= _FEW_REPEATS) & (sizes >= _MANY_ROWS)
    largest_plain = sizes[is_plain].max(initial=0)
    is_oversampled = (repeats >= _MANY_REPEATS) & (sizes <= 2 * largest_plain)
    is_multiplied = len(counts) >= _MANY_ROWS and counts.min() == counts.max()
    return np.where(
        is_oversampled[y] | is_multiplied, rows[firsts[kinds.ravel()]], rows
    )
