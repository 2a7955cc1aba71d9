"""F-measures from the overlap of each class with each cluster."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._runtime.types import IntArray, Value
from ._clustering import HardClustering, check_clustering, is_cluster
from ._validation import check_relative_weights, check_same_length


def overlap_f_score(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    method: str,
    beta: float,
    noise_label: Value,
    sample_weight: ArrayLike | None,
) -> float:
    """The B-cubed or the matching F-measure, from the occupied cells of the table."""
    true = _cluster_numbers(labels_true, "labels_true", noise_label)
    pred = _cluster_numbers(labels_pred, "labels_pred", noise_label)
    check_same_length(labels_true=len(true), labels_pred=len(pred))
    weights = check_relative_weights(sample_weight, len(true))
    table = sparse.coo_array((weights, (true, pred)))
    table.sum_duplicates()
    table.eliminate_zeros()
    class_sizes = table.sum(axis=1)
    precision = table.data / table.sum(axis=0)[table.col]
    recall = table.data / class_sizes[table.row]

    if method == "bcubed":
        means = np.average([precision, recall], axis=1, weights=table.data)
        return float(_harmonic_mean(means[0], means[1], beta))
    best = np.zeros(len(class_sizes))
    np.maximum.at(best, table.row, _harmonic_mean(precision, recall, beta))
    return float(np.average(best, weights=class_sizes))


def _harmonic_mean(precision: Any, recall: Any, beta: float) -> Any:
    return (1 + beta**2) * precision * recall / (beta**2 * precision + recall)


def _cluster_numbers(labels: ArrayLike, name: str, noise_label: Value) -> IntArray:
    """Each sample's cluster, with a new one for each sample of noise."""
    clustering = check_clustering(labels, name)
    if not isinstance(clustering, HardClustering):
        raise ValueError(
            f"{name} has soft memberships, which only method='pairs' can judge."
        )
    is_noise = ~is_cluster(clustering, noise_label)[clustering.indices]
    own_clusters = len(clustering.labels) + np.cumsum(is_noise)
    return np.where(is_noise, own_clusters, clustering.indices)
