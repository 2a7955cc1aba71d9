"""Read a clustering from labels, a partition matrix or soft memberships."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.classes.labels import encode_labels, find_labels
from .._inputs.frames.cells import as_cells
from .._runtime.types import BoolArray, IntArray, Value

# Leaves room for single precision, and for memberships rounded for storage.
_ROW_SUM_TOLERANCE = 1e-3


@dataclass(frozen=True)
class HardClustering:
    """Sample s is in the cluster ``labels[indices[s]]``. A cluster may be empty."""

    labels: NDArray[Any]
    indices: IntArray

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def memberships(self) -> sparse.csr_array:
        n = len(self)
        return sparse.csr_array(
            (np.ones(n), self.indices, np.arange(n + 1)), shape=(n, len(self.labels))
        )


@dataclass(frozen=True)
class SoftClustering:
    """Sample s is in the cluster ``labels[c]`` with chance ``memberships[s, c]``."""

    labels: NDArray[Any]
    memberships: Any

    def __len__(self) -> int:
        return self.memberships.shape[0]


Clustering = HardClustering | SoftClustering


def check_clustering(clustering: Any, name: str) -> Clustering:
    if not sparse.issparse(clustering):
        cells = as_cells(clustering)
        if cells.ndim != 2 or cells.shape[1] == 1:
            return _from_labels(cells, name)
    return _from_matrix(clustering, name)


def is_cluster(clustering: Clustering, noise_label: Value) -> BoolArray:
    """Which of the labels name a cluster, rather than noise."""
    if np.ndim(noise_label) != 0:
        raise ValueError(f"noise_label must be one label; got {noise_label!r}.")
    if noise_label is None:
        return np.ones(len(clustering.labels), dtype=bool)
    if clustering.labels.dtype.kind in "iu":  # there may be millions
        return clustering.labels != noise_label
    return find_labels(clustering.labels, [noise_label]) != 0


def _from_labels(labels: NDArray[Any], name: str) -> HardClustering:
    is_vector = labels.ndim == 1 and labels.size
    if is_vector and labels.dtype.kind in "iu" and np.can_cast(labels.dtype, np.intp):
        # Small integers serve as their own indices, which saves a sort.
        vector = labels.astype(np.intp, copy=False)
        # Read as unsigned, a negative label is huge, so one pass checks both ends.
        low, high = 0, int(vector.view(np.uintp).max())
        if high > len(vector):
            low, high = int(vector.min()), int(vector.max())
        if high - low <= len(vector):
            indices = vector - low if low else vector
            return HardClustering(low + np.arange(high - low + 1), indices)
    return HardClustering(*encode_labels(labels, name))


def _from_matrix(matrix: Any, name: str) -> Clustering:
    memberships = check_array(
        matrix, accept_sparse="csr", dtype=np.float64, input_name=name
    )
    if sparse.issparse(memberships):
        # Some of SciPy's reductions tidy up a matrix in place.
        memberships = sparse.csr_array(memberships, copy=True)
    if memberships.min() < 0:
        raise ValueError(
            f"{name} has the negative membership {memberships.min()}. Pass a vector "
            "of labels, or a matrix with each sample's chance of each cluster."
        )
    row_sums = memberships.sum(axis=1)
    if (bad := np.flatnonzero(abs(row_sums - 1) > _ROW_SUM_TOLERANCE)).size:
        raise ValueError(
            f"The memberships in row {bad[0]} of {name} sum to {row_sums[bad[0]]:g}, "
            "not 1. Pass a row for each sample and a column for each cluster, and "
            "divide each row by its sum."
        )
    labels = np.arange(memberships.shape[1])
    rows, columns = memberships.nonzero()
    if len(rows) == len(row_sums):
        return HardClustering(labels, columns)
    return SoftClustering(labels, memberships)
