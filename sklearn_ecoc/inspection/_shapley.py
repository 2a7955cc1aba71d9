"""Share out a change in log-odds among the features that differ from a baseline."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import comb
from sklearn.utils import gen_batches

from .._runtime.types import BoolArray, FloatArray, IntArray, Matrix, Sparse

# Up to so many features, every subset is tried.
_MOST_EXACT = 8
# Beyond that, they are changed in so many orders, and in the reverse of each.
N_ORDERS = 3
# With more features than this, neighbouring ones are changed together.
_MOST_STEPS = 1000
# The rows that are scored in one call hold about so many values.
_BATCH_VALUES = 2**20


class Mixtures(NamedTuple):
    """Rows that take some features from a sample, and the rest from the baseline."""

    differs: Sparse
    """A CSR array of samples by features, with an entry where the two differ."""
    scores: Callable[[IntArray, Sparse], FloatArray]
    """The class scores, from each row's sample and a CSR mask of what it gives."""
    row_size: int
    """The number of values that one such row holds, at most."""


def shapley_values(
    mixtures: Mixtures, first: IntArray, second: IntArray, n_orders: int = N_ORDERS
) -> Sparse:
    """Each feature's part in the lead of one class over another, as a CSR array."""
    differs, plan = mixtures.differs, partial(_plan, n_orders=n_orders)
    features = np.split(differs.indices, differs.indptr[1:-1])
    batch_size = max(1, _BATCH_VALUES // max(mixtures.row_size, 1))
    most_subsets = len(plan(max(map(len, features)))[0])
    shares = []
    for part in gen_batches(len(features), max(1, batch_size // most_subsets)):
        subsets, credits = zip(*(plan(len(f)) for f in features[part]), strict=True)
        sizes = list(map(len, subsets))
        samples = np.repeat(np.arange(part.start, part.stop), sizes)
        masks = _masks(subsets, features[part], differs.shape[1])
        leads = np.empty(len(samples))
        for batch in gen_batches(len(samples), batch_size):
            own = samples[batch]
            scores = mixtures.scores(own, masks[batch])
            leads[batch] = lead(scores, first[own], second[own])
        # No feature changes the lead over a class that is ruled out.
        leads[np.isinf(leads)] = 0
        by_sample = np.split(leads, np.cumsum(sizes)[:-1])
        shares += [c @ (v - v[0]) for c, v in zip(credits, by_sample, strict=True)]
    entries = (np.concatenate(shares), differs.indices, differs.indptr)
    return sparse.csr_array(entries, differs.shape).sorted_indices()


def mean_shapley_values(
    each: Sequence[Mixtures], first: IntArray, second: IntArray
) -> Sparse:
    """The mean over several baselines, which share out the orders among them."""
    n_orders, rng = math.ceil(N_ORDERS / len(each)), np.random.default_rng(0)
    total = shapley_values(each[0], first, second, n_orders)
    for mixtures in each[1:]:
        differs = mixtures.differs
        rows = np.repeat(np.arange(differs.shape[0]), np.diff(differs.indptr))
        places = rng.permutation(differs.shape[1])[
            np.arange(len(rows)) - differs.indptr[rows]
        ]
        entries = (
            differs.data,
            differs.indices[np.lexsort((places, rows))],
            differs.indptr,
        )
        shuffled = mixtures._replace(differs=sparse.csr_array(entries, differs.shape))
        total += shapley_values(shuffled, first, second, n_orders)
    return total / len(each)


def lead(scores: FloatArray, first: IntArray, second: IntArray) -> FloatArray:
    rows = np.arange(len(scores))
    return scores[rows, first].astype(np.float64) - scores[rows, second]


def _masks(subsets: Any, features: list[IntArray], n_features: int) -> Sparse:
    """All samples' subsets, one under another, with the features in their places."""
    blocks = []
    for subset, own in zip(subsets, features, strict=True):
        mask = sparse.csr_array(subset)
        entries = (mask.data, own[mask.indices], mask.indptr)
        blocks.append(sparse.csr_array(entries, (len(subset), n_features)))
    return sparse.vstack(blocks, format="csr")


@lru_cache(maxsize=64)
def _plan(n: int, n_orders: int = N_ORDERS) -> tuple[BoolArray, Matrix]:
    """Subsets of n features, and the matrix that turns their leads into shares."""
    if n <= _MOST_EXACT:
        return _all_subsets(n)
    blocks = np.arange(n) * min(n, _MOST_STEPS) // n
    subsets, credits = _some_orders(blocks[-1] + 1, n_orders)
    parts = sparse.diags_array(1 / np.bincount(blocks)[blocks])
    return subsets[:, blocks], parts @ credits[blocks]


def _all_subsets(n: int) -> tuple[BoolArray, FloatArray]:
    subsets = (np.arange(2**n)[:, None] >> np.arange(n)) % 2 == 1
    n_others = subsets.sum(axis=1) - subsets.T
    return subsets, np.where(subsets.T, 1, -1) / (n * comb(n - 1, n_others))


def _some_orders(n: int, n_orders: int) -> tuple[BoolArray, Matrix]:
    rng = np.random.default_rng(0)
    places = np.array([rng.permutation(n) for _ in range(n_orders)])
    places = np.vstack([places, n - 1 - places])
    subsets = places[:, None, :] < np.arange(n + 1)[:, None]
    before = (places + (n + 1) * np.arange(len(places))[:, None]).ravel()
    features = np.tile(np.arange(n), len(places))
    pick = sparse.eye_array(len(places) * (n + 1), format="csr")
    mean = sparse.csr_array(
        (np.full(len(before), 1 / len(places)), (features, np.arange(len(before))))
    )
    return subsets.reshape(-1, n), mean @ (pick[before + 1] - pick[before])
