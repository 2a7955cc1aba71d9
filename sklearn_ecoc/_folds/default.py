"""What a plain number of folds means: held-out rows that are like new ones.

A fold must not hold out a row whose group, copy or related neighbour it trains on. Nor
must it hold out one end of a sorted table.
"""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from .._inputs.training_data import TrainingData
from .._runtime.chunks import rows_by_group
from .._runtime.types import IntArray
from .related_rows import RelatedRows, group_numbers
from .row_order import are_merely_sorted

# Few subjects have more rows in a run than this.
_SHORTEST_RUN = 200
# This share of a subject's rows is also held out by a fold that knows the subject.
_KNOWN_SHARE = 0.2


def deal_folds(n_folds: int, data: TrainingData) -> list[tuple[IntArray, IntArray]]:
    """Stratified folds of the rows with weight; fewer, if no class has so many."""
    rows, groups = data.rows_to_fit(), data.params.splitter.get("groups")
    is_trained_on_too = is_held_twice = np.zeros(len(rows), bool)
    if groups is None:
        related = RelatedRows(data, rows)
        leaders, places = np.unique(related.leaders, return_inverse=True)
        is_sorted = not data.pairwise and are_merely_sorted(
            related.features, leaders, related.y
        )
        folds = _in_runs(n_folds, related.y[leaders], is_sorted)[places]
        # The other rows that it stands for are still there to train on.
        is_trained_on_too = related.are_counted()
        # What looks like subjects may be a sorted category, whose levels come again. So
        # the next fold, which knows the subject, holds out a few of its rows too.
        is_held_twice = related.some_rows_of_subjects(_KNOWN_SHARE)
    else:
        folds = _by_group(n_folds, data.y[rows], group_numbers(groups, data, rows))
    if not folds.any():
        return []
    seconds = np.where(is_held_twice, (folds + 1) % (folds.max() + 1), folds)
    are_held = ((folds == fold) | (seconds == fold) for fold in np.unique(folds))
    return [(rows[~is_held | is_trained_on_too], rows[is_held]) for is_held in are_held]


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


def _in_runs(n_folds: int, y: IntArray, is_sorted: bool) -> IntArray:
    """Each row's fold. A class is cut into runs, which the folds take in turn."""
    folds = np.zeros(len(y), np.intp)
    if (n_folds := min(n_folds, np.bincount(y).max())) == 1:
        return folds
    turns, rng = np.empty(len(y), np.intp), np.random.default_rng(0)
    for own in filter(len, rows_by_group(y)):
        n_rounds = max(len(own) // (n_folds * _SHORTEST_RUN), 1)
        runs = (
            np.arange(len(own))
            * (len(own) if is_sorted else n_folds * n_rounds)
            // len(own)
        )
        # Single rows go in another order each round, or rows that alternate would too.
        order = np.tile(np.arange(n_folds), (runs[-1] // n_folds + 1, 1))
        turns[own] = (rng.permuted(order, axis=1) if is_sorted else order).flat[runs]
    # The splitter cuts each class into consecutive parts, and evens out their sizes.
    order = np.argsort(turns, kind="stable")
    for number, (_, test) in enumerate(StratifiedKFold(n_folds).split(y, y[order])):
        folds[order[test]] = number
    return folds
