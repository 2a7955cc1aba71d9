"""Which features a model leans on, and whether one of them gives the label away."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import gen_batches

from .._inputs.frames.rows import take_rows
from .._runtime.types import FloatArray, IntArray, Name, Rows
from .._tables.mixing import take_cells
from .._tables.sources import Source
from .._tables.table_encoder import TableEncoder

_N_REPEATS, _MOST_BLOCKS = 3, 100
# All shuffles together have about so many rows, from a sample within these limits.
_N_SHUFFLED, _FEWEST_ROWS, _MOST_ROWS = 20_000, 100, 1000
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 2**23, 10_000
# A feature is tried alone on so many rows.
_N_ROWS_ALONE, _N_FOLDS = 3000, 3


def feature_keys(X: Rows) -> list[Name]:
    """The features' names, or else their positions."""
    return list(range(X.shape[1])) if sparse.issparse(X) else Source.of(X).keys


def shuffled_rises(
    losses: Callable[[Any, IntArray], FloatArray],
    X: Rows,
    y: IntArray,
    weights: FloatArray,
    rng: np.random.RandomState,
) -> FloatArray:
    """For each feature and repeat, the rise in the mean loss when it is shuffled.

    ``losses`` takes rows, and the row of X whose label each one has. With many
    features, neighbours are shuffled together, and share their rise equally.
    """
    d = len(feature_keys(X))
    blocks = np.arange(d) * min(d, _MOST_BLOCKS) // d
    shape = (blocks[-1] + 1, _N_REPEATS)
    n_rows = np.clip(_N_SHUFFLED // np.prod(shape), _FEWEST_ROWS, _MOST_ROWS)
    rows, weights = _sample(y, weights, n_rows, rng)
    X, n = take_rows(X, rows), len(rows)
    partners = rng.choice(n, (_N_REPEATS, n), p=weights / weights.sum())
    # A sample's variants stay together, so that a batch has few distinct texts to read.
    samples, block, repeat = np.indices((n, *shape)).reshape(3, -1)
    if sparse.issparse(X):
        batches: Any = [np.flatnonzero(block == each) for each in range(shape[0])]
    else:
        batches = gen_batches(
            len(samples), int(np.clip(_CELLS_AT_ONCE // d, 1, _ROWS_AT_ONCE))
        )
    found = np.empty(len(samples))
    for part in batches:
        own, other = samples[part, None], partners[repeat[part], samples[part]][:, None]
        picks = np.where(blocks == block[part, None], other, own)
        found[part] = losses(take_cells(X, picks), rows[samples[part]])
    rises = found.reshape(n, *shape) - losses(X, rows)[:, None, None]
    means = np.average(rises, axis=0, weights=weights)
    return (means / np.bincount(blocks)[:, None])[blocks]


def accuracy_alone(
    X: Rows,
    key: Name,
    y: IntArray,
    weights: FloatArray,
    rng: np.random.RandomState,
    *,
    tries_text: bool,
) -> tuple[float, float]:
    """The held-out accuracy of a tree on one feature, and the commonest class's."""
    rows, weights = _sample(y, weights, _N_ROWS_ALONE, rng)
    X, y = take_rows(X, rows), y[rows]
    commonest = np.bincount(y, weights).max() / weights.sum()
    cells = (
        X[:, [key]].toarray()[:, 0]
        if sparse.issparse(X)
        else Source.of(X).cells(key, key).raw
    )
    encoder = TableEncoder().set_output(transform="default")
    try:
        encoded = encoder.fit_transform(cells[:, None], y)
    except ValueError:  # There is nothing in it to learn from.
        return commonest, commonest
    is_text = encoder.feature_kinds_[0] == "text"
    if is_text and not tries_text:
        return commonest, commonest
    # A few words for each class are enough for a leak, and more would take long.
    n_leaves = 3 * len(np.unique(y)) if is_text else None
    tree = DecisionTreeClassifier(
        min_samples_leaf=2, max_leaf_nodes=n_leaves, random_state=0
    )
    guesses = np.empty_like(y)
    for train, test in KFold(_N_FOLDS).split(y):
        tree.fit(encoded[train], y[train], weights[train])
        guesses[test] = tree.predict(encoded[test])
    return float(np.average(guesses == y, weights=weights)), commonest


def _sample(
    y: IntArray, weights: FloatArray, size: int, rng: np.random.RandomState
) -> tuple[IntArray, FloatArray]:
    """About so many rows in random order, and the weight that each stands for.

    A rare class gets more than its share, or a leak of it would go unseen.
    """
    totals = np.bincount(y, weights)
    scales = np.minimum(totals.sum(), 2 * np.count_nonzero(totals) * totals[y])
    chances = np.minimum(size * np.maximum(weights / scales, 1 / len(y)), 1)
    rows = rng.permutation(np.flatnonzero(rng.random(len(y)) < chances))
    return rows, weights[rows] / chances[rows]
