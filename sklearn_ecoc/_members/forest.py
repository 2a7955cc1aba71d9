"""Extremely randomised trees."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier

from .._folds.cross_fit import Split
from .._runtime.types import FloatArray, IntArray
from .base import FittedMember, probability_summaries
from .task import Candidate, NamedMember, Task
from .trees import Trees

# A fold's trees serve only to weigh the forest, so fewer will do.
_N_TREES, _N_TREES_OF_A_FOLD = 100, 30
# Added to each share, so that a class without votes is not ruled out.
ONE_VOTE = 1 / _N_TREES
# A tree counts every class at every split that it tries.
_MOST_CLASSES = 200
# Beyond so many rows, it costs more in time and room than it gains.
_MOST_ROWS = 50_000


@dataclass
class FittedForest(FittedMember):
    trees: Trees
    """Their outputs are the probabilities of ``classes``."""
    classes: IntArray
    n_classes: int

    def summaries(self, X: FloatArray) -> FloatArray:
        shares = np.zeros((len(X), self.n_classes))
        shares[:, self.classes] = self.trees.sums(X) / len(self.trees.roots)
        return probability_summaries(shares, ONE_VOTE)

    @property
    def known_classes(self) -> IntArray:
        return self.classes


class ForestMember(NamedMember):
    name = "forest"

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        k = task.n_classes
        return f"{k:,} classes would take too long" if k > _MOST_CLASSES else None

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        data = task.encoded(task.dense_encoder)
        member = cls(data, task.seed, task.n_jobs, most_rows=_MOST_ROWS)
        return Candidate(cls.name, member, task.dense_encoder)

    @property
    def usual_slopes(self) -> list[float]:
        return [0.8, 0.4]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedForest:
        data = self.training_data(rows)
        X, rng = np.asfortranarray(data.X), np.random.RandomState(self.seed)
        # Among many features, a smaller share is as good to choose a split from.
        share = min(0.3, 3 / X.shape[1] ** 0.5)
        tree = ExtraTreeClassifier(max_features=share, random_state=rng)
        # One by one, since a forest would hold every class's share in every node.
        with config_context(skip_parameter_validation=True), warnings.catch_warnings():
            # The blend has said so already.
            warnings.filterwarnings("ignore", "The number of unique classes")
            trees = [
                Trees.of_tree(tree.fit(X, data.y, data.sample_weight))
                for _ in range(_N_TREES_OF_A_FOLD if fold else _N_TREES)
            ]
        return FittedForest(
            Trees.join(trees, add=True), tree.classes_, len(data.classes)
        )
