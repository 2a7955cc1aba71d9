"""For each kind of classifier, score rows that lie between a baseline and a sample."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._classifiers.blended import BlendedClassifier, BlendParts
from .._classifiers.subclass import SubclassCodeClassifier
from .._members.stack import row_chunks
from .._runtime.types import FloatArray, IntArray
from .._tables.mixing import mix_rows
from ._shapley import Mixtures


def find_mixtures(classifier: Any, X: Any) -> Mixtures:
    if isinstance(classifier, BlendedClassifier):
        reader = classifier._parts().reader
        if reader.features:
            return _of_table(classifier._parts(), X)
        reader.read(X)  # it checks X
    values = check_array(X, accept_sparse="csr", dtype=np.float64, input_name="X")
    if sparse.issparse(values):
        return _of_sparse(classifier, sparse.csr_array(values))
    baseline = np.zeros(values.shape[1])
    if isinstance(classifier, SubclassCodeClassifier):
        baseline = classifier._duels().rescaling.offsets

    def scores(samples: IntArray, masks: Any) -> Any:
        return classifier._scores(mix_rows(X, baseline, samples, masks.toarray()))

    return Mixtures(sparse.csr_array(values != baseline), scores, len(baseline))


def _of_sparse(classifier: Any, X: Any) -> Mixtures:
    def scores(samples: IntArray, masks: Any) -> Any:
        rows = X[samples].multiply(masks).tocsr().sorted_indices()
        # Some estimators take no wider indices.
        rows.indices = rows.indices.astype(np.int32)
        rows.indptr = rows.indptr.astype(np.int32)
        return classifier._scores(rows)

    differs = X != 0
    return Mixtures(differs, scores, np.diff(differs.indptr).max())


def _of_table(blend: BlendParts, X: Any) -> Mixtures:
    """X is read once, and its rows are mixed as they were read."""
    reader, stack = blend.reader, blend.stack
    table = reader.read(X)
    parts = [
        (getattr(table, name), getattr(reader.typical, name)[0], features)
        for name, features in table.owners.items()
    ]
    differs = np.zeros((len(table), reader.n_features), dtype=bool)
    for values, typical, features in parts:
        are_gaps = (values != values) & (typical != typical)
        np.logical_or.at(differs.T, features, ((values != typical) & ~are_gaps).T)
    order = reader.order
    if None in blend.encoders:
        # A member of the user's own may heed what the reader does not.
        X, differs[:] = reader.as_at_fit(X), True
        order = order + sorted(set(range(reader.n_features)).difference(order))
    cells = [feature.typical_cell for feature in reader.features]

    def scores(samples: IntArray, masks: Any) -> FloatArray:
        found = []
        for part in row_chunks(stack.members, len(samples)):
            rows, mask = samples[part], masks[part].toarray()
            numbers, codes, texts = (
                np.where(mask[:, features], values[rows], typical)
                for values, typical, features in parts
            )
            mixed = replace(table[rows], numbers=numbers, codes=codes, texts=texts)
            inputs = (
                mixed.encoded(encode)
                if encode
                else mix_rows(X, cells, rows, mask, list(reader.kinds))
                for encode in blend.encoders
            )
            found.append(stack.scores(*inputs))
        return np.concatenate(found)

    # In the reader's order, so that the result does not depend on the order in X.
    ordered = sparse.csr_array(differs[:, order])
    entries = (ordered.data, np.array(order)[ordered.indices], ordered.indptr)
    return Mixtures(sparse.csr_array(entries, differs.shape), scores, reader.n_features)
