"""Judge a clustering by the pairs of samples that it puts together."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._runtime.chunks import chunks
from .._runtime.options import check_non_negative, check_option
from .._runtime.types import FloatArray, IntArray, Value
from ._clustering import Clustering, HardClustering, check_clustering, is_cluster
from ._overlap import overlap_f_score
from ._validation import check_relative_weights, check_same_length

F_METHODS = ("pairs", "bcubed", "matching")


class PairCounts(NamedTuple):
    """Pairs together in both, in the prediction only, in the truth only, in neither."""

    tp: float
    fp: float
    fn: float
    tn: float


def pair_counts(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, noise_label: Value = None
) -> PairCounts:
    """Count the unordered pairs of samples on which two clusterings agree or differ.

    No pair is ever listed: for vectors of labels, memory is linear in the number of
    samples, and the counts are exact up to three billion samples.

    Parameters
    ----------
    labels_true : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The true clustering: a vector of labels, or a dense or sparse matrix whose
        rows sum to 1 and give each sample's chance of being in each cluster.
    labels_pred : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The predicted clustering, in any of the same forms.
    noise_label : label, default=None
        In either clustering, each sample with this label is a cluster of its own.
        The columns of a matrix are labelled 0, 1 and so on.

    Returns
    -------
    counts : named tuple
        ``tp`` pairs are together in both clusterings, ``fp`` only in the prediction,
        ``fn`` only in the truth, and ``tn`` in neither. They are integers; soft
        memberships give the expected counts, as floats.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import pair_counts
    >>> pair_counts([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    PairCounts(tp=2, fp=2, fn=2, tn=4)
    >>> pair_counts([0, 0, 1, 1], [0, 0, -1, -1], noise_label=-1)
    PairCounts(tp=1, fp=0, fn=1, tn=4)
    """
    return count_pairs(labels_true, labels_pred, noise_label)


def constraint_counts(
    labels_pred: ArrayLike, *, must_link: Iterable[Any], cannot_link: Iterable[Any]
) -> PairCounts:
    """Count the must-link and cannot-link pairs that a clustering keeps or breaks.

    Parameters
    ----------
    labels_pred : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The clustering, in any form that :func:`pair_counts` takes. Every label,
        -1 included, names a cluster.
    must_link : array-like of shape (n_must_link, 2)
        Row numbers of samples that belong together. It may be empty. A pair that is
        listed twice, in either order, counts once.
    cannot_link : array-like of shape (n_cannot_link, 2)
        Row numbers of samples that belong apart, likewise.

    Returns
    -------
    counts : named tuple
        ``tp`` and ``fn`` must-link pairs are together and apart; ``fp`` and ``tn``
        cannot-link pairs are together and apart. They are integers; soft
        memberships give the expected counts, as floats.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import constraint_counts
    >>> constraint_counts([0, 0, 1], must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])
    PairCounts(tp=1, fp=0, fn=1, tn=1)
    """
    clustering = check_clustering(labels_pred, "labels_pred")
    must = _check_index_pairs(must_link, len(clustering), "must_link")
    cannot = _check_index_pairs(cannot_link, len(clustering), "cannot_link")
    pairs, listed = np.unique(np.vstack([must, cannot]), axis=0, return_counts=True)
    if (listed > 1).any():
        raise ValueError(
            f"The pair {pairs[listed.argmax()].tolist()} is in both must_link and "
            "cannot_link. Remove it from one of them."
        )
    tp, fp = _n_together(clustering, must), _n_together(clustering, cannot)
    return PairCounts(tp=tp, fp=fp, fn=len(must) - tp, tn=len(cannot) - fp)


def rand_index_score(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, noise_label: Value = None
) -> float:
    """Compute the share of pairs of samples on which two clusterings agree.

    This is the index of Rand (1971). It is not adjusted for chance.

    Parameters
    ----------
    labels_true : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The true clustering, in any form that :func:`pair_counts` takes.
    labels_pred : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The predicted clustering.
    noise_label : label, default=None
        In either clustering, each sample with this label is a cluster of its own.

    Returns
    -------
    rand_index : float
        From 0 to 1. Equal hard clusterings score 1.

    See Also
    --------
    RandIndexScorer : This score for searches and cross-validation.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import rand_index_score
    >>> rand_index_score([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    0.6
    """
    return rand_index(count_pairs(labels_true, labels_pred, noise_label))


def clustering_f_score(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    beta: float = 1.0,
    noise_label: Value = None,
    method: str = "pairs",
) -> float:
    """Compute the F-measure of a clustering, by default over pairs of samples.

    Unlike the Rand index, it gives no credit for pairs that are rightly apart, which
    are nearly all pairs when clusters are many.

    Parameters
    ----------
    labels_true : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The true clustering, in any form that :func:`pair_counts` takes.
    labels_pred : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The predicted clustering.
    beta : float, default=1.0
        How many times as much recall matters as precision. Above 1,
        splitting a true cluster costs more than merging two; 0 gives the precision.
    noise_label : label, default=None
        In either clustering, each sample with this label is a cluster of its own.
    method : {"pairs", "bcubed", "matching"}, default="pairs"
        "bcubed" averages the precision and the recall of each sample's cluster.
        "matching" gives each class the F of its best cluster, weighted by the class's
        size. Both need hard clusterings.

    Returns
    -------
    f_score : float
        From 0 to 1. Equal hard clusterings score 1, even if no pair is together.

    See Also
    --------
    ClusteringFScorer : This score for searches and cross-validation.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import clustering_f_score
    >>> clustering_f_score([0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2])
    0.6
    """
    check_non_negative("beta", beta)
    check_option("method", method, F_METHODS)
    return weighted_f_score(labels_true, labels_pred, method, beta, noise_label, None)


def weighted_f_score(
    true: ArrayLike,
    pred: ArrayLike,
    method: str,
    beta: float,
    noise_label: Value,
    sample_weight: ArrayLike | None,
) -> float:
    if method != "pairs":
        return overlap_f_score(true, pred, method, beta, noise_label, sample_weight)
    tp, fp, fn, _ = count_pairs(true, pred, noise_label, sample_weight)
    if tp == 0:
        return float(fp == fn == 0)
    hits = (1 + beta**2) * tp
    return float(hits / (hits + beta**2 * fn + fp))


def rand_index(counts: PairCounts) -> float:
    return (counts.tp + counts.tn) / sum(counts) if any(counts) else 1.0


def count_pairs(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    noise_label: Value,
    sample_weight: ArrayLike | None = None,
) -> PairCounts:
    """Count pairs, each as the product of its two samples' relative weights."""
    true = check_clustering(labels_true, "labels_true")
    pred = check_clustering(labels_pred, "labels_pred")
    check_same_length(labels_true=len(true), labels_pred=len(pred))
    if (
        sample_weight is None
        and isinstance(true, HardClustering)
        and isinstance(pred, HardClustering)
    ):
        return _exact_counts(true, pred, noise_label)
    weights = check_relative_weights(sample_weight, len(true))
    return _expected_counts(true, pred, noise_label, weights)


def _exact_counts(
    true: HardClustering, pred: HardClustering, noise_label: Value
) -> PairCounts:
    cells, sizes = _occupied_cells(true, pred)
    rows, columns = np.divmod(cells, len(pred.labels))
    in_true = is_cluster(true, noise_label)[rows]
    in_pred = is_cluster(pred, noise_label)[columns]
    tp = _pairs_within(sizes[in_true & in_pred])
    fp = _pairs_within(np.bincount(columns, sizes * in_pred)) - tp
    fn = _pairs_within(np.bincount(rows, sizes * in_true)) - tp
    return PairCounts(tp, fp, fn, _pairs_within([len(true)]) - tp - fp - fn)


def _pairs_within(group_sizes: ArrayLike) -> int:
    sizes = np.asarray(group_sizes, dtype=np.int64)
    return int(sizes @ (sizes - 1)) // 2


def _occupied_cells(
    true: HardClustering, pred: HardClustering
) -> tuple[IntArray, IntArray]:
    """The flat indices and the counts of the contingency table's non-zero cells."""

    def cell_of(rows: slice) -> IntArray:
        cells = np.multiply(true.indices[rows], len(pred.labels), dtype=np.int64)
        cells += pred.indices[rows]
        return cells

    n_cells = len(true.labels) * len(pred.labels)
    if n_cells > len(true):
        # Narrow integers sort twice as fast.
        dtype = np.int32 if n_cells < 2**31 else np.int64
        return np.unique(cell_of(slice(None)).astype(dtype), return_counts=True)
    table = np.zeros(n_cells, dtype=np.int64)
    # Each chunk fills a whole table, so it needs several rows for each cell.
    for rows in chunks(len(true), 4, at_least=4 * n_cells):
        table += np.bincount(cell_of(rows), minlength=n_cells)
    return np.flatnonzero(table), table[table > 0]


def _expected_counts(
    true: Clustering, pred: Clustering, noise_label: Value, weights: FloatArray
) -> PairCounts:
    def together_in_both(first: Any, second: Any) -> float:
        weighted = sparse.diags_array(weights) @ second
        # Each cell's squared total holds every pair twice, and every sample with
        # itself. Subtracting cell by cell leaves a singleton with exactly 0.
        table, own = first.T @ weighted, (first**2).T @ weighted**2
        return max(float((table**2 - own).sum()) / 2, 0.0)

    in_true = true.memberships[:, is_cluster(true, noise_label)]
    in_pred = pred.memberships[:, is_cluster(pred, noise_label)]
    one_cluster = np.ones((len(true), 1))
    tp = together_in_both(in_true, in_pred)
    fp = max(together_in_both(in_pred, one_cluster) - tp, 0.0)
    fn = max(together_in_both(in_true, one_cluster) - tp, 0.0)
    tn = max(together_in_both(one_cluster, one_cluster) - tp - fp - fn, 0.0)
    return PairCounts(tp, fp, fn, tn)


def _n_together(clustering: Clustering, pairs: IntArray) -> float:
    memberships = clustering.memberships
    expected = float((memberships[pairs[:, 0]] * memberships[pairs[:, 1]]).sum())
    return int(expected) if isinstance(clustering, HardClustering) else expected


def _check_index_pairs(pairs: Any, n_samples: int, name: str) -> IntArray:
    """The distinct unordered pairs, one in each row."""
    indices = np.asarray(pairs if hasattr(pairs, "shape") else list(pairs))
    if indices.size == 0:
        return np.empty((0, 2), dtype=np.intp)
    if indices.shape[1:] != (2,) or indices.dtype.kind not in "iu":
        raise ValueError(
            f"{name} must hold pairs of integer row numbers, such as [(0, 1), (2, 5)]; "
            f"got shape {indices.shape} and dtype {indices.dtype}."
        )
    ordered = np.sort(indices, axis=1)
    low, high = ordered.T
    if (bad := (low < 0) | (low == high) | (high >= n_samples)).any():
        raise ValueError(
            f"{name} has the pair {indices[bad.argmax()].tolist()}. A pair must be "
            f"two different row numbers from 0 to {n_samples - 1}."
        )
    return np.unique(ordered.astype(np.intp), axis=0)
