"""Features that name a subject, such as a patient, whose rows share their class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._runtime.types import FloatArray, IntArray
from .levels import RARE
from .spellings.words import hash_text
from .table import Table, Views

_FEWEST_SUBJECTS, _LARGEST_SHARE = 20, 0.1
# From 0 for rows that agree in class as any two do, to 1 for rows that always agree.
_LEAST_AGREEMENT = 0.5
_UNKNOWN_SHARE, _MANY_EXAMPLES, _MOST_RUNS = 0.1, 50, 1.2


def distinct_numbers(values: NDArray[Any]) -> IntArray:
    """A number for each distinct value. No NaN equals another."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1]


def first_rows_of_levels(codes: IntArray) -> FloatArray:
    """Each row's first row of the same level, or NaN for a rare one.

    These rise if the rows are sorted by the level.
    """
    _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    return np.where(codes == RARE, np.nan, firsts[places])


def names_subjects(keys: IntArray, y: IntArray) -> bool:
    """Whether most rows are in many small groups that each nearly fix the class."""
    sizes = np.bincount(keys)
    is_shared = (sizes > 1) & (sizes <= _LARGEST_SHARE * len(y))
    if is_shared.sum() < _FEWEST_SUBJECTS or 2 * sizes[is_shared].sum() < len(y):
        return False
    counts = sparse.csr_array((np.ones(len(y)), (keys, y)))[np.flatnonzero(is_shared)]
    sizes = sizes[is_shared]
    # How often a row agrees with another of its group.
    within = np.sum(((counts * counts).sum(axis=1) - sizes) / (sizes - 1)) / sizes.sum()
    by_chance = np.sum((counts.sum(axis=0) / sizes.sum()) ** 2)
    return bool(within - by_chance > _LEAST_AGREEMENT * (1 - by_chance))


def come_in_runs(keys: IntArray) -> bool:
    """Whether rows with one key come one after another. A few may come back later."""
    return bool(1 + np.count_nonzero(np.diff(keys)) <= _MOST_RUNS * (keys.max() + 1))


def has_subjects_in_runs(views: Views, y: IntArray) -> bool:
    keys = (distinct_numbers(first_rows_of_levels(codes)) for codes in views.codes)
    return any(come_in_runs(own) and names_subjects(own, y) for own in keys)


def with_unknown_subjects(table: Table, y: IntArray, seed: int) -> Table:
    """The table, with the subject hidden in a few rows.

    A model that always knows the subject learns nothing else, and is lost on a new one.
    """
    rng, owners = np.random.default_rng(seed), table.owners
    for at in dict.fromkeys([*owners["codes"], *owners["texts"]]):
        own = {part: np.flatnonzero(owners[part] == at) for part in owners}
        if len(own["texts"]):
            values = np.array([*map(hash_text, table.texts[:, own["texts"][0]])])
        else:
            values = first_rows_of_levels(table.codes[:, own["codes"][-1]])
        keys = distinct_numbers(values)
        n_single = np.sum(np.bincount(keys) == 1)
        n_wanted = int(_UNKNOWN_SHARE * len(y)) - n_single
        # Subjects of a single row teach the same.
        has_examples = n_single >= _MANY_EXAMPLES and not come_in_runs(keys)
        if has_examples or n_wanted <= 0 or not names_subjects(keys, y):
            continue
        rows = rng.choice(len(y), n_wanted, replace=False)
        table = table[np.arange(len(y))]
        table.codes[np.ix_(rows, own["codes"])] = RARE
        table.texts[np.ix_(rows, own["texts"])] = ""
        # A new subject's number says nothing either.
        others = np.ix_(rng.permutation(rows), own["numbers"])
        table.numbers[np.ix_(rows, own["numbers"])] = table.numbers[others]
    return table
