"""Trees as ONNX nodes that send gaps the way that Python does."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble, tree

from .._members.trees import Trees
from .._runtime.types import BoolArray, Estimator, IntArray
from ._graph import DOUBLE, FLOAT, Graph, Tensor
from ._numbers import INT64, doubles, float32_thresholds

FORESTS = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeClassifier,
    tree.ExtraTreeRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
)
# The first version of ai.onnx.ml whose thresholds can be doubles.
_OPSET_OF_DOUBLES = 3


def flat_trees(forest: Estimator) -> Trees:
    """The trees of one of ``FORESTS``."""
    members = getattr(forest, "estimators_", [forest])
    return Trees.join(list(map(Trees.of_tree, members)), add=True)


def float32_means(g: Graph, trees: Trees, X: Tensor) -> Tensor:
    """The mean output of trees that read and add up float32, as a forest's do."""
    outputs = trees.outputs.tocoo()
    # ONNX wants every leaf to have a weight.
    silent = np.setdiff1d(np.flatnonzero(_is_leaf(trees)), outputs.row)
    sums = leaf_sums(
        g,
        g("Cast", X, to=FLOAT),
        1,
        **_nodes(trees, np.append(outputs.row, silent)),
        target_ids=outputs.col.tolist() + [0] * len(silent),
        target_weights=outputs.data.tolist() + [0.0] * len(silent),
        n_targets=outputs.shape[1],
        nodes_values=float32_thresholds(trees.thresholds).tolist(),
    )
    return g("Div", sums, float(len(trees.roots)))


def double_sums(g: Graph, trees: Trees, X: Tensor) -> Tensor:
    """``Trees.sums``, for trees that each add to one output, as boosted ones do.

    ONNX's trees give only float32. So each names its leaf, whose value is looked up.
    """
    from onnx.numpy_helper import from_array

    trees, X = _without_level_sets(g, trees, X)
    owners, places = _owners_and_places(trees)
    leaves, n_trees = np.flatnonzero(_is_leaf(trees)), len(trees.roots)
    reached = leaf_sums(
        g,
        X,
        _OPSET_OF_DOUBLES,
        **_nodes(trees, leaves),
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


def _is_leaf(trees: Trees) -> BoolArray:
    return trees.children[:, 0] == np.arange(len(trees.children))


def _owners_and_places(trees: Trees) -> tuple[IntArray, IntArray]:
    """Each node's tree, and its number within that tree."""
    nodes = np.arange(len(trees.features))
    owners = np.searchsorted(trees.roots, nodes, side="right") - 1
    return owners, nodes - trees.roots[owners]


def _nodes(trees: Trees, targets: IntArray) -> dict[str, list[Any]]:
    """The trees' shape as attributes. ``targets`` has the leaf of each weight."""
    (owners, places), is_leaf = _owners_and_places(trees), _is_leaf(trees)
    left, right = np.where(is_leaf, 0, places[trees.children.T])
    arrays = {
        "nodes_treeids": owners,
        "nodes_nodeids": places,
        "nodes_featureids": trees.features,
        "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ"),
        "nodes_truenodeids": left,
        "nodes_falsenodeids": right,
        "nodes_missing_value_tracks_true": 1 - trees.gap_goes_right,
        "target_treeids": owners[targets],
        "target_nodeids": places[targets],
    }
    return {name: array.tolist() for name, array in arrays.items()}


def leaf_sums(g: Graph, X: Tensor, version: int, **attributes: Any) -> Tensor:
    """The weights of the leaves that each row reaches, added up for each target."""
    if (opset := g.container.target_opset_any_domain("ai.onnx.ml")) < version:
        raise ValueError(
            f"These trees need a target_opset of at least {version} for "
            f"'ai.onnx.ml'; got {opset}."
        )
    sums = g(
        "TreeEnsembleRegressor",
        X,
        op_domain="ai.onnx.ml",
        op_version=version,
        **attributes,
    )
    return g("Cast", sums, to=DOUBLE)
