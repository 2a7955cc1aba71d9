"""The summed squared distance of samples to the centres of their clusters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.weights import check_weights
from .._runtime.chunks import chunks
from .._runtime.types import FloatArray, Rows
from ._clustering import check_clustering
from ._validation import check_same_length


def within_cluster_scatter(
    X: ArrayLike, labels: ArrayLike, *, centers: ArrayLike | None = None
) -> float:
    """Sum the squared Euclidean distances of the samples to their clusters' centres.

    This is what k-means minimises. It falls as clusters are added, so it compares
    only clusterings with equally many.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The samples.
    labels : array-like of shape (n_samples,) or (n_samples, n_clusters)
        The clustering, in any form that :func:`pair_counts` takes. Soft memberships
        weight the means and the distances. Every label, -1 included, names a cluster.
    centers : array-like of shape (n_clusters, n_features), default=None
        The centres, with `labels` as row numbers into them. Pass those learned in
        training to judge held-out data. By default, the clusters' own means.

    Returns
    -------
    scatter : float
        Less is better.

    See Also
    --------
    ScatterScorer : This score, negated, for searches and cross-validation.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import within_cluster_scatter
    >>> X = [[0], [2], [10], [14]]
    >>> within_cluster_scatter(X, [0, 0, 1, 1])
    10.0
    >>> within_cluster_scatter(X, [0, 0, 1, 1], centers=[[0], [10]])
    20.0
    """
    return weighted_scatter(X, labels, centers, sample_weight=None)


def weighted_scatter(
    X: Rows,
    labels: ArrayLike,
    centers: ArrayLike | None,
    sample_weight: ArrayLike | None,
) -> float:
    X = check_array(X, accept_sparse="csr", dtype=np.float64, input_name="X")
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    clustering = check_clustering(labels, "labels")
    check_same_length(X=X.shape[0], labels=len(clustering))
    weights = sparse.diags_array(check_weights(sample_weight, len(clustering)))
    memberships = sparse.coo_array(weights @ clustering.memberships)

    if centers is None:
        sizes = memberships.sum(axis=0)
        points = sparse.diags_array(1 / np.where(sizes, sizes, 1)) @ (memberships.T @ X)
    else:
        points = _check_centers(centers, clustering.labels, X.shape[1])
    scatter = _sparse_scatter if sparse.issparse(X) else _dense_scatter
    return scatter(X, memberships, points)


def _dense_scatter(
    X: FloatArray, memberships: sparse.coo_array, centers: FloatArray
) -> float:
    total = 0.0
    for batch in chunks(memberships.nnz, 2 * X.shape[1]):  # a sample and its centre
        residuals = X[memberships.row[batch]] - centers[memberships.col[batch]]
        total += memberships.data[batch] @ (residuals**2).sum(axis=1)
    return float(total)


def _sparse_scatter(
    X: sparse.csr_array, memberships: sparse.coo_array, centers: Any
) -> float:
    """Expand the square, which is less precise but never makes X dense."""
    total = (
        memberships.sum(axis=1) @ (X * X).sum(axis=1)
        - 2 * ((memberships.T @ X) * centers).sum()
        + memberships.sum(axis=0) @ (centers * centers).sum(axis=1)
    )
    return max(float(total), 0.0)


def _check_centers(
    centers: ArrayLike, labels: NDArray[Any], n_features: int
) -> FloatArray:
    """The centre of each label."""
    points = check_array(centers, dtype=np.float64, input_name="centers")
    if points.shape[1] != n_features:
        raise ValueError(
            f"centers has {points.shape[1]} features, but X has {n_features}. "
            "Pass X as the clusterer saw it, after any preprocessing."
        )
    rows = set(range(len(points)))
    if unknown := [label for label in labels.tolist() if label not in rows]:
        # Labels are sorted, and only those at the two ends are sure to have samples.
        label = unknown[-1] if unknown[-1] == labels[-1] else unknown[0]
        raise ValueError(
            f"The label {label!r} is not a row number of centers, from 0 to "
            f"{len(points) - 1}. Pass a centre for each cluster, or drop its samples."
        )
    return points[labels.astype(np.intp)]
