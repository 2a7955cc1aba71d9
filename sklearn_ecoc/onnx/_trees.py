"""The package's flat trees, on numbers with gaps."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._members.trees import Trees
from .._runtime.types import IntArray
from ._graph import DOUBLE, FLOAT, Graph, Tensor
from ._numbers import INT64, doubles, float32_thresholds

# The first version of ai.onnx.ml whose thresholds can be doubles.
_LEAST_ML_OPSET = 3


def float32_sums(g: Graph, trees: Trees, X: Tensor) -> Tensor:
    """``Trees.sums``, for trees that read and add up float32, as a forest's do."""
    outputs = trees.outputs.tocoo()
    sums = _ensemble(
        g,
        trees,
        g("Cast", X, to=FLOAT),
        outputs.row,
        target_ids=outputs.col.tolist(),
        target_weights=outputs.data.tolist(),
        n_targets=outputs.shape[1],
        nodes_values=float32_thresholds(trees.thresholds).tolist(),
    )
    return g("Cast", sums, to=DOUBLE)


def double_sums(g: Graph, trees: Trees, X: Tensor) -> Tensor:
    """``Trees.sums``, for trees that each add to one output, as boosted ones do.

    ONNX's trees give only float32. So each names its leaf, whose value is looked up.
    """
    from onnx.numpy_helper import from_array

    trees, X = _without_level_sets(g, trees, X)
    owners, places = _owners_and_places(trees)
    leaves, n_trees = np.flatnonzero(_is_leaf(trees)), len(trees.roots)
    reached = _ensemble(
        g,
        trees,
        X,
        leaves,
        target_ids=owners[leaves].tolist(),
        target_weights=places[leaves].astype(float).tolist(),
        n_targets=n_trees,
        nodes_values_as_tensor=from_array(trees.thresholds.astype(np.float64)),
    )
    nodes = g("Add", g("Cast", reached, to=INT64), trees.roots.astype(np.int64))
    outputs = trees.outputs.tocoo()
    adds_to = np.zeros((n_trees, outputs.shape[1]), np.int8)
    adds_to[owners[outputs.row], outputs.col] = 1
    values = np.bincount(outputs.row, outputs.data, len(owners))
    return g("MatMul", g("Gather", values, nodes), doubles(g, adds_to))


def _without_level_sets(g: Graph, trees: Trees, X: Tensor) -> tuple[Trees, Tensor]:
    """Each split of a category reads a new first feature, which is 1 to go right."""
    n_sets, n_codes = trees.level_sets.shape
    if not n_sets:
        return trees, X
    is_set = trees.set_numbers >= 0
    codes = g("Cast", g.take(X, trees.features[is_set]), to=INT64)
    places = g("Add", codes, n_codes * np.arange(n_sets, dtype=np.int64))
    goes_right = doubles(g, g("Gather", trees.level_sets.ravel(), places))
    plain = replace(
        trees,
        features=np.where(is_set, trees.set_numbers, n_sets + trees.features),
        thresholds=np.where(is_set, 0.5, trees.thresholds),
    )
    return plain, g("Concat", goes_right, X, axis=1)


def _is_leaf(trees: Trees) -> Any:
    return trees.children[:, 0] == np.arange(len(trees.children))


def _owners_and_places(trees: Trees) -> tuple[IntArray, IntArray]:
    """Each node's tree, and its number within that tree."""
    nodes = np.arange(len(trees.features))
    owners = np.searchsorted(trees.roots, nodes, side="right") - 1
    return owners, nodes - trees.roots[owners]


def _ensemble(
    g: Graph, trees: Trees, X: Tensor, targets: IntArray, **attributes: Any
) -> Tensor:
    """``targets`` has the leaf of each of the attributes' target weights."""
    if (opset := g.container.target_opset_any_domain("ai.onnx.ml")) < _LEAST_ML_OPSET:
        raise ValueError(
            f"A blend's trees need a target_opset of at least {_LEAST_ML_OPSET} for "
            f"'ai.onnx.ml'; got {opset}."
        )
    (owners, places), is_leaf = _owners_and_places(trees), _is_leaf(trees)
    left, right = np.where(is_leaf, 0, places[trees.children.T]).tolist()
    return g(
        "TreeEnsembleRegressor",
        X,
        op_domain="ai.onnx.ml",
        op_version=_LEAST_ML_OPSET,
        nodes_treeids=owners.tolist(),
        nodes_nodeids=places.tolist(),
        nodes_featureids=trees.features.tolist(),
        nodes_modes=np.where(is_leaf, "LEAF", "BRANCH_LEQ").tolist(),
        nodes_truenodeids=left,
        nodes_falsenodeids=right,
        nodes_missing_value_tracks_true=(1 - trees.gap_goes_right).tolist(),
        target_treeids=owners[targets].tolist(),
        target_nodeids=places[targets].tolist(),
        **attributes,
    )
