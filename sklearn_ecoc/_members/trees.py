"""scikit-learn's fitted trees as a few flat arrays.

They take a tenth of the room, and one row needs no call for each tree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._runtime.chunks import chunks
from .._runtime.sklearn_private import boosted_trees
from .._runtime.types import BoolArray, Estimator, FloatArray, IntArray, Sparse

_N_CODES = 256
# Rows that have reached a leaf are set aside after so many steps.
_STEPS_AT_ONCE = 4


@dataclass
class Trees:
    """All fields but ``roots`` and ``level_sets`` have an entry for each node."""

    roots: IntArray
    features: IntArray
    thresholds: FloatArray
    """A higher value goes right."""
    children: IntArray
    """The left and the right one. A leaf is its own child."""
    gap_goes_right: BoolArray
    set_numbers: IntArray
    """For a split of a category its row of ``level_sets``, and otherwise -1."""
    level_sets: BoolArray
    """Whether each code goes right."""
    outputs: Sparse
    """Sparse: what a leaf adds to each output."""

    @classmethod
    def of_tree(cls, estimator: Estimator) -> Self:
        """A tree, whose outputs are its classes' probabilities or its prediction."""
        tree = estimator.tree_
        is_leaf = tree.children_left < 0
        return cls._of_nodes(
            np.zeros(1),
            tree.feature,
            tree.threshold,
            np.column_stack([tree.children_left, tree.children_right]),
            is_leaf,
            tree.missing_go_to_left,
            sparse.csr_array(tree.value[:, 0] * is_leaf[:, None], dtype=np.float32),
        )

    @classmethod
    def of_boosting(
        cls, model: Estimator, levels: list[IntArray], rounds: slice
    ) -> Self:
        """Some rounds of histogram boosting, without the margins that it starts from.

        Its first features are categories, and ``levels`` has the codes that it saw.
        """
        node_lists, bitsets = boosted_trees(model, rounds)
        sizes, nodes = list(map(len, node_lists)), np.concatenate(node_lists)
        roots, owners = (
            np.cumsum(sizes) - sizes,
            np.repeat(np.arange(len(sizes)), sizes),
        )
        is_leaf, width = nodes["is_leaf"] > 0, model.n_trees_per_iteration_
        values = (nodes["value"] * is_leaf, owners % width, np.arange(len(nodes) + 1))
        trees = cls._of_nodes(
            roots,
            nodes["feature_idx"],
            nodes["num_threshold"],
            np.column_stack([nodes["left"], nodes["right"]]) + roots[owners, None],
            is_leaf,
            nodes["missing_go_to_left"],
            sparse.csr_array(values, (len(nodes), width)),
        )
        splits = np.flatnonzero(nodes["is_categorical"] & ~is_leaf)
        trees.set_numbers[splits] = np.arange(len(splits))
        # A code that the fit has not seen goes the way of a gap.
        trees.level_sets = np.repeat(
            trees.gap_goes_right[splits, None], _N_CODES, axis=1
        )
        for goes_right, node in zip(trees.level_sets, splits, strict=True):
            bitset = bitsets[owners[node]][nodes["bitset_idx"][node]]
            seen = levels[trees.features[node]]
            places = np.arange(len(seen))
            goes_right[seen] = (bitset[places // 32] >> places % 32) & 1 == 0
        return trees

    @classmethod
    def _of_nodes(
        cls,
        roots: NDArray[Any],
        features: IntArray,
        thresholds: FloatArray,
        children: IntArray,
        is_leaf: BoolArray,
        gap_goes_left: IntArray,
        outputs: Sparse,
    ) -> Self:
        own = np.arange(len(is_leaf))
        return cls(
            roots.astype(np.int32),
            np.where(is_leaf, 0, features).astype(np.int32),
            np.array(thresholds),
            np.where(is_leaf[:, None], own[:, None], children).astype(np.int32),
            gap_goes_left == 0,
            np.full(len(own), -1, np.int32),
            np.empty((0, _N_CODES), bool),
            outputs,
        )

    @classmethod
    def join(cls, parts: Sequence[Self], *, add: bool) -> Self:
        """All their trees. The parts' outputs ``add`` up, or stand side by side."""
        stack = sparse.vstack if add else sparse.block_diag
        fields: list[list[Any]] = []
        n_nodes = n_sets = 0
        for part in parts:
            sets = np.where(part.set_numbers < 0, -1, part.set_numbers + n_sets)
            roots, children = part.roots + n_nodes, part.children + n_nodes
            fields.append(
                [
                    roots,
                    part.features,
                    part.thresholds,
                    children,
                    part.gap_goes_right,
                    sets,
                    part.level_sets,
                ]
            )
            n_nodes, n_sets = n_nodes + len(sets), n_sets + len(part.level_sets)
        joined: list[Any] = [np.concatenate(own) for own in zip(*fields, strict=True)]
        joined.append(stack([part.outputs for part in parts], "csr"))
        trees = cls(*joined)
        if not n_sets:  # A forest is large, and has none.
            trees.set_numbers = trees.set_numbers.astype(np.int8)
        return trees

    def sums(self, X: FloatArray) -> FloatArray:
        """For each row, the sum of the outputs of the leaves that it reaches."""
        sums, n_trees = np.empty((len(X), self.outputs.shape[1])), len(self.roots)
        for part in chunks(len(X), 4 * n_trees, at_least=16):
            leaves = self._leaves(X[part])
            starts = np.arange(0, len(leaves) + 1, n_trees, dtype=np.int32)
            reached = sparse.csr_array(
                (np.ones(len(leaves), self.outputs.dtype), leaves, starts),
                (len(starts) - 1, len(self.features)),
            )
            sums[part] = (reached @ self.outputs).toarray()
        return sums

    def _leaves(self, X: FloatArray) -> IntArray:
        """The leaf of each row in each tree, row after row."""
        cells, children = X.ravel(), self.children.ravel()
        has_gaps = np.isnan(cells).any()
        leaves = np.tile(self.roots, len(X))
        places, nodes = np.arange(len(leaves)), leaves.astype(np.intp)
        starts = np.repeat(np.arange(len(X)) * X.shape[1], len(self.roots))
        while len(nodes):
            for _ in range(_STEPS_AT_ONCE):
                values = cells.take(starts + self.features.take(nodes))
                goes_right = values > self.thresholds.take(nodes)
                if has_gaps:
                    goes_right |= np.isnan(values) & self.gap_goes_right.take(nodes)
                if len(self.level_sets):
                    sets = self.set_numbers.take(nodes)
                    at = np.flatnonzero(sets >= 0)
                    goes_right[at] = self.level_sets[sets[at], values[at].astype(int)]
                nodes = children.take(2 * nodes + goes_right).astype(np.intp)
            leaves[places] = nodes
            moving = np.flatnonzero(children.take(2 * nodes) != nodes)
            places, nodes, starts = places[moving], nodes[moving], starts[moving]
        return leaves
