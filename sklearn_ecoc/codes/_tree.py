"""Codes that follow a hierarchy of classes, given or learned."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

from .._runtime.types import BoolArray, CodeBook, Value
from ._check import check_size

_NODE = list | tuple | np.ndarray


def tree_code(hierarchy: Sequence[Any]) -> dict[Value, CodeBook]:
    """Build the code of a hierarchy of classes.

    Each node gives a column for every two of its children, with the earlier one
    positive. So a binary tree has k - 1 columns, and a flat list gives one-vs-one.

    Parameters
    ----------
    hierarchy : nested lists of labels
        Two or more labels, each named once. Tuples and arrays count as lists.

    Returns
    -------
    code : dict
        Each label's code word, to pass as a classifier's ``code``. A node's columns
        come before those of its children. For the functions that take an array, use
        ``list(code.values())``.

    Examples
    --------
    >>> from sklearn_ecoc.codes import tree_code
    >>> tree_code(["cat", ["bus", "van"]])
    {'cat': array([1, 0], dtype=int8), 'bus': array([-1,  1], dtype=int8),
     'van': array([-1, -1], dtype=int8)}
    """
    if not isinstance(hierarchy, _NODE):
        raise TypeError(
            "hierarchy must be nested lists of labels, such as ['cat', ['bus', "
            f"'van']]; got {type(hierarchy).__name__}."
        )
    rows: dict[Any, int] = {}
    nodes: list[list[slice]] = []
    _visit(hierarchy, rows, nodes)
    if len(rows) < 2:
        raise ValueError(f"hierarchy needs two or more labels; got {list(rows)}.")

    n_columns = sum(len(node) * (len(node) - 1) // 2 for node in nodes)
    check_size(len(rows), n_columns)
    duels = [duel for node in nodes for duel in combinations(node, 2)]
    return dict(zip(rows, _from_duels(duels, len(rows)), strict=True))


def _visit(node: Any, rows: dict[Any, int], nodes: list[list[slice]]) -> slice:
    """Give a node's labels the next rows, and note the rows of each of its children."""
    start = len(rows)
    if isinstance(node, _NODE):
        if not len(node):
            raise ValueError("hierarchy has an empty list. Remove it, or add a label.")
        children: list[slice] = []
        nodes.append(children)
        children.extend(_visit(child, rows, nodes) for child in node)
    elif isinstance(node, Iterable) and not isinstance(node, str | bytes):
        raise TypeError(f"hierarchy may hold only lists and labels; got {node!r}.")
    elif node in rows:
        raise ValueError(f"hierarchy repeats the label {node!r}. Name each class once.")
    else:
        rows[node] = start
    return slice(start, len(rows))


def ward_code(means: Any, has_mean: BoolArray) -> CodeBook:
    """A column for each merger in the Ward linkage of the classes' means.

    A class with no mean is joined on last, so that it does not shape the others' tree.
    """
    groups = [[row] for row in np.flatnonzero(has_mean)]
    duels = []
    for first, second in _ward_mergers(means[has_mean]):
        duels.append((groups[first], groups[second]))
        groups.append(groups[first] + groups[second])
    for row in np.flatnonzero(~has_mean):
        duels.append((groups[-1], [row]))
        groups.append([*groups[-1], row])
    # The root comes first, as in tree_code.
    return _from_duels(duels[::-1], len(has_mean))


def _ward_mergers(points: Any) -> list[list[int]]:
    if points.shape[0] < 2:
        return []
    # Differences lose no digits to a large offset, but need dense points.
    distances = (
        squareform(euclidean_distances(points), checks=False)
        if sparse.issparse(points)
        else pdist(points)
    )
    return ward(distances)[:, :2].astype(int).tolist()


def _from_duels(duels: list[Any], n_classes: int) -> CodeBook:
    """A column for each pair of positive rows and negative rows."""
    code = np.zeros((n_classes, len(duels)), np.int8)
    for column, (positive, negative) in zip(code.T, duels, strict=True):
        column[positive], column[negative] = 1, -1
    return code
