"""The code "tree": a hierarchy that is learned from the classes' means."""

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.training_data import TrainingData
from .._runtime.types import Matrix
from ..codes._check import check_size
from ..codes._code import Code
from ..codes._make import named_code
from ..codes._tree import ward_code


def learn_tree(data: TrainingData) -> Code:
    k = len(data.classes)
    if k == 2:
        return named_code("ovo", k, None, None)
    # At worst, the tree is a chain, which fills half the code.
    check_size(k, k - 1, k * k // 2)
    return Code(ward_code(_class_means(data), has_mean=data.class_totals() > 0))


def _class_means(data: TrainingData) -> Matrix:
    """The weighted means, which are sparse if X is."""
    if data.pairwise:
        raise ValueError(
            "code='tree' needs features, not a precomputed kernel. Give a hierarchy "
            "with codes.tree_code."
        )
    try:
        X = check_array(data.X, accept_sparse="csr", input_name="X")
    except (TypeError, ValueError) as error:
        raise ValueError(
            "code='tree' needs the classes' means, so X must be a matrix of finite "
            "numbers. Put any vectoriser, encoder or imputer before the classifier, "
            "or give a hierarchy with codes.tree_code."
        ) from error
    totals, rows = data.class_totals(), np.flatnonzero(data.weights)
    entries = (data.weights[rows] / totals[data.y[rows]], (data.y[rows], rows))
    return sparse.csr_array(entries, (len(totals), len(data.y))) @ X
