"""A softmax over summaries of each class, with slopes that all classes share.

Summaries have the shape (n_summaries, n_samples, n_classes). Class j's score is
``slopes @ summaries[:, :, j] + biases[j]``.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import log_softmax
from sklearn.utils.extmath import safe_sparse_dot

from .._runtime.types import FloatArray, IntArray

#: The fit solves a system with an unknown for each class.
MAX_CLASSES = 10_000

# A slope of exactly 0 would make all samples tie.
_LEAST_SLOPE = 1e-6
# Beyond this many summaries, a row keeps only its own class and its nearest rivals.
_MAX_SUMMARIES = 2**23
_LEAST_CANDIDATES = 16
_MAX_STEPS = 100
# What a class of one row is taken to lose to larger ones, and the most it may rise.
_LOST_SHARE, _MOST_RISE = 0.1, 10.0


class Candidates(NamedTuple):
    """Held-out rows, each with its true class first and then its rivals."""

    summaries: FloatArray
    classes: IntArray
    """-1 fills the place of a rival that could not have been predicted."""
    weights: FloatArray
    usual_slopes: FloatArray
    """What the slopes stay near, as far as these rows do not move them."""


def softmax_scores(
    summaries: FloatArray, slopes: FloatArray, biases: FloatArray
) -> FloatArray:
    return np.einsum("s,snk->nk", slopes, summaries) + biases


def pick_candidates(
    summaries: FloatArray,
    y: IntArray,
    weights: FloatArray,
    possible: IntArray,
    n_values: int,
    usual_slopes: FloatArray,
) -> Candidates:
    """What the fit needs of some held-out rows, if all such rows have
    ``n_values`` summaries for each class.

    Only the ``possible`` classes take part, and rows of other classes are left out.
    """
    k = summaries.shape[2]
    n_kept = min(k, max(_LEAST_CANDIDATES, _MAX_SUMMARIES // n_values))
    rows = np.flatnonzero(np.isin(y, possible))
    distances = np.full((len(rows), k), np.inf)
    usual_scores = np.tensordot(usual_slopes, summaries, 1)
    distances[:, possible] = -usual_scores[np.ix_(rows, possible)]
    distances[np.arange(len(rows)), y[rows]] = -np.inf
    classes = np.argpartition(distances, [0, n_kept - 1])[:, :n_kept]
    is_possible = np.take_along_axis(distances, classes, axis=1) < np.inf
    kept = summaries[:, rows[:, None], classes]
    classes = np.where(is_possible, classes, -1)
    return Candidates(kept, classes, weights[rows], usual_slopes)


def joined(parts: Iterable[Candidates]) -> Candidates:
    summaries, classes, weights, slopes = zip(*parts, strict=True)
    return Candidates(
        np.ascontiguousarray(np.hstack(summaries)),
        np.vstack(classes),
        np.hstack(weights),
        slopes[0],
    )


def fit_softmax(rows: Candidates, n_classes: int) -> tuple[FloatArray, FloatArray]:
    """The positive slopes and the biases that minimise ``objective``."""
    slopes, biases = rows.usual_slopes, np.zeros(n_classes)
    loss, probabilities = objective(rows, slopes, biases)
    for _ in range(_MAX_STEPS):
        slope_step, bias_step = _newton_step(rows, probabilities, slopes, biases)
        # Halve the step until it helps. The loss is convex, so at last it must.
        for size in 0.5 ** np.arange(30):
            trial = slopes + size * slope_step, biases + size * bias_step
            new_loss, probabilities = objective(rows, *trial)
            if new_loss <= loss * (1 + 1e-12):
                break
        gain, loss, (slopes, biases) = loss - new_loss, new_loss, trial
        if gain <= 1e-10 * loss:
            break
    return slopes, biases


def raise_untested(
    rows: Candidates, slopes: FloatArray, biases: FloatArray
) -> FloatArray:
    """The biases, with those of classes that have no held-out row raised together.

    Such a class, as one of a single row is, can only lose in the fit. Others settle
    where they take as much probability from other classes' rows as they lose on their
    own, so these rise until they take what they can be expected to lose.
    """
    is_untested = np.bincount(rows.classes[:, 0], minlength=len(biases)) == 0
    are_untested = np.append(is_untested, False)[rows.classes]
    n_untested = len(np.unique(rows.classes[are_untested]))
    if not n_untested:
        return biases
    share = n_untested / (n_untested + len(rows.weights))
    # The others' lead rests on their share of the rows alone.
    lead = biases[~is_untested].mean() - biases[is_untested].mean()
    least = share * max(lead, 0)

    def excess(rise: float) -> float:
        probabilities = objective(rows, slopes, biases + rise * is_untested)[1]
        taken = np.sum(probabilities * are_untested, axis=1)
        return float(np.average(taken, weights=rows.weights) - _LOST_SHARE * share)

    if excess(least) >= 0:
        return biases + least * is_untested
    if excess(_MOST_RISE) <= 0:
        return biases + _MOST_RISE * is_untested
    return biases + optimize.brentq(excess, least, _MOST_RISE) * is_untested


def objective(
    rows: Candidates, slopes: FloatArray, biases: FloatArray
) -> tuple[float, FloatArray]:
    """The summed log loss plus a penalty, and the probabilities.

    The penalty is half the squared distance from the usual slopes and no biases.
    """
    own_biases = np.append(biases, -np.inf)[rows.classes]
    logs = log_softmax(softmax_scores(rows.summaries, slopes, own_biases), axis=1)
    moves = slopes - rows.usual_slopes
    penalty = (moves @ moves + biases @ biases) / 2
    return float(penalty - rows.weights @ logs[:, 0]), np.exp(logs)


def gradient(
    rows: Candidates, probabilities: FloatArray, slopes: FloatArray, biases: FloatArray
) -> tuple[FloatArray, FloatArray]:
    errors = probabilities * rows.weights[:, None]
    errors[:, 0] -= rows.weights
    by_slope = np.tensordot(rows.summaries, errors) + slopes - rows.usual_slopes
    return by_slope, _by_class(rows, errors, len(biases)) + biases


def _newton_step(
    rows: Candidates, probabilities: FloatArray, slopes: FloatArray, biases: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The step to the least of the quadratic model, among positive slopes."""
    k, masses = len(biases), probabilities * rows.weights[:, None]
    slope_gradient, bias_gradient = gradient(rows, probabilities, slopes, biases)
    centred = (
        rows.summaries
        - np.einsum("snk,nk->sn", rows.summaries, probabilities)[..., None]
    )
    weighted = centred * masses
    slope_block = np.tensordot(weighted, centred, ([1, 2], [1, 2])) + np.eye(
        len(slopes)
    )
    mixed_block = np.column_stack([_by_class(rows, each, k) for each in weighted])

    # Eliminating the biases leaves a small problem with bounds.
    solved = linalg.solve(
        _bias_block(rows, probabilities, masses, k).T,
        np.column_stack([mixed_block, bias_gradient]),
        assume_a="pos",
        overwrite_a=True,
    )
    hessian = slope_block - mixed_block.T @ solved[:, :-1]
    reduced_gradient = slope_gradient - mixed_block.T @ solved[:, -1]
    upper = linalg.cholesky(hessian)
    target = upper @ (slopes - _LEAST_SLOPE) - np.linalg.solve(
        upper.T, reduced_gradient
    )
    slope_step = optimize.nnls(upper, target)[0] + _LEAST_SLOPE - slopes
    return slope_step, -solved[:, -1] - solved[:, :-1] @ slope_step


def _bias_block(
    rows: Candidates, probabilities: FloatArray, masses: FloatArray, k: int
) -> FloatArray:
    n, n_kept = probabilities.shape
    values = (probabilities * np.sqrt(rows.weights)[:, None]).ravel()
    table = sparse.csr_array(
        (values, rows.classes.ravel() % k, np.arange(n + 1) * n_kept), shape=(n, k)
    )
    table = table.toarray() if k <= 10 * n_kept else table
    block = safe_sparse_dot(-table.T, table, dense_output=True)
    block[np.diag_indices(k)] += _by_class(rows, masses, k) + 1
    return block


def _by_class(rows: Candidates, values: FloatArray, k: int) -> FloatArray:
    totals: Any = np.bincount(rows.classes.ravel() + 1, values.ravel(), k + 1)
    return totals[1:]
