"""Fit on all rows and on each fold of ``cv``, and hand out the held-out rows."""

import warnings
from collections.abc import Callable, Iterator
from itertools import chain
from math import ceil
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.model_selection import check_cv

from .._inputs.training_data import TrainingData
from .._runtime.chunks import rows_by_group, sample_of
from .._runtime.types import CV, FloatArray, IntArray
from .default import deal_folds
from .hashes import digests

Fit = TypeVar("Fit")

# Enough to learn a bias for each class, and a few slopes.
_ENOUGH_ROWS, _ENOUGH_OF_A_CLASS = 3000, 200
# With so many, more are not worth it for the sake of small classes.
_PLENTY_OF_ROWS = 20_000


class Split(NamedTuple):
    train: IntArray
    test: IntArray
    weights: FloatArray
    """Those of the test rows, which all have some. Folds that share a row share it."""

    @property
    def key(self) -> bytes:
        """The same for splits that train on the same rows."""
        return digests([self.train.tobytes()]).tobytes()


class Plan(NamedTuple):
    whole: Split
    """It trains on all rows, and tests on those of any class that no fold holds out."""
    folds: list[Split]
    spare: list[Split]
    """Later folds, whose held-out rows are not needed."""


def cross_fit(
    fit_each: Callable[[list[Split]], Iterator[Fit]], cv: CV, data: TrainingData
) -> tuple[Fit, Iterator[tuple[Fit, Split]]]:
    """The fit on all rows, and each fit that has test rows, with its split.

    ``fit_each`` gives a fit for each split in turn. The first is the plan's ``whole``.
    """
    whole, folds, _ = plan_folds(cv, data)
    fits = fit_each([whole, *folds])
    full = next(fits)
    last = [(full, whole)] if whole.test.size else []
    return full, chain(zip(fits, folds, strict=True), last)


def plan_folds(cv: CV, data: TrainingData, *, stop_early: bool = False) -> Plan:
    """With ``stop_early`` and a number as ``cv``, later folds are spare once the
    earlier ones hold out enough rows to learn a few numbers from."""
    rows: Any = np.arange(len(data.y))
    folds = [(rows[train], rows[test]) for train, test in make_folds(cv, data)]
    spare: list[tuple[IntArray, IntArray]] = []
    if stop_early and isinstance(cv, Integral):
        held_out = [data.y[test] for _, test in folds]
        n_needed = _n_folds_needed(held_out, data.y[data.rows_to_fit()])
        spare = folds[n_needed:]
        folds = [
            (train, _fair_sample(test, data.y)) for train, test in folds[:n_needed]
        ]
    tested = np.concatenate([rows[:0], *(test for _, test in folds)])
    weights = data.weights / np.maximum(np.bincount(tested, minlength=len(rows)), 1)

    def split(train: IntArray, test: IntArray) -> Split:
        test = data.rows_to_fit(test)
        return Split(data.rows_to_fit(train), test, weights[test])

    return Plan(
        split(rows, rows[data.class_totals(tested)[data.y] == 0]),
        [split(train, test) for train, test in folds if weights[test].any()],
        [split(train, test) for train, test in spare],
    )


def _n_folds_needed(held_out: list[IntArray], y: IntArray) -> int:
    sizes = np.bincount(y)
    counts = np.zeros_like(sizes)
    for number, classes in enumerate(held_out, start=1):
        counts += np.bincount(classes, minlength=len(sizes))
        has_all = np.all(counts >= np.minimum(_ENOUGH_OF_A_CLASS, sizes // 2))
        if counts.sum() >= (_ENOUGH_ROWS if has_all else _PLENTY_OF_ROWS):
            return number
    return len(held_out)


def _fair_sample(rows: IntArray, y: IntArray) -> IntArray:
    """No more than plenty of the rows, with the same mix of classes."""
    share = 2 * _PLENTY_OF_ROWS / max(len(rows), 1)
    by_class = [rows[own] for own in rows_by_group(y[rows])]
    return np.sort(
        np.concatenate([sample_of(own, ceil(share * len(own))) for own in by_class])
    )


def make_folds(cv: CV, data: TrainingData) -> list[tuple[IntArray, IntArray]]:
    if isinstance(cv, str):
        if cv != "in_sample":
            raise ValueError(
                "cv must be a number of folds, a splitter, an iterable of splits or "
                f"'in_sample'; got {cv!r}."
            )
        return []
    cv = 5 if cv is None else cv
    with warnings.catch_warnings():
        # Each caller has a rule for a class that some folds lack.
        warnings.filterwarnings("ignore", "The least populated class", UserWarning)
        if isinstance(cv, Integral) and int(cv) >= 2:
            return deal_folds(int(cv), data)
        splitter = check_cv(cv, data.y, classifier=True)
        splits = list(splitter.split(data.X, data.y, **data.params.splitter))
    if not splits:
        raise ValueError(f"cv gave no splits: {cv!r}. Was a generator used up?")
    return splits
